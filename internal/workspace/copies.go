package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	jarsync "jarfs/sync"
)

// retention is how long a copy stays after it was last in use, for the JVMs that were started on it.
const retention = 7 * 24 * time.Hour

func (d *stateDir) newSpool(name string) (*os.File, error) {
	const longestHint = 200
	hint := strings.ReplaceAll(name[:min(len(name), longestHint)], "*", "_")
	return os.CreateTemp(d.join("spool"), "*-"+hint)
}

// reserve makes room for a copy at path, and reports whether it already holds the bytes of content.
func (d *stateDir) reserve(path string, content *os.File) (intact bool, err error) {
	d.mu.Lock()
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		err = touch(filepath.Dir(path))
	}
	d.mu.Unlock()
	return err == nil && holds(path, content), err
}

func holds(path string, content *os.File) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	other, otherErr := content.Stat()
	if err != nil || otherErr != nil || info.Size() != other.Size() {
		return false
	} else if os.SameFile(info, other) {
		return true
	}
	want := chunks.Get().(*chunk)
	defer chunks.Put(want)
	for at := int64(0); at < info.Size(); at += chunkSize {
		if n, _ := content.ReadAt(want[:], at); int64(n) != min(chunkSize, info.Size()-at) || !hasAt(file, want[:n], at) {
			return false
		}
	}
	return true
}

// hasAt reports whether file has the bytes of p at offset.
func hasAt(file *os.File, p []byte, offset int64) bool {
	have := chunks.Get().(*chunk)
	defer chunks.Put(have)
	for want := range slices.Chunk(p, chunkSize) {
		if n, _ := file.ReadAt(have[:len(want)], offset); !bytes.Equal(have[:n], want) {
			return false
		}
		offset += chunkSize
	}
	return true
}

// startWriteBack leaves less for adopt to wait for.
func startWriteBack(spool *os.File) {
	_ = unix.SyncFileRange(int(spool.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // adopt hears of any failure
}

// adopt makes a spool file the copy at path, durably.
func (d *stateDir) adopt(spool *os.File, path string) error {
	if err := errors.Join(spool.Chmod(0o444), spool.Sync()); err != nil {
		return err
	}
	if err := os.Rename(spool.Name(), path); err != nil {
		return err
	}
	return errors.Join(syncDir(filepath.Dir(path)), syncDir(d.join("jars")))
}

// leftovers sets aside the drafts that an earlier mount still had when it ended, and describes them.
// Their week starts now, when the user first hears of them.
func (d *stateDir) leftovers() (warnings []string) {
	spooled, _ := os.ReadDir(d.join("spool"))
	for _, file := range spooled {
		if err := d.setAside(file); err != nil {
			warnings = append(warnings, fmt.Sprintf("setting aside a file that is not staged: %v", err))
		}
	}
	files, _ := os.ReadDir(d.join("leftover"))
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.Size() > 0 && time.Since(info.ModTime()) < retention {
			warnings = append(warnings, fmt.Sprintf("a file is not staged, and is kept for a week at %q", d.join("leftover", file.Name())))
		}
	}
	return warnings
}

// linkSuffix ends the name of a link to a draft that has left the spool to become a copy.
const linkSuffix = ".link"

func (d *stateDir) setAside(spooled fs.DirEntry) error {
	from, to := d.join("spool", spooled.Name()), d.join("leftover", spooled.Name())
	if spooled.Type() != fs.ModeSymlink {
		return errors.Join(touch(from), os.Rename(from, to))
	}
	path, err := os.Readlink(from)
	id := copyID{Name: filepath.Base(path)}
	if err == nil && id.MD5.UnmarshalText([]byte(filepath.Base(filepath.Dir(path)))) == nil && !d.saved.copies()[id] {
		to = strings.TrimSuffix(to, linkSuffix)
		if err = os.Link(d.copyPath(id.MD5, id.Name), to); err == nil {
			err = touch(to)
		} else if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) { // the draft had not left the spool
			err = nil
		}
	}
	return errors.Join(err, os.Remove(from))
}

// hasLeftovers reports whether a recent mount ended with work undone.
func (d *stateDir) hasLeftovers() bool {
	files, _ := os.ReadDir(d.join("leftover"))
	return len(files) > 0
}

// sweep removes the copies that have been out of use for a week, the leftovers of that age,
// and the state files that a killed mount was writing.
func (d *stateDir) sweep() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	expiry := time.Now().Add(-retention)
	inUse := d.saved.copies()
	var errs []error
	for _, name := range olderThan(d.join("jars"), expiry) {
		var md5 jarsync.Digest
		if md5.UnmarshalText([]byte(name)) != nil {
			continue
		}
		dir := d.copyPath(md5, "")
		copies, _ := os.ReadDir(dir)
		for _, file := range copies {
			if !inUse[copyID{md5, file.Name()}] {
				errs = append(errs, os.Remove(filepath.Join(dir, file.Name())))
			}
		}
		_ = os.Remove(dir) // unless it holds a copy in use
	}
	for _, name := range olderThan(d.join("leftover"), expiry) {
		errs = append(errs, os.Remove(d.join("leftover", name)))
	}
	files, _ := os.ReadDir(d.path)
	for _, file := range files {
		if unfinishedState.MatchString(file.Name()) { // d.mu keeps save from having one
			errs = append(errs, os.Remove(d.join(file.Name())))
		}
	}
	return errors.Join(errs...)
}

// unfinishedState is how renameio names a file until it is whole.
var unfinishedState = regexp.MustCompile(`^\.` + regexp.QuoteMeta(stateFile) + `\d+$`)

func olderThan(dir string, t time.Time) (names []string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.ModTime().Before(t) {
			names = append(names, file.Name())
		}
	}
	return names
}
