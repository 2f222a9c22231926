package sync

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"
)

// A usage is when each pin, and each receipt, was last needed.
type usage struct {
	library *Library

	mu    sync.Mutex
	last  map[string]time.Time // by path
	lists map[string]pinList   // by receipt, whose name fixes its content
}

func (l *Library) newUsage() *usage { return &usage{library: l, lists: map[string]pinList{}} }

// read passes over the receipts from before since. It looks at the runs first, since a run that
// ends writes its receipt before it goes. One that is alive needs its pins at every time, even after now.
func (u *usage) read(ctx context.Context, since, now time.Time) error {
	l := u.library
	u.last = map[string]time.Time{}
	runs, err := l.listDir(ctx, runsDir)
	if err != nil {
		return err
	}
	err = Parallel(ctx, len(runs), func(ctx context.Context, i int) error {
		if !runs[i].Mode.IsDir() || strings.HasSuffix(runs[i].Name, trashSuffix) {
			return nil
		}
		list, err := l.readList(ctx, path.Join(runs[i].Name, listName))
		at := runs[i].ModTime
		if now.Sub(at) < abandonedAfter {
			at = now.Add(time.Nanosecond)
		}
		u.note(list, at)
		return err
	})
	if err != nil {
		return err
	}
	receipts, err := l.listDir(ctx, usedDir)
	if err != nil {
		return err
	}
	return Parallel(ctx, len(receipts), func(ctx context.Context, i int) (err error) {
		if r := receipts[i]; r.ModTime.After(since) {
			u.mu.Lock()
			list, known := u.lists[r.Name]
			u.mu.Unlock()
			if !known {
				list, err = l.readList(ctx, r.Name)
			}
			if err == nil {
				u.note(list, r.ModTime)
			}
		}
		return err
	})
}

func (u *usage) note(list pinList, at time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.lists[list.receipt()] = list
	for _, file := range append(list.paths(), list.receipt()) {
		for _, name := range []string{file, path.Dir(file)} { // a run may have yet to fill the directory
			if at.After(u.last[name]) {
				u.last[name] = at
			}
		}
	}
}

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
		if _, ok := ParsePin(e.Name + "/x"); ok && e.Mode.IsDir() {
			dirs = append(dirs, pinDir{Entry: e})
		}
	}
	return dirs, Parallel(ctx, len(dirs), func(ctx context.Context, i int) (err error) {
		dirs[i].pins, err = l.listDir(ctx, dirs[i].Name)
		return err
	})
}
