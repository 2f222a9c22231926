package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"jarfs/internal/source"
	jarsync "jarfs/sync"
)

// A stateDir is a mount's files:
//
//	jarfs.lock      held while a process uses the directory
//	state.json      replaced by rename
//	jars/MD5/NAME   copies that never change; the time of MD5/ is when one was last in use
//	spool/          drafts
//	leftover/       the drafts of earlier mounts
type stateDir struct {
	path string
	lock *flock.Flock

	mu     sync.Mutex // keeps sweep from taking a copy that is coming back into use
	saved  state
	behind bool // state.json may differ from saved
	text   stateText
}

const stateFile = "state.json"

var subdirs = []string{"jars", "spool", "leftover"}

func lockOf(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "jarfs.lock")) }

// AwaitRelease returns once no process uses the state directory.
func AwaitRelease(ctx context.Context, dir string) error {
	lock := flock.New(lockOf(dir).Path(), flock.SetFlag(os.O_RDONLY)) // to make the file would be to claim the directory
	if _, err := lock.TryRLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	return lock.Close()
}

func openStateDir(path string) (*stateDir, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("making the state directory: %w", err)
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if !source.FitsClassPath(path) {
		return nil, fmt.Errorf("a class path can't name the staged jars in %q, because of the ':' or line break in it; choose another --state", path)
	}
	d := &stateDir{path: path, lock: lockOf(path)}
	if err := d.checkOurs(); err != nil {
		return nil, err
	}
	if locked, err := d.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another mount uses the state in %s, or still has open files after a lazy unmount; end it ('fuser %s' names its process), or choose another --state", path, d.lock.Path())
	}
	for _, name := range subdirs {
		if err := os.MkdirAll(d.join(name), 0o700); err != nil {
			return nil, errors.Join(err, d.close())
		}
	}
	return d, nil
}

// checkOurs keeps sweep away from files that are somebody else's.
func (d *stateDir) checkOurs() error {
	if _, err := os.Stat(d.lock.Path()); err == nil {
		return nil
	}
	for _, name := range append([]string{stateFile}, subdirs...) {
		if _, err := os.Lstat(d.join(name)); err == nil {
			return fmt.Errorf("%s has a %s that jarfs did not make; give --state a directory of its own", d.path, name)
		}
	}
	return nil
}

func (d *stateDir) close() error {
	if d.behind {
		_ = d.store(d.saved) // the file has all that was acknowledged
	}
	return d.lock.Close()
}

func (d *stateDir) join(names ...string) string {
	return filepath.Join(d.path, filepath.Join(names...))
}

func (d *stateDir) copyPath(md5 jarsync.Digest, name string) string {
	return d.join("jars", md5.String(), name)
}

func (d *stateDir) load() (state, error) {
	path := d.join(stateFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return state{Version: stateVersion}, nil
	} else if err != nil {
		return state{}, err
	}
	err = json.Unmarshal(text, &d.saved)
	if d.saved.Version > stateVersion {
		return state{}, fmt.Errorf("%s has format %d, and this jarfs reads up to %d; upgrade jarfs", path, d.saved.Version, stateVersion)
	}
	if err == nil && d.saved.Version != stateVersion {
		err = errors.New("it has no version")
	}
	if err = cmp.Or(err, d.saved.check()); err != nil {
		return state{}, fmt.Errorf("%s is damaged: %w; move it away, and copy the jars in again from %s", path, err, d.join("jars"))
	}
	return d.saved.clone(), nil
}

// save stores next, which must not change afterwards, and starts the week of the copies that it drops.
// If only results differ, it leaves them for the next change or for close, since nothing rests on them.
func (d *stateDir) save(next state) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	start, end := alike(d.saved.Staged, next.Staged)
	was, is := d.saved, next
	was.Staged, is.Staged = was.Staged[start:len(was.Staged)-end], is.Staged[start:len(is.Staged)-end]
	if was.equalButForResults(&is) {
		d.saved, d.behind = next, d.behind || len(is.Staged) > 0
		return nil
	}
	inUse := is.copies()
	for id := range was.copies() {
		if !inUse[id] {
			if err := touch(filepath.Dir(d.copyPath(id.MD5, id.Name))); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return d.store(next)
}

func (d *stateDir) store(next state) error {
	text, err := d.text.encode(next)
	if err == nil {
		err = renameio.WriteFile(d.join(stateFile), text, 0o600, renameio.WithTempDir(d.path))
	}
	if err == nil {
		err = syncDir(d.path)
	}
	if d.behind = err != nil; err == nil {
		d.saved = next
	}
	return err
}

func touch(path string) error { return os.Chtimes(path, time.Time{}, time.Now()) }

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
