package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// usedFile is in each directory of jars. Its time is that of the last start from there.
	usedFile = "used"
	// grace covers a JVM that was given its class path, and has not opened it yet.
	grace = time.Hour
)

func usedLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(dir, usedFile), flock.SetFlag(os.O_RDWR))
}

// markUsed keeps prune from dir. If that came first, the files are gone by the time this returns.
func markUsed(dir string) error {
	lock := usedLock(dir)
	defer lock.Close()
	err := lock.RLock()
	if err == nil {
		err = os.Chtimes(lock.Path(), time.Time{}, time.Now())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the cache has lost %q; warm again", dir)
	}
	return err
}

func lastUse(dir string) time.Time {
	info, err := os.Stat(filepath.Join(dir, usedFile))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// prune removes the directories that were used longest ago until the rest fit, but none that is in
// use. Its caller holds the lock.
func (p Plan) prune(limit uint64) error {
	files, err := os.ReadDir(p.warmDir())
	if err != nil {
		return err
	}
	var dirs []string
	var total uint64
	sizes, used := map[string]uint64{}, map[string]time.Time{}
	for _, file := range files {
		if dir := filepath.Join(p.warmDir(), file.Name()); file.IsDir() && dir != p.tempDir() && dir != p.recordDir() {
			dirs, sizes[dir], used[dir] = append(dirs, dir), sizeOf(dir), lastUse(dir)
			total += sizes[dir]
		}
	}
	if total <= limit {
		return nil
	}
	slices.SortFunc(dirs, func(a, b string) int { return used[a].Compare(used[b]) })
	open := p.openDirs()
	for _, dir := range dirs {
		if total > limit && !open[filepath.Base(dir)] && p.discard(dir) {
			total -= sizes[dir]
		}
	}
	return p.pruneRecords()
}

func sizeOf(dir string) (size uint64) {
	_ = filepath.WalkDir(dir, func(_ string, file fs.DirEntry, err error) error { // what can't be read counts as nothing
		if err == nil {
			if info, err := file.Info(); err == nil {
				size += uint64(info.Size())
			}
		}
		return nil
	})
	return size
}

// openDirs returns the names of the directories in which a process has a file open. A JVM has the
// merged jars open for as long as it runs, and may open a side jar at any time.
func (p Plan) openDirs() map[string]bool {
	open := map[string]bool{}
	root, _ := filepath.EvalSymlinks(p.warmDir())
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // the pattern is valid
	for _, fd := range descriptors {
		target, _ := os.Readlink(fd)
		if rest, ok := strings.CutPrefix(target, root+"/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			open[name] = true
		}
	}
	return open
}

// discard moves dir among the temporary files, unless a start has just asked for it.
func (p Plan) discard(dir string) bool {
	lock := usedLock(dir)
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked && !errors.Is(err, fs.ErrNotExist) || time.Since(lastUse(dir)) < grace {
		return false
	}
	return os.Rename(dir, filepath.Join(p.tempDir(), filepath.Base(dir))) == nil
}

func (p Plan) pruneRecords() error {
	files, err := os.ReadDir(p.recordDir())
	for _, file := range files {
		path := filepath.Join(p.recordDir(), file.Name())
		if r, unreadable := readRecord(path); unreadable != nil || !isFile(filepath.Join(p.warmDir(), r.Dir, r.Archive.Name)) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
