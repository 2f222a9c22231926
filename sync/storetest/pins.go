package storetest

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	jarsync "jarfs/sync"
)

func pinOf(content string) string { return ".jarfs/pinned/" + digest(content) + "/" + jarName }

// handOut is a whole run. It calls job, if there is one, when the pins are in place.
func handOut(ctx context.Context, l *jarsync.Library, job func(), contents ...string) error {
	var pins []jarsync.Pin
	for _, content := range contents {
		pins = append(pins, jarsync.Pin{MD5: jarOf(content).MD5, Name: jarName})
	}
	run := l.NewRun()
	err := run.Begin(ctx, pins)
	for _, content := range contents {
		if err == nil {
			_, err = run.Pin(ctx, jarOf(content))
		}
	}
	if err != nil {
		run.Abort(ctx)
		return err
	}
	if job != nil {
		job()
	}
	return errors.Join(run.Unrecorded, run.End(ctx))
}

func (f fixture) handOut(contents ...string) {
	f.Helper()
	f.must(handOut(f.Context(), f.library(timeout, nil), nil, contents...))
}

func pinIsSentOnce(f fixture) {
	var renames []string
	var turn sync.Mutex
	l := f.library(timeout, func(_ context.Context, op string, call func() error) error {
		err := call()
		if op == "Rename to "+pinOf("a") && err == nil {
			turn.Lock()
			defer turn.Unlock()
			renames = append(renames, op)
		}
		return err
	})
	var runs sync.WaitGroup
	for range 6 {
		runs.Go(func() {
			if err := handOut(f.Context(), l, nil, "a"); err != nil {
				f.Error(err)
			}
		})
	}
	runs.Wait()
	if len(renames) != 1 || len(f.list(".jarfs/used")) != 1 {
		f.Errorf("%q, and the receipts %q", renames, f.list(".jarfs/used"))
	}
	f.wantTidy()

	f.put(pinOf("a"), "b")
	f.handOut("a")
	f.want(pinOf("a"), "a")

	// One without a stamp, which can't be read just now, may be in use.
	for cause, limit := range map[error]time.Duration{jarsync.ErrUnavailable: 2 * time.Second, fs.ErrPermission: timeout} {
		f.put(pinOf("a"), "a")
		before := f.stat(pinOf("a"))
		err := handOut(f.Context(), f.library(limit, func(_ context.Context, op string, call func() error) error {
			if op == "Read "+pinOf("a") {
				return cause
			}
			return call()
		}), nil, "a")
		if f.wantUntouched(pinOf("a"), before); !errors.Is(err, cause) {
			f.Errorf("got %v", err)
		}
	}
}

func pinThatBecomesASecret(f fixture) {
	f.handOut("a")
	was, secret := f.stat(pinOf("a")), jarOf("a")
	secret.Private = true

	theirs := f.library(timeout, func(_ context.Context, op string, call func() error) error {
		if op == "Chmod "+pinOf("a") {
			return fs.ErrPermission
		}
		return call()
	})
	if _, err := theirs.NewRun().Pin(f.Context(), secret); !errors.Is(err, fs.ErrPermission) {
		f.Errorf("a pin that stays public: got %v", err)
	}

	_, err := f.library(timeout, nil).NewRun().Pin(f.Context(), secret)
	f.must(err)
	was.Mode = 0o600
	f.wantUntouched(pinOf("a"), was)
	f.handOut("a")
	f.wantUntouched(pinOf("a"), was)
}
