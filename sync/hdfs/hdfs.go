// Package hdfs is the store for a library on HDFS.
package hdfs

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"time"

	gohdfs "github.com/colinmarc/hdfs/v2"

	jarsync "jarfs/sync"
)

const stampKey = "user.jarfs.md5"

// A Store is a directory on HDFS, which need not exist yet.
type Store struct {
	config
	pool pool
}

// Options are what the Hadoop configuration leaves to the caller.
type Options struct {
	Replication int // of new files; 0 for dfs.replication, or else the NameNode's default

	// Timeout is the Library's; 0 for 30 s. The store leaves a silent server for another well within it.
	Timeout time.Duration
}

var _ jarsync.Store = (*Store)(nil)

// New returns the store at hdfs://HOST:PORT/PATH, hdfs://NAMESERVICE/PATH or hdfs:///PATH. It reads the
// Hadoop configuration and the environment. It reads credentials, and connects, only when it is used.
func New(rawURL string, options Options) (*Store, error) {
	c, err := configure(rawURL, options)
	if err != nil {
		return nil, err
	}
	return &Store{config: c, pool: pool{connect: c.connect}}, nil
}

// String returns the URL, with the cluster named even if New was not given it.
func (s *Store) String() string { return "hdfs://" + s.url.Host + s.url.Path }

// URL implements sync.Store.
func (s *Store) URL() url.URL { return s.url }

// Close implements sync.Store.
func (s *Store) Close() error {
	s.pool.closeIdle()
	return nil
}

func (s *Store) path(name string) string { return path.Join(s.url.Path, name) }

// Stat implements sync.Store.
func (s *Store) Stat(ctx context.Context, name string) (info jarsync.Info, err error) {
	err = s.pool.with(ctx, func(c *session) error {
		fi, err := c.Stat(s.path(name))
		if err == nil {
			info = c.describe(fi)
		}
		return err
	})
	return info, err
}

func (s *session) describe(fi fs.FileInfo) jarsync.Info {
	status := fi.Sys().(*gohdfs.FileStatus)
	return jarsync.Info{
		Size: fi.Size(), Mode: fi.Mode(), ModTime: fi.ModTime(), Owner: status.GetOwner(), Mine: status.GetOwner() == s.User(),
		Version: fmt.Sprintf("%d:%d:%d", status.GetFileId(), fi.Size(), fi.ModTime().UnixMilli()),
	}
}

// List implements sync.Store.
func (s *Store) List(ctx context.Context, dir string) (entries []jarsync.Entry, err error) {
	err = s.pool.with(ctx, func(c *session) error {
		infos, err := c.ReadDir(s.path(dir))
		for _, fi := range infos {
			entries = append(entries, jarsync.Entry{Name: fi.Name(), Info: c.describe(fi)})
		}
		return err
	})
	return entries, err
}

// MkdirAll implements sync.Store.
func (s *Store) MkdirAll(ctx context.Context, dir string, perm fs.FileMode) error {
	return s.pool.with(ctx, func(c *session) error { return c.MkdirAll(s.path(dir), perm) })
}

// Rename implements sync.Store.
func (s *Store) Rename(ctx context.Context, from, to string) error {
	return s.pool.with(ctx, func(c *session) error { return c.Rename(s.path(from), s.path(to)) })
}

// RemoveAll implements sync.Store.
func (s *Store) RemoveAll(ctx context.Context, name string) error {
	return s.pool.with(ctx, func(c *session) error { return c.RemoveAll(s.path(name)) })
}

// Chown implements sync.Store.
func (s *Store) Chown(ctx context.Context, name, owner string) error {
	return s.pool.with(ctx, func(c *session) error { return c.Chown(s.path(name), owner, "") })
}

// Chmod implements sync.Store.
func (s *Store) Chmod(ctx context.Context, name string, perm fs.FileMode) error {
	return s.pool.with(ctx, func(c *session) error { return c.Chmod(s.path(name), perm) })
}

// SetStamp implements sync.Store.
func (s *Store) SetStamp(ctx context.Context, name, stamp string) error {
	return s.pool.with(ctx, func(c *session) error { return c.SetXAttr(s.path(name), stampKey, stamp) })
}

// Stamp implements sync.Store.
func (s *Store) Stamp(ctx context.Context, name string) (stamp string, err error) {
	err = s.pool.with(ctx, func(c *session) error {
		attrs, err := c.GetXAttrs(s.path(name), stampKey)
		if endsWith(err, "one or more keys not found") {
			return nil
		}
		stamp = attrs[stampKey]
		return err
	})
	return stamp, err
}
