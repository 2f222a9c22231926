package sync

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// A usage is when each pin, and each receipt, was last needed.
type usage struct {
	library  *Library
	receipts []Entry

	mu   sync.Mutex
	last map[string]time.Time // by path
	seen map[string]bool      // the lists that are in last
}

func (l *Library) newUsage() *usage {
	return &usage{library: l, last: map[string]time.Time{}, seen: map[string]bool{}}
}

// read passes over the receipts from before since, and the lists that it has read before. It looks at
// the runs first, since a run that ends writes its receipt before it goes.
func (u *usage) read(ctx context.Context, since, now time.Time) error {
	runs, err := u.library.listDir(ctx, runsDir)
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(e Entry) bool { return !e.Mode.IsDir() || strings.HasSuffix(e.Name, trashSuffix) })
	for i, run := range runs {
		if runs[i].Name = path.Join(run.Name, listName); now.Sub(run.ModTime) < abandonedAfter {
			runs[i].ModTime = now.Add(time.Nanosecond) // one that is alive needs its pins even after now
		}
	}
	if err := u.note(ctx, runs, since); err != nil {
		return err
	}
	if u.receipts, err = u.library.listDir(ctx, usedDir); err != nil {
		return err
	}
	u.receipts = slices.DeleteFunc(u.receipts, func(e Entry) bool { return !isDigest(path.Base(e.Name)) })
	return u.note(ctx, u.receipts, since)
}

func (u *usage) note(ctx context.Context, lists []Entry, since time.Time) error {
	lists = slices.DeleteFunc(slices.Clone(lists), func(e Entry) bool { return !e.ModTime.After(since) || u.seen[e.Name] })
	return Parallel(ctx, len(lists), func(ctx context.Context, i int) error {
		list, err := u.library.readList(ctx, lists[i].Name)
		if err != nil || list == "" {
			return err
		}
		files, at := append(list.paths(), list.receipt()), lists[i].ModTime
		u.mu.Lock()
		defer u.mu.Unlock()
		u.seen[lists[i].Name] = true
		for _, file := range files {
			dir := file[:max(strings.LastIndexByte(file, '/'), 0)] // which a run may have yet to fill
			for _, name := range []string{file, dir} {
				if at.After(u.last[name]) {
					u.last[name] = at
				}
			}
		}
		return nil
	})
}

func isDigest(name string) bool { return new(Digest).UnmarshalText([]byte(name)) == nil }

// of returns when a file was last needed, or else written.
func (u *usage) of(e Entry) time.Time {
	if last := u.last[e.Name]; last.After(e.ModTime) {
		return last
	}
	return e.ModTime
}

// listDir returns entries whose names are whole paths. A directory that is missing has none.
func (l *Library) listDir(ctx context.Context, dir string) ([]Entry, error) {
	entries, err := l.store.list(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for i := range entries {
		entries[i].Name = path.Join(dir, entries[i].Name)
	}
	return entries, err
}

// A pinDir is the pins of one digest.
type pinDir struct {
	Entry
	pins []Entry
}

func (l *Library) listPins(ctx context.Context) (dirs []pinDir, err error) {
	entries, err := l.listDir(ctx, pinnedDir)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if isDigest(path.Base(e.Name)) && e.Mode.IsDir() {
			dirs = append(dirs, pinDir{Entry: e})
		}
	}
	return dirs, Parallel(ctx, len(dirs), func(ctx context.Context, i int) (err error) {
		dirs[i].pins, err = l.listDir(ctx, dirs[i].Name)
		return err
	})
}
