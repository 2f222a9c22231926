package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"time"

	"jarfs/internal/xdg"
	jarsync "jarfs/sync"
)

// onHDFS splits a URL into its cluster and its path. It takes viewfs too, for the store to refuse with advice.
var onHDFS = regexp.MustCompile(`(?s)^((?i:hdfs|viewfs):(?://[^/]*)?)(/.*)?$`)

// Fetched has the local copies for each hdfs: pattern.
type Fetched map[string]matches

// matches are the local files for a pattern.
type matches struct {
	paths   []string
	urls    []string // of each path
	skipped error    // why there are none
}

// fetch brings what the hdfs: patterns name into the cache. A jar that is missing is skipped, as on a
// disk. One that is out of reach is an error, since to skip it would change the winners.
func fetch(patterns []string, timeout time.Duration) (Fetched, error) {
	type download struct {
		from          *cluster
		pattern, path string
		local         *string
		missing       bool
	}
	var downloads []download
	fetched, clusters := Fetched{}, map[string]*cluster{}
	for _, pattern := range patterns {
		parts := onHDFS.FindStringSubmatch(pattern)
		if _, done := fetched[pattern]; done || parts == nil {
			continue
		}
		c := clusters[parts[1]]
		if c == nil {
			library, err := OpenLibrary(parts[1]+"/", Transfer{Timeout: timeout})
			if err != nil {
				return nil, fmt.Errorf("fetching %q: %w", pattern, err)
			}
			defer func() { _ = library.Close() }() // nothing was written
			c = &cluster{library: library}
			clusters[parts[1]] = c
		}
		paths, skipped := c.expand(path.Join("/", parts[2]))
		if c.err != nil {
			return nil, fmt.Errorf("fetching %q: %w", pattern, c.err)
		}
		fetched[pattern] = matches{make([]string, len(paths)), make([]string, len(paths)), skipped}
		for i, path := range paths {
			fetched[pattern].urls[i] = c.library.URL(path).String()
			downloads = append(downloads, download{from: c, pattern: pattern, path: path, local: &fetched[pattern].paths[i]})
		}
	}

	err := jarsync.Parallel(context.Background(), len(downloads), func(ctx context.Context, i int) (err error) {
		d := &downloads[i]
		*d.local, err = d.from.cached(ctx, d.path)
		if d.missing = errors.Is(err, fs.ErrNotExist); err != nil && (!d.missing || len(fetched[d.pattern].paths) > 1) {
			return fmt.Errorf("fetching %q: %w", d.from.library.URL(d.path), err)
		}
		return nil
	})
	for _, d := range downloads {
		if d.missing {
			fetched[d.pattern] = matches{skipped: fs.ErrNotExist}
		}
	}
	return fetched, err
}

// A cluster is a whole HDFS, taken for a library.
type cluster struct {
	library *jarsync.Library
	err     error // the first that expand met, other than a missing file
}

func (c *cluster) expand(pattern string) ([]string, error) {
	// prepare escapes its URIs, and people don't.
	if plain, err := url.PathUnescape(pattern); err == nil && plain != pattern && !c.exists(pattern) {
		pattern = plain
	}
	return tree{c.exists, c.list}.expand(pattern)
}

func (c *cluster) exists(name string) bool {
	return c.try(func() error { _, err := c.library.Stat(context.Background(), name); return err }) == nil
}

func (c *cluster) list(dir string) (names []string, err error) {
	err = c.try(func() error {
		entries, err := c.library.ReadDir(context.Background(), dir)
		for _, e := range entries {
			names = append(names, e.Name)
		}
		return err
	})
	return names, err
}

func (c *cluster) try(call func() error) error {
	if c.err != nil {
		return c.err
	}
	err := call()
	if !errors.Is(err, fs.ErrNotExist) {
		c.err = err
	}
	return err
}

// sealed is the time of every jar in the cache, so that one which was written since is not taken for whole.
var sealed = time.Unix(1_000_000_000, 0)

// cached returns the local copy of a jar, which it downloads if need be.
func (c *cluster) cached(ctx context.Context, name string) (string, error) {
	cache, err := xdg.Cache()
	if err != nil {
		return "", err
	}
	copyOf := func(sum jarsync.Digest) (local string, intact bool) {
		local = filepath.Join(cache, "jars", sum.String(), path.Base(name))
		info, err := os.Stat(local)
		return local, err == nil && info.ModTime().Equal(sealed)
	}
	if sum, err := c.library.Proven(ctx, name); err != nil {
		return "", err
	} else if sum != nil {
		if local, intact := copyOf(*sum); intact {
			return local, nil
		}
	}

	file, err := newDownload(filepath.Join(cache, "downloads"))
	if err != nil {
		return "", err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }() // it is synced, or given up
	sum, err := c.library.Download(ctx, name, file)
	if errors.Is(err, jarsync.ErrMismatch) {
		return "", fmt.Errorf("%w; if it is not being written, push it again", err)
	} else if err != nil {
		return "", err
	}
	local, intact := copyOf(sum)
	if intact {
		return local, nil
	}
	err = errors.Join(file.Chmod(0o444), os.Chtimes(file.Name(), sealed, sealed), file.Sync(), os.MkdirAll(filepath.Dir(local), 0o700))
	if err != nil {
		return "", err
	}
	return local, os.Rename(file.Name(), local)
}

// newDownload also removes those that a process left when it was interrupted.
func newDownload(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > time.Hour && !info.ModTime().Equal(sealed) {
			_ = os.Remove(filepath.Join(dir, file.Name())) // or else the next one does
		}
	}
	return os.CreateTemp(dir, "")
}
