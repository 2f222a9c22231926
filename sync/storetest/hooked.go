package storetest

import (
	"context"
	"io"
	"io/fs"

	jarsync "jarfs/sync"
)

// A hook stands between a Library and each call to its store. op is such as "Rename to a.jar".
type hook func(ctx context.Context, op string, call func() error) error

type hooked struct {
	jarsync.Store
	hook hook
}

func (h hooked) Stat(ctx context.Context, name string) (info jarsync.Info, err error) {
	err = h.hook(ctx, "Stat "+name, func() (err error) { info, err = h.Store.Stat(ctx, name); return err })
	return info, err
}

func (h hooked) List(ctx context.Context, dir string) (entries []jarsync.Entry, err error) {
	err = h.hook(ctx, "List "+dir, func() (err error) { entries, err = h.Store.List(ctx, dir); return err })
	return entries, err
}

func (h hooked) Stamp(ctx context.Context, name string) (stamp string, err error) {
	err = h.hook(ctx, "Stamp "+name, func() (err error) { stamp, err = h.Store.Stamp(ctx, name); return err })
	return stamp, err
}

func (h hooked) Read(ctx context.Context, name string, w io.Writer) error {
	return h.hook(ctx, "Read "+name, func() error { return h.Store.Read(ctx, name, w) })
}

func (h hooked) Write(ctx context.Context, name string, r io.Reader, size int64, perm fs.FileMode) error {
	return h.hook(ctx, "Write "+name, func() error { return h.Store.Write(ctx, name, r, size, perm) })
}

func (h hooked) MkdirAll(ctx context.Context, dir string, perm fs.FileMode) error {
	return h.hook(ctx, "MkdirAll "+dir, func() error { return h.Store.MkdirAll(ctx, dir, perm) })
}

func (h hooked) Rename(ctx context.Context, from, to string) error {
	return h.hook(ctx, "Rename to "+to, func() error { return h.Store.Rename(ctx, from, to) })
}

func (h hooked) RemoveAll(ctx context.Context, name string) error {
	return h.hook(ctx, "RemoveAll "+name, func() error { return h.Store.RemoveAll(ctx, name) })
}

func (h hooked) Chmod(ctx context.Context, name string, perm fs.FileMode) error {
	return h.hook(ctx, "Chmod "+name, func() error { return h.Store.Chmod(ctx, name, perm) })
}

func (h hooked) SetStamp(ctx context.Context, name, stamp string) error {
	return h.hook(ctx, "SetStamp "+name, func() error { return h.Store.SetStamp(ctx, name, stamp) })
}
