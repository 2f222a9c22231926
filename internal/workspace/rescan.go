package workspace

import (
	"fmt"
	"time"

	"jarfs/internal/source"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// Reindex reads every jar and class directory of the layers again, whatever their times say, and
// fetches their entries on HDFS.
func (w *Workspace) Reindex() {
	fetched, err := w.config.Fetch(w.config.Timeout)
	if err != nil {
		fetched = nil
		w.log.Error("keeping the entries from HDFS as they were", "cause", err)
	}
	w.rescan(func(l *source.Loaders) (*source.Loaders, error) { return l.Reindex(fetched) })
	w.log.Info("rescanned")
}

// files returns those that the last scan read, even if it failed.
func (s *Snapshot) files() source.Files {
	if s.tried != nil {
		return s.tried.Files()
	}
	return s.loaders.Files(s.opened()...)
}

// CatchUp rescans now if an entry has changed, so that a job which starts right after a build gets its
// jars. It does not wait long for a disk.
func (w *Workspace) CatchUp() {
	const patience = 2 * time.Second
	if w.stalled.Load() > 0 {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if w.Snapshot().files().EntriesChanged() {
			w.rescan((*source.Loaders).Rescan)
		}
	}()
	select {
	case <-done:
	case <-time.After(patience):
		w.stalled.Add(1)
		go func() { <-done; w.stalled.Add(-1) }()
	}
}

// rescan shows the loaders that scan gives. If it fails the view stays, since to leave a jar out would
// change the winners.
func (w *Workspace) rescan(scan func(*source.Loaders) (*source.Loaders, error)) {
	w.scanning.Lock()
	defer w.scanning.Unlock()
	loaders, err := scan(w.Snapshot().loaders)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() != nil {
		return
	}
	before := w.Snapshot()
	next := w.changed(func(s *Snapshot) { s.loaders, s.outdated, s.tried = loaders, "", nil })
	if err == nil {
		err = w.resolve(next)
	}
	if err != nil {
		next = w.changed(func(s *Snapshot) {
			s.tried = loaders
			s.outdated = fmt.Sprintf("the class path has changed, and the mount shows it as it was until this is mended: %v", err)
		})
		if next.outdated != before.outdated {
			w.log.Error("rescanning", "cause", err)
		}
	}
	w.show(next)
	w.logJars(before.View, next.View)
}

// logJars says nothing of a class directory's files, as the log may be one of them.
func (w *Workspace) logJars(before, after *resolve.View) {
	had := map[string]*jar.Archive{}
	for _, p := range before.Order() {
		had[p.Archive.Path()] = p.Archive
	}
	for _, p := range after.Order() {
		path := p.Archive.Path()
		if old := had[path]; old == nil {
			w.log.Info("added", "entry", path)
		} else if old != p.Archive && !old.IsDir() && !old.Current() {
			w.log.Info("changed", "entry", path)
		}
		delete(had, path)
	}
	for path := range had {
		w.log.Info("left out", "entry", path)
	}
}
