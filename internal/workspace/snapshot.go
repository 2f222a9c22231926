package workspace

import (
	"slices"

	"jarfs/internal/source"
	"jarfs/resolve"
)

// A Snapshot is everything that a mount shows, at one moment.
type Snapshot struct {
	View *resolve.View

	state       state
	uploading   []string
	warnings    []string
	unreachable string // why the library did not answer, until it does

	viewReports, statusReports []*Report
}

// Staged returns the staged jars in the order in which their names were first staged.
// The caller must not change the slice.
func (s *Snapshot) Staged() []Staged { return s.state.Staged }

// FindStaged returns the staged jar of that name.
func (s *Snapshot) FindStaged(name string) (Staged, bool) {
	if i := slices.IndexFunc(s.state.Staged, func(j Staged) bool { return j.Name == name }); i >= 0 {
		return s.state.Staged[i], true
	}
	return Staged{}, false
}

func (s *Snapshot) allWarnings() []string {
	if s.unreachable == "" {
		return s.warnings
	}
	return append(slices.Clip(s.warnings), s.unreachable)
}

// chain puts the staged jars in the child loader: in the place of an entry of the same name, or
// else after its own entries.
func (w *Workspace) chain(s *Snapshot) resolve.Chain {
	entries := slices.Clone(w.child)
	for _, j := range s.state.Staged {
		if i := slices.IndexFunc(w.child, func(e source.Entry) bool { return e.Name == j.Name }); i >= 0 {
			entries[i].Archive = j.archive
		} else {
			entries = append(entries, source.Entry{Name: j.Name, Archive: j.archive})
		}
	}
	child := make(resolve.Layer, len(entries))
	for i, e := range entries {
		child[i] = e.Archive
	}
	return append(slices.Clip(w.parents), child)
}

// commit makes a change, unless it can't be stored.
func (w *Workspace) commit(change func(*Snapshot)) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	next := w.changed(change)
	if err := w.dir.save(next.state); err != nil {
		return err
	}
	w.swap(next)
	return nil
}

// note makes a change to the status, and stores it if it can. A full disk must not hide its own report.
func (w *Workspace) note(change func(*Snapshot)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	next := w.changed(change)
	if !w.config.ReadOnly {
		if err := w.dir.save(next.state); err != nil {
			w.log.Error("saving the state", "cause", err)
		}
	}
	w.swap(next)
}

func (w *Workspace) changed(change func(*Snapshot)) *Snapshot {
	next := *w.Snapshot()
	next.state, next.uploading = next.state.clone(), slices.Clone(next.uploading)
	change(&next)
	return &next
}

func (w *Workspace) swap(next *Snapshot) {
	before := w.Snapshot()
	sameJars := slices.EqualFunc(before.state.Staged, next.state.Staged, func(a, b Staged) bool { return a.archive == b.archive })
	if !sameJars {
		next.View = before.View.With(w.chain(next))
		next.viewReports = w.viewReports(next.View)
	}
	next.statusReports = w.statusReports(next)
	w.current.Store(next)
	if !sameJars {
		w.onSwap(before.View, next.View)
	}
}
