// Package local is the store for a library in a local directory.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	jarsync "jarfs/sync"
)

// A Store is the absolute path of a directory, which need not exist yet.
//
// It has no stamps. Local inode numbers are reused and `cp -p` restores times, so nothing on a file
// proves that it is unchanged, and reading it again is cheap.
type Store string

var _ jarsync.Store = Store("")

func (s Store) String() string { return string(s) }

func (s Store) path(name string) string { return filepath.Join(string(s), name) }

// Stat implements sync.Store.
func (s Store) Stat(_ context.Context, name string) (jarsync.Info, error) {
	info, err := os.Stat(s.path(name))
	if err != nil {
		return jarsync.Info{}, err
	}
	version := fmt.Sprintf("%d:%d:%d", info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano())
	return jarsync.Info{Size: info.Size(), Mode: info.Mode(), Version: version}, nil
}

// List implements sync.Store.
func (s Store) List(_ context.Context, dir string) ([]string, error) {
	entries, err := os.ReadDir(s.path(dir))
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	return names, err
}

// Read implements sync.Store.
func (s Store) Read(_ context.Context, name string, w io.Writer) error {
	file, err := os.Open(s.path(name))
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}

// Write implements sync.Store.
func (s Store) Write(_ context.Context, name string, r io.Reader, _ int64) error {
	file, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, r); err == nil {
		err = errors.Join(file.Chmod(0o644), file.Sync())
	}
	return errors.Join(err, file.Close())
}

// MkdirAll implements sync.Store.
func (s Store) MkdirAll(_ context.Context, dir string, perm fs.FileMode) error {
	return mkdirAll(s.path(dir), perm)
}

func mkdirAll(dir string, perm fs.FileMode) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := mkdirAll(filepath.Dir(dir), perm); err != nil {
		return err
	}
	if err := os.Mkdir(dir, perm); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm() == perm {
		return err
	}
	return os.Chmod(dir, perm|info.Mode()&fs.ModeSetgid) // setgid is how a group shares a directory
}

// Rename implements sync.Store.
func (s Store) Rename(_ context.Context, from, to string) error {
	from, to = s.path(from), s.path(to)
	// os.Rename refuses to replace an empty directory.
	if err := syscall.Rename(from, to); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	dir, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// RemoveAll implements sync.Store.
func (s Store) RemoveAll(_ context.Context, name string) error { return os.RemoveAll(s.path(name)) }

// SetStamp implements sync.Store.
func (Store) SetStamp(context.Context, string, string) error { return errors.ErrUnsupported }

// Stamp implements sync.Store.
func (Store) Stamp(context.Context, string) (string, error) { return "", nil }

// Close implements sync.Store.
func (Store) Close() error { return nil }
