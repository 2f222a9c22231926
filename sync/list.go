package sync

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

// A Stored jar is NAME.jar or a pin.
type Stored struct {
	Path   string    `json:"path"`
	Pinned bool      `json:"pinned"`
	Size   int64     `json:"size"`
	Time   time.Time `json:"time"` // when it was written, or when a pin was last handed out
	MD5    *Digest   `json:"md5"`  // as the library has it on record, or nil
}

// mustExist keeps a mistyped library from passing for an empty one.
func (l *Library) mustExist(ctx context.Context) error {
	_, err := l.root(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: no such directory; check --library, or push a jar to make it", fs.ErrNotExist)
	}
	return err
}

// Stat describes a file of the library.
func (l *Library) Stat(ctx context.Context, name string) (info Info, err error) {
	err = l.retry(ctx, func() error { info, err = l.store.stat(ctx, name); return err })
	return info, err
}

// ReadDir returns what is in a directory of the library, in name order. A file has nothing in it.
func (l *Library) ReadDir(ctx context.Context, dir string) (entries []Entry, err error) {
	if info, err := l.Stat(ctx, dir); err != nil || !info.Mode.IsDir() {
		return nil, err
	}
	err = l.retry(ctx, func() error { entries, err = l.store.list(ctx, dir); return err })
	return entries, err
}

// Jars returns the library's jars and then its pins, each in name order. It fills in neither MD5 nor a pin's Time.
func (l *Library) Jars(ctx context.Context) (jars []Stored, err error) {
	err = l.retry(ctx, func() error {
		if err := l.mustExist(ctx); err != nil {
			return err
		}
		entries, err := l.store.list(ctx, ".")
		if err != nil {
			return err
		}
		jars = []Stored{}
		for _, e := range entries {
			if IsJar(e.Name) && !e.Mode.IsDir() {
				jars = append(jars, Stored{Path: e.Name, Size: e.Size, Time: e.ModTime})
			}
		}
		dirs, err := l.listPins(ctx)
		for _, dir := range dirs {
			for _, e := range dir.pins {
				jars = append(jars, Stored{Path: e.Name, Pinned: true, Size: e.Size, Time: e.ModTime})
			}
		}
		return err
	})
	return jars, err
}

// List is Jars with every field filled in.
func (l *Library) List(ctx context.Context) ([]Stored, error) {
	jars, err := l.Jars(ctx)
	if err != nil {
		return nil, err
	}
	usage := l.newUsage()
	if err := l.retry(ctx, func() error { return usage.read(ctx, time.Time{}, time.Now()) }); err != nil {
		return nil, err
	}
	return jars, Parallel(ctx, len(jars), func(ctx context.Context, i int) (err error) {
		j := &jars[i]
		j.Time = usage.of(Entry{j.Path, Info{ModTime: j.Time}})
		if j.MD5, err = l.Recorded(ctx, j.Path); errors.Is(err, fs.ErrNotExist) {
			return nil // it has just been removed
		}
		return err
	})
}
