package sync

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"
)

var errStalled = fmt.Errorf("%w: no progress", ErrUnavailable)

// watched ends each call to a store once it has made no progress for the timeout.
type watched struct {
	store   Store
	timeout time.Duration
}

func (w watched) watch(ctx context.Context, call func(ctx context.Context, progress func()) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(w.timeout, func() { cancel(errStalled) })
	defer timer.Stop()
	err := call(ctx, func() { timer.Reset(w.timeout) })
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return fmt.Errorf("%w for %s", errStalled, w.timeout)
	}
	return err
}

func (w watched) do(ctx context.Context, call func(context.Context) error) error {
	return w.watch(ctx, func(ctx context.Context, _ func()) error { return call(ctx) })
}

func (w watched) stat(ctx context.Context, name string) (info Info, err error) {
	err = w.do(ctx, func(ctx context.Context) (err error) { info, err = w.store.Stat(ctx, name); return err })
	return info, err
}

func (w watched) list(ctx context.Context, dir string) (entries []Entry, err error) {
	err = w.do(ctx, func(ctx context.Context) (err error) { entries, err = w.store.List(ctx, dir); return err })
	return entries, err
}

func (w watched) stamp(ctx context.Context, name string) (stamp string, err error) {
	err = w.do(ctx, func(ctx context.Context) (err error) { stamp, err = w.store.Stamp(ctx, name); return err })
	return stamp, err
}

func (w watched) setStamp(ctx context.Context, name, stamp string) error {
	return w.do(ctx, func(ctx context.Context) error { return w.store.SetStamp(ctx, name, stamp) })
}

func (w watched) mkdirAll(ctx context.Context, dir string, perm fs.FileMode) error {
	return w.do(ctx, func(ctx context.Context) error { return w.store.MkdirAll(ctx, dir, perm) })
}

func (w watched) chown(ctx context.Context, name, owner string) error {
	return w.do(ctx, func(ctx context.Context) error { return w.store.Chown(ctx, name, owner) })
}

func (w watched) chmod(ctx context.Context, name string, perm fs.FileMode) error {
	return w.do(ctx, func(ctx context.Context) error { return w.store.Chmod(ctx, name, perm) })
}

func (w watched) rename(ctx context.Context, from, to string) error {
	return w.do(ctx, func(ctx context.Context) error { return w.store.Rename(ctx, from, to) })
}

func (w watched) removeAll(ctx context.Context, name string) error {
	return w.do(ctx, func(ctx context.Context) error { return w.store.RemoveAll(ctx, name) })
}

func (w watched) read(ctx context.Context, name string, out io.Writer) error {
	return w.watch(ctx, func(ctx context.Context, progress func()) error {
		return w.store.Read(ctx, name, io.MultiWriter(out, onWrite(progress)))
	})
}

func (w watched) write(ctx context.Context, name string, in io.Reader, size int64, perm fs.FileMode) error {
	return w.watch(ctx, func(ctx context.Context, progress func()) error {
		return w.store.Write(ctx, name, io.TeeReader(in, onWrite(progress)), size, perm)
	})
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}
