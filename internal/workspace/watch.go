package workspace

import (
	"runtime/debug"
	"time"

	"jarfs/internal/source"
)

const (
	// pollEvery leaves more than half a second to index what has changed.
	pollEvery = 400 * time.Millisecond
	// restFactor keeps what costs more than a stat for each jar to 0.5% of a core.
	restFactor = 200
)

// watch rescans the layers when they change, until Close. It asks the files themselves, since inotify
// misses what another machine writes, a link that is pointed elsewhere, and more. Its events only
// make that sooner.
func (w *Workspace) watch() {
	for w.awaitChange() {
		start := time.Now()
		w.rescan((*source.Loaders).Rescan)
		if took := time.Since(start); w.Snapshot().outdated != "" {
			w.sleep(min(max(pollEvery, restFactor*took), time.Minute))
		} else {
			w.sleep(took) // a file that is written without pause must not take a whole core
		}
	}
}

// awaitChange returns false at Close.
func (w *Workspace) awaitChange() bool {
	var (
		seen       *Snapshot
		files      source.Files
		bell       source.Bell
		classesDue time.Time
	)
	defer bell.Close()
	tick := time.NewTicker(pollEvery)
	defer tick.Stop()
	for round := 0; w.ctx.Err() == nil; round++ {
		s := w.Snapshot()
		if seen == nil || s.View != seen.View || s.loaders != seen.loaders {
			files = s.loaders.Files(s.opened()...)
			if bell.Watch(files) {
				classesDue = time.Time{} // for what happened before it listened
			}
		}
		seen = s
		changed := s.outdated != "" || files.EntriesChanged()
		if start := time.Now(); !changed && start.After(classesDue) {
			changed = files.ClassesChanged()
			classesDue = start.Add(restFactor * time.Since(start))
		}
		if changed {
			bell.AwaitQuiet(pollEvery / 2)
			return true
		}
		if round == 2 && s.View.Edition() > 1 {
			debug.FreeOSMemory() // the kernel has forgotten the old jars, and a collection closes them
		}
		select {
		case <-tick.C:
		case <-bell.Rung():
			bell.AwaitQuiet(pollEvery)
			classesDue = time.Time{}
		case <-w.ctx.Done():
		}
	}
	return false
}

func (w *Workspace) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-w.ctx.Done():
	}
}
