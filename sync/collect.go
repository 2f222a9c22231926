package sync

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Garbage is a pin, or a directory that a writer abandoned.
type Garbage struct {
	Path string    `json:"path"`
	Size int64     `json:"size"`
	Time time.Time `json:"time"` // when it was last handed out or written
}

var errFenced = errors.New("jobs are prepared faster than gc can work between them; try again at a quieter time")

// Collect removes the pins that no Run has handed out for unusedFor, and what writers have
// abandoned for an hour. It returns them in name order, with an error too.
//
// It works in rounds. Each makes a trash directory, then reads the runs, and then moves pins to the
// trash. A run that begins too late to be read removes the trash before it looks at a pin, and so
// the moves fail, however long they were held up.
func (l *Library) Collect(ctx context.Context, unusedFor time.Duration, dryRun bool) ([]Garbage, error) {
	c := &collector{library: l, unusedFor: unusedFor, dryRun: dryRun, usage: l.newUsage()}
	err := c.collect(ctx)
	slices.SortFunc(c.removed, func(a, b Garbage) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(c.removed, func(a, b Garbage) bool { return a.Path == b.Path }), err
}

// Sweep removes the uploads that the caller's own user has abandoned for an hour, as Collect does for all.
// It goes by the local clock. If that is wrong, the worst is that a running upload starts again.
func (l *Library) Sweep(ctx context.Context) error {
	c := &collector{library: l, onlyMine: true, now: time.Now()}
	return l.wrap(c.sweepUploads(ctx))
}

type collector struct {
	library   *Library
	unusedFor time.Duration
	dryRun    bool
	onlyMine  bool
	usage     *usage
	pins      []pinDir

	trash  string
	now    time.Time // by the store's clock, unless this is a dry run
	cutoff time.Time // unusedFor before the first round
	moves  atomic.Int64

	mu      sync.Mutex
	removed []Garbage
}

func (c *collector) collect(ctx context.Context) error {
	l := c.library
	var work []Entry
	err := l.retry(ctx, func() (err error) {
		if err = l.mustExist(ctx); err == nil {
			work, err = l.listDir(ctx, workDir)
		}
		if err == nil {
			c.pins, err = l.listPins(ctx)
		}
		return err
	})
	if err != nil || len(work) == 0 {
		return err
	}
	// What a round has read and removed stands, so the next is short.
	for moves, since := int64(-1), time.Now(); ; {
		if err = l.retry(ctx, func() error { return c.round(ctx) }); !errors.Is(err, errFenced) {
			break
		}
		if c.moves.Load() > moves {
			moves, since = c.moves.Load(), time.Now()
		} else if time.Since(since) > l.timeout {
			break
		}
	}
	if err != nil {
		return err
	}
	return l.retry(ctx, func() error {
		return errors.Join(
			c.sweepUploads(ctx),
			c.sweepDirs(ctx, runsDir, max(abandonedAfter, c.unusedFor)), // a job can outlive its killed run
		)
	})
}

func (c *collector) round(ctx context.Context) (err error) {
	l := c.library
	if c.now = time.Now(); !c.dryRun {
		c.trash = path.Join(runsDir, rand.Text()+trashSuffix)
		defer func() {
			if err == nil {
				err = l.store.removeAll(ctx, c.trash)
			} else {
				l.tidy(ctx, c.trash)
			}
		}()
		if err := c.openTrash(ctx); err != nil {
			return err
		}
	}
	if c.cutoff.IsZero() {
		c.cutoff = c.now.Add(-c.unusedFor)
	}
	if err := c.usage.read(ctx, c.cutoff, c.now); err != nil {
		return err
	}
	return c.sweepPins(ctx)
}

func (c *collector) openTrash(ctx context.Context) error {
	l := c.library
	err := l.makeDirs(ctx, runsDir)
	if err == nil {
		err = l.store.mkdirAll(ctx, c.trash, 0o777) // every run must be able to remove it, also a superuser's
	}
	if err == nil {
		var info Info
		info, err = l.store.stat(ctx, c.trash)
		c.now = info.ModTime
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errFenced
	case isFull(err):
		return fmt.Errorf("gc needs room for a directory; remove a jar or a pin with 'jarfs library rm' first: %w", err)
	}
	return err
}

func (c *collector) isUnused(e Entry) bool { return !c.usage.of(e).After(c.cutoff) }

func (c *collector) sweepPins(ctx context.Context) error {
	c.pins = slices.DeleteFunc(c.pins, func(dir pinDir) bool { return dir.Name == "" })
	err := Parallel(ctx, len(c.pins), func(ctx context.Context, i int) error { return c.sweepDigest(ctx, &c.pins[i]) })
	if err != nil {
		return err
	}
	receipts := slices.DeleteFunc(c.usage.receipts, func(e Entry) bool { return !c.isUnused(e) })
	return Parallel(ctx, len(receipts), func(ctx context.Context, i int) error { return c.discard(ctx, receipts[i].Name) })
}

// sweepDigest takes out of dir what it has removed, so that the next round goes on from there.
func (c *collector) sweepDigest(ctx context.Context, dir *pinDir) error {
	for i, pin := range slices.Backward(dir.pins) {
		if c.isUnused(pin) {
			if err := c.discard(ctx, pin.Name); err != nil {
				return err
			}
			c.report(Garbage{pin.Name, pin.Size, c.usage.of(pin)})
			dir.pins = slices.Delete(dir.pins, i, i+1)
		}
	}
	if len(dir.pins) > 0 || !c.isUnused(Entry{Name: dir.Name}) {
		return nil
	}
	// A run may have pinned the same bytes under another name since the directory was listed.
	left, err := c.library.listDir(ctx, dir.Name)
	if err == nil && len(left) == 0 {
		err = c.discard(ctx, dir.Name)
	}
	if err == nil {
		dir.Name = ""
	}
	return err
}

func (c *collector) discard(ctx context.Context, name string) error {
	if c.dryRun {
		return nil
	}
	err := c.library.store.rename(ctx, name, path.Join(c.trash, rand.Text()))
	if errors.Is(err, fs.ErrNotExist) { // the one or the other
		if _, err = c.library.store.stat(ctx, c.trash); errors.Is(err, fs.ErrNotExist) {
			return errFenced
		}
	} else if err == nil {
		c.moves.Add(1)
	}
	return err
}

func (c *collector) sweepUploads(ctx context.Context) error {
	return errors.Join(c.sweepDirs(ctx, tmpDir, abandonedAfter), c.sweepDirs(ctx, slotDir, abandonedAfter))
}

// sweepDirs removes the directories in which nothing has happened for age. If a writer is alive
// after all, it starts again.
func (c *collector) sweepDirs(ctx context.Context, parent string, age time.Duration) error {
	l := c.library
	dirs, err := l.listDir(ctx, parent)
	if err != nil {
		return err
	}
	dirs = slices.DeleteFunc(dirs, func(e Entry) bool { return !e.Mode.IsDir() || c.onlyMine && !e.Mine || c.now.Sub(e.ModTime) < age })
	return Parallel(ctx, len(dirs), func(ctx context.Context, i int) error {
		files, err := l.listDir(ctx, dirs[i].Name)
		garbage := Garbage{Path: dirs[i].Name, Time: dirs[i].ModTime}
		for _, file := range files {
			if garbage.Size += file.Size; c.now.Sub(file.ModTime) < age {
				return err
			}
		}
		if err == nil && !c.dryRun {
			err = l.store.removeAll(ctx, garbage.Path)
		}
		if err == nil && len(files) > 0 {
			c.report(garbage)
		}
		return err
	})
}

func (c *collector) report(garbage Garbage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.removed = append(c.removed, garbage)
}
