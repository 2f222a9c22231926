// Package hdfs is the store for a library on HDFS.
package hdfs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"time"

	"github.com/cenkalti/backoff/v5"
	gohdfs "github.com/colinmarc/hdfs/v2"

	jarsync "jarfs/sync"
)

const stampKey = "user.jarfs.md5"

// A Store is a directory on HDFS, which need not exist yet.
type Store struct {
	url     url.URL
	options Options
	pool    *pool
}

// Options are what the Hadoop configuration leaves to the caller.
type Options struct {
	Replication int // of new files; 0 for the cluster's default
}

var _ jarsync.Store = (*Store)(nil)

// New returns the store at hdfs://HOST:PORT/PATH, hdfs://NAMESERVICE/PATH or hdfs:///PATH.
// It reads the Hadoop configuration and HADOOP_USER_NAME, and connects only when it is used.
func New(rawURL string, options Options) (*Store, error) {
	u, client, err := configure(rawURL)
	if err != nil {
		return nil, err
	}
	return &Store{url: u, options: options, pool: &pool{options: client}}, nil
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
	err = s.pool.with(ctx, func(c *gohdfs.Client) error {
		fi, err := c.Stat(s.path(name))
		if err == nil {
			info = describe(fi)
		}
		return err
	})
	return info, err
}

func describe(fi fs.FileInfo) jarsync.Info {
	version := fmt.Sprintf("%d:%d:%d", fi.Sys().(*gohdfs.FileStatus).GetFileId(), fi.Size(), fi.ModTime().UnixMilli())
	return jarsync.Info{Size: fi.Size(), Mode: fi.Mode(), ModTime: fi.ModTime(), Version: version}
}

// List implements sync.Store.
func (s *Store) List(ctx context.Context, dir string) (entries []jarsync.Entry, err error) {
	err = s.pool.with(ctx, func(c *gohdfs.Client) error {
		infos, err := c.ReadDir(s.path(dir))
		for _, fi := range infos {
			entries = append(entries, jarsync.Entry{Name: fi.Name(), Info: describe(fi)})
		}
		return err
	})
	return entries, err
}

// Read implements sync.Store. It never seeks: after a Seek or ReadAt in a file of several blocks,
// the client can return wrong bytes and no error.
func (s *Store) Read(ctx context.Context, name string, w io.Writer) error {
	return s.pool.with(ctx, func(c *gohdfs.Client) error {
		file, err := c.Open(s.path(name))
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	})
}

// Write implements sync.Store. It makes each file one block, which costs a jar nothing, as it is only
// ever read whole. The client can't finish a longer file on a cluster that is slow to report blocks:
// it names the last block only in its first request, which the NameNode turns down unread while the
// block before is unreported.
func (s *Store) Write(ctx context.Context, name string, r io.Reader, size int64) error {
	return s.pool.with(ctx, func(c *gohdfs.Client) error {
		defaults, err := c.ServerDefaults()
		if err != nil {
			return err
		}
		const unit = 1 << 20 // a multiple of any checksum's span
		blockSize := max(defaults.BlockSize, (size/unit+1)*unit)
		file, err := c.CreateFile(s.path(name), cmp.Or(s.options.Replication, defaults.Replication), blockSize, 0o644)
		if err != nil {
			return err
		}
		if _, err = io.Copy(file, r); err == nil {
			err = complete(ctx, file)
		}
		if err != nil {
			_ = file.Abandon() // stops the goroutines of the block in flight, if there is one
		}
		return err
	})
}

// complete closes file. Until the DataNodes have reported the last block, the NameNode refuses and
// the file stays open.
func complete(ctx context.Context, file *gohdfs.FileWriter) error {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = time.Millisecond, 400*time.Millisecond
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := file.Close()
		if err != nil && !gohdfs.IsErrReplicating(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pause))
	return err
}

// MkdirAll implements sync.Store.
func (s *Store) MkdirAll(ctx context.Context, dir string, perm fs.FileMode) error {
	return s.pool.with(ctx, func(c *gohdfs.Client) error { return c.MkdirAll(s.path(dir), perm) })
}

// Rename implements sync.Store.
func (s *Store) Rename(ctx context.Context, from, to string) error {
	return s.pool.with(ctx, func(c *gohdfs.Client) error { return c.Rename(s.path(from), s.path(to)) })
}

// RemoveAll implements sync.Store.
func (s *Store) RemoveAll(ctx context.Context, name string) error {
	return s.pool.with(ctx, func(c *gohdfs.Client) error { return c.RemoveAll(s.path(name)) })
}

// SetStamp implements sync.Store.
func (s *Store) SetStamp(ctx context.Context, name, stamp string) error {
	return s.pool.with(ctx, func(c *gohdfs.Client) error { return c.SetXAttr(s.path(name), stampKey, stamp) })
}

// Stamp implements sync.Store.
func (s *Store) Stamp(ctx context.Context, name string) (stamp string, err error) {
	err = s.pool.with(ctx, func(c *gohdfs.Client) error {
		attrs, err := c.GetXAttrs(s.path(name), stampKey)
		if isMissingXAttr(err) {
			return nil
		}
		stamp = attrs[stampKey]
		return err
	})
	return stamp, err
}
