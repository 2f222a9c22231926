package sync

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	listName    = "pins"
	trashSuffix = ".gc"

	heartbeat      = 5 * time.Minute
	abandonedAfter = time.Hour // without a sign of life
)

// A Run hands pins to one job. Until it ends, or loses touch with the library for an hour, Collect
// leaves them alone, whatever age it was given.
// Pin and Lend are safe for concurrent use.
type Run struct {
	// Unrecorded is why the library would not note the run, such as that this user may only read it.
	// The pins that it has can still be used, but Collect does not know that they are.
	Unrecorded error

	library  *Library
	dir      string
	list     pinList
	stopBeat func()
}

// NewRun returns a run that has done nothing yet.
func (l *Library) NewRun() *Run {
	return &Run{library: l, dir: path.Join(runsDir, rand.Text()), stopBeat: func() {}}
}

// Begin must come before Pin and Lend. Whatever it returns, End or Abort must follow.
func (r *Run) Begin(ctx context.Context, pins []Pin) error {
	r.list = listOf(pins)
	err := r.library.retry(ctx, func() error { return r.announce(ctx) })
	if errors.Is(err, fs.ErrPermission) || isFull(err) || errors.Is(err, syscall.EROFS) {
		r.Unrecorded = err
		return nil
	} else if err == nil {
		r.startBeat(ctx)
	}
	return err
}

func (r *Run) startBeat(ctx context.Context) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	r.stopBeat = func() { cancel(); <-done }
	go func() {
		defer close(done)
		for sleep(ctx, heartbeat) == nil {
			_ = r.announce(ctx) // there are many more before the run counts as abandoned
		}
	}()
}

// announce writes the list, and then stops each round of Collect that may have missed it. A round
// removes a pin only by moving it to its trash, so it is enough to take that away.
func (r *Run) announce(ctx context.Context) error {
	if err := r.writeList(ctx, path.Join(r.dir, listName)); err != nil {
		return err
	}
	entries, err := r.library.store.list(ctx, runsDir)
	for _, e := range entries {
		if err == nil && strings.HasSuffix(e.Name, trashSuffix) {
			err = r.library.store.removeAll(ctx, path.Join(runsDir, e.Name))
		}
	}
	return err
}

func (r *Run) writeList(ctx context.Context, name string) error {
	l, draft := r.library, path.Join(r.dir, rand.Text())
	err := l.makeDirs(ctx, slices.Compact([]string{r.dir, path.Dir(name)})...)
	if err == nil {
		err = l.store.write(ctx, draft, strings.NewReader(string(r.list)), int64(len(r.list)), 0o644)
	}
	if err == nil {
		err = l.store.rename(ctx, draft, name)
	}
	return fenced(err)
}

// Pin makes the library hold jar as Pin{jar.MD5, jar.Name}, which must be one of the run's.
func (r *Run) Pin(ctx context.Context, jar Jar) (Result, error) {
	return (&Upload{library: r.library, jar: jar, target: Pin{jar.MD5, jar.Name}.Path()}).Commit(ctx)
}

// Lend makes the library hold jar at LentPath, until the run ends.
func (r *Run) Lend(ctx context.Context, jar Jar) (Result, error) {
	return (&Upload{library: r.library, jar: jar, target: r.LentPath(jar.Name)}).Commit(ctx)
}

// LentPath returns where Lend puts a jar.
func (r *Run) LentPath(name string) string { return path.Join(r.dir, name) }

// End notes that the pins were in use until now, and removes the jars that were lent.
func (r *Run) End(ctx context.Context) error {
	if r.Unrecorded == nil {
		return r.leaveReceipt(ctx)
	}
	r.Abort(ctx)
	return nil
}

func (r *Run) leaveReceipt(ctx context.Context) error {
	r.stopBeat()
	l := r.library
	if err := l.retry(ctx, func() error { return r.writeList(ctx, r.list.receipt()) }); err != nil {
		return fmt.Errorf("%s stays until gc removes it: %w", r.dir, err) // with its list, which keeps the pins
	}
	return l.retry(ctx, func() error { return l.store.removeAll(ctx, r.dir) })
}

// Abort ends a run that has handed nothing out, if the store answers soon. What stays is harmless.
func (r *Run) Abort(ctx context.Context) {
	r.stopBeat()
	r.library.tidy(ctx, r.dir)
}
