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
	// retryFactor does the same at 5% for a scan that keeps failing.
	retryFactor = 20
)

// watch rescans the layers when they change, until Close. It asks the files themselves, since inotify
// misses what another machine writes, a link that is pointed elsewhere, and more. Its events only
// make that sooner.
func (w *Workspace) watch() {
	w.sleep(pollEvery / 8) // until the mount has answered
	var last, retry time.Time
	for w.awaitChange(retry) {
		start := time.Now()
		w.rescan((*source.Loaders).Rescan)
		took := time.Since(start)
		retry = start.Add(min(max(pollEvery, retryFactor*took), time.Minute))
		if start.Sub(last) < pollEvery { // a file that is written without pause must not take a whole core
			w.sleep(max(took, pollEvery/2))
		}
		last = time.Now()
	}
}

// awaitChange returns false at Close. After a scan that failed it waits only until retry, since the
// cause may be another than the files, such as too many open ones.
func (w *Workspace) awaitChange(retry time.Time) bool {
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
		if seen != nil && s.loaders != seen.loaders { // somebody else has rescanned, and a directory may be another now
			bell.Close()
			round = 0
		}
		if seen == nil || s.View != seen.View || s.loaders != seen.loaders || s.tried != seen.tried {
			if files = s.files(); bell.Watch(files) {
				classesDue = time.Time{} // for what happened before it listened
			}
		}
		seen = s
		changed := s.outdated != "" && time.Now().After(retry) || files.EntriesChanged()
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
