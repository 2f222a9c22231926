// Package workspace is the state of one mount, without FUSE.
//
// A jar comes in as a Draft, and goes one way: spool, check, keep a copy, publish, stage.
// Readers see none of that. They take a Snapshot, which never changes.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"jarfs/internal/source"
	"jarfs/resolve"
	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

// cacheBytes can be small, since the kernel keeps the pages that it has read once.
const cacheBytes = 32 << 20

// Config describes a mount. Its paths are absolute.
type Config struct {
	source.Layers
	source.Transfer
	Mount    string
	Library  string // "" for the one that the mount had before, or else the default
	StateDir string
	LogFile  string // "" for stderr
	ReadOnly bool
}

// A Workspace is safe for concurrent use.
type Workspace struct {
	config  Config
	log     *slog.Logger
	dir     *stateDir
	library *jarsync.Library

	current  atomic.Pointer[Snapshot]
	mu       sync.Mutex // orders the changes to current; never held while waiting for the library
	onSwap   func(before, after *resolve.View)
	scanning sync.Mutex   // taken before mu
	stalled  atomic.Int32 // how many calls of CatchUp have outlasted their callers

	drafts     drafts
	sharer     sharer
	publishing nameLocks // so that the library and the view agree on which copy came last
	serial     atomic.Uint64

	ctx        context.Context // ends at Close
	cancel     context.CancelFunc
	background sync.WaitGroup
	pinged     chan struct{}
}

// Open indexes the layers and restores what was staged. It does not wait for the library.
func Open(config Config, log *slog.Logger) (*Workspace, error) {
	dir, err := openStateDir(config.StateDir)
	if err != nil {
		return nil, err
	}
	w := &Workspace{config: config, log: log, dir: dir, pinged: make(chan struct{})}
	w.drafts.byName, w.publishing.held = map[string]*Draft{}, map[string]chan struct{}{}
	if err := w.load(); err != nil {
		return nil, errors.Join(err, dir.close())
	}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	return w, nil
}

func (w *Workspace) load() error {
	saved, err := w.dir.load()
	if err != nil {
		return err
	}
	if w.library, err = source.OpenLibrary(cmp.Or(w.config.Library, saved.Library), w.config.Transfer); err != nil {
		return fmt.Errorf("--library: %w", err)
	}
	w.respell(saved.Staged)
	s := &Snapshot{View: resolve.NewView(resolve.Chain{}, cacheBytes), state: saved}
	if s.loaders, err = w.config.Open(w.config.Mount, w.config.Timeout); err != nil {
		return err
	}
	if err := w.restore(s); err != nil {
		return err
	}
	s.warnings = append(s.warnings, w.dir.leftovers()...)
	if err := w.resolve(s); err != nil {
		return err
	}
	s.statusReports = w.statusReports(s)
	w.current.Store(s)
	return nil
}

// respell keeps another spelling of the same library, such as a NameNode for its nameservice, from
// publishing the staged jars again, over whatever has replaced them since.
func (w *Workspace) respell(staged []Staged) {
	spelling := map[string]string{w.library.String(): w.library.String()}
	for i, j := range staged {
		if _, known := spelling[j.Library]; !known {
			spelling[j.Library] = j.Library
			if library, err := source.OpenLibrary(j.Library, w.config.Transfer); err == nil {
				spelling[j.Library] = library.String() // it has not connected, and needs no Close
			}
		}
		staged[i].Library = spelling[j.Library]
	}
}

// restore opens the copies of the staged jars, and forgets the failures that have no bytes to show.
func (w *Workspace) restore(s *Snapshot) error {
	s.state.Failed = slices.DeleteFunc(s.state.Failed, func(f failure) bool {
		if f.Kept == nil {
			return true
		}
		_, err := os.Stat(w.dir.copyPath(*f.Kept, f.Name))
		return errors.Is(err, fs.ErrNotExist)
	})

	saved := s.state.Staged
	paths := make([]string, len(saved))
	for i, j := range saved {
		paths[i] = w.dir.copyPath(j.MD5, j.Name)
	}
	opened, errs := s.loaders.OpenStaged(paths...)
	s.state.Staged = nil
	for i, j := range saved {
		switch j.opened = opened[i]; {
		case errs[i] == nil:
			s.state.Staged = append(s.state.Staged, j)
		case errors.Is(errs[i], fs.ErrNotExist) || errors.Is(errs[i], jar.ErrCorrupt):
			s.warnings = append(s.warnings, fmt.Sprintf("%q is no longer staged; copy it in again: %v", j.Name, errs[i]))
		case errors.Is(errs[i], jar.ErrSkipped) || errors.Is(errs[i], jar.ErrTooLarge): // as under another --release, or after an upgrade
			s.state.fail(failure{j.Name, errs[i].Error(), time.Now(), &j.MD5})
			s.warnings = append(s.warnings, fmt.Sprintf("%q is no longer staged, and its bytes are kept: %v", j.Name, errs[i]))
		default:
			return errs[i]
		}
	}
	return nil
}

// Start begins the work that changes the state or the library, once the mount is sure to be used.
// From then on onSwap is called after each change of the view, and before the change is acknowledged.
func (w *Workspace) Start(onSwap func(before, after *resolve.View)) {
	w.onSwap = onSwap
	go w.watch() // Close does not wait for it, since a layer may be on a server that has gone
	if w.config.ReadOnly {
		close(w.pinged)
		return
	}
	w.note(func(s *Snapshot) { s.state.Library = w.library.String() })
	w.background.Go(w.ping)
	pending := w.claimPending()
	w.background.Go(func() { w.maintain(pending) })
}

// Close ends the background work and releases the state directory. No Draft may be in use.
func (w *Workspace) Close() error {
	w.cancel()
	w.drafts.mu.Lock()
	for _, d := range w.drafts.byName {
		d.cancelSend() // its bytes stay in the spool, and the next mount says so
	}
	w.drafts.mu.Unlock()
	w.background.Wait()
	w.mu.Lock() // a rescan changes nothing from here on
	defer w.mu.Unlock()
	return errors.Join(w.library.Close(), w.dir.close())
}

// Config returns what the workspace was opened with.
func (w *Workspace) Config() Config { return w.config }

// Library returns the library's URL, which for a local one is its path.
func (w *Workspace) Library() string { return w.library.String() }

// Snapshot returns the present state. It never waits.
func (w *Workspace) Snapshot() *Snapshot { return w.current.Load() }

// Warnings returns what is amiss, after waiting up to patience to hear from the library.
func (w *Workspace) Warnings(patience time.Duration) []string {
	select {
	case <-w.pinged:
	case <-time.After(patience):
	}
	return w.allWarnings(w.Snapshot())
}

// OpenStaged opens the copy of a staged jar.
func (w *Workspace) OpenStaged(j Staged) (*os.File, error) {
	return os.Open(w.dir.copyPath(j.MD5, j.Name))
}
