package sync

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// acquire moves the directory tmp to slot, which only works while the slot is absent or empty.
// So a slot is a lock, and the holder's proof is that its files are in it.
//
// A holder that stays too long is taken for dead, and its files are removed. If it is alive after
// all, its renames now fail. Clocks decide only how long we wait, never what ends up in the library.
func (l *Library) acquire(ctx context.Context, tmp, slot string) error {
	var holder []string
	var since time.Time
	for pause, unexplained := newBackOff(100*time.Millisecond), 0; ; {
		refusal := l.store.rename(ctx, tmp, slot)
		if refusal == nil || errors.Is(refusal, ErrUnavailable) || errors.Is(refusal, fs.ErrNotExist) {
			return refusal
		}
		// HDFS has no error of its own for a full target, so look.
		entries, err := l.store.list(ctx, slot)
		var files []string
		for _, e := range entries {
			files = append(files, e.Name)
		}
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case len(files) > 0 && strings.HasPrefix(files[0], path.Base(tmp)):
			return nil // the rename took effect after all
		case len(files) == 0:
			// Either the holder has just left, or the rename failed for a reason of its own.
			if unexplained++; unexplained == 8 {
				return refusal
			}
		case !slices.Equal(files, holder):
			holder, since, unexplained = files, time.Now(), 0
		case time.Since(since) > l.waits.Slot:
			if err := l.evict(ctx, slot, files); err != nil {
				return err
			}
		}
		if err := sleep(ctx, pause.NextBackOff()); err != nil {
			return err
		}
	}
}

// evict removes one holder's files, and not the slot, which may have a new holder by now.
func (l *Library) evict(ctx context.Context, slot string, files []string) error {
	for _, file := range files {
		if err := l.store.removeAll(ctx, path.Join(slot, file)); err != nil {
			return err
		}
	}
	return nil
}
