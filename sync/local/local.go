// Package local is the store for a library in a local directory.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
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

// URL implements sync.Store.
func (s Store) URL() url.URL { return url.URL{Scheme: "file", Path: string(s)} }

func (s Store) path(name string) string { return filepath.Join(string(s), name) }

// Stat implements sync.Store.
func (s Store) Stat(_ context.Context, name string) (jarsync.Info, error) {
	info, err := os.Stat(s.path(name))
	if err != nil {
		return jarsync.Info{}, err
	}
	return describe(info), nil
}

func describe(info fs.FileInfo) jarsync.Info {
	stat := info.Sys().(*syscall.Stat_t)
	return jarsync.Info{
		Size: info.Size(), Mode: info.Mode(), ModTime: info.ModTime(), Owner: fmt.Sprint(stat.Uid), Mine: int(stat.Uid) == os.Geteuid(),
		Version: fmt.Sprintf("%d:%d:%d", stat.Ino, info.Size(), info.ModTime().UnixNano()),
	}
}

// List implements sync.Store.
func (s Store) List(ctx context.Context, dir string) (entries []jarsync.Entry, err error) {
	files, err := os.ReadDir(s.path(dir))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		switch info, err := s.Stat(ctx, filepath.Join(dir, file.Name())); {
		case err == nil:
			entries = append(entries, jarsync.Entry{Name: file.Name(), Info: info})
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	return entries, nil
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
func (s Store) Write(_ context.Context, name string, r io.Reader, _ int64, perm fs.FileMode) error {
	file, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, r); err == nil {
		err = errors.Join(file.Chmod(perm), file.Sync())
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
	if parent, err := os.Stat(filepath.Dir(dir)); err == nil && perm&0o020 != 0 {
		// As on HDFS, the group that shares the library. It fails for one that we are not in.
		_ = os.Chown(dir, -1, int(parent.Sys().(*syscall.Stat_t).Gid))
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
func (s Store) RemoveAll(_ context.Context, name string) error {
	err := s.inside(func(root *os.Root) error { return root.RemoveAll(name) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if errors.Is(err, syscall.ENOTEMPTY) { // somebody is still filling it
		return fmt.Errorf("%w: %w", jarsync.ErrUnavailable, err)
	}
	return err
}

// Chown implements sync.Store.
func (s Store) Chown(_ context.Context, name, owner string) error {
	uid, err := strconv.Atoi(owner)
	if err != nil {
		return err
	}
	return s.inside(func(root *os.Root) error { return root.Lchown(name, uid, -1) })
}

// Chmod implements sync.Store.
func (s Store) Chmod(_ context.Context, name string, perm fs.FileMode) error {
	return s.inside(func(root *os.Root) error { return root.Chmod(name, perm) })
}

// inside keeps a link that somebody has left in a shared library from leading work out of it.
func (s Store) inside(work func(*os.Root) error) error {
	root, err := os.OpenRoot(string(s))
	if err != nil {
		return err
	}
	return errors.Join(work(root), root.Close())
}

// SetStamp implements sync.Store.
func (Store) SetStamp(context.Context, string, string) error { return errors.ErrUnsupported }

// Stamp implements sync.Store.
func (Store) Stamp(context.Context, string) (string, error) { return "", nil }

// Close implements sync.Store.
func (Store) Close() error { return nil }
