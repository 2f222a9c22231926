package workspace

import (
	"slices"
	"sync"

	"jarfs/internal/source"
	"jarfs/resolve"
	"jarfs/resolve/conflict"
)

// A Snapshot is everything that a mount shows, at one moment.
type Snapshot struct {
	View *resolve.View

	loaders     *source.Loaders
	outdated    string          // why the last rescan failed
	tried       *source.Loaders // how far that got
	flat        flat
	hidden      func() []string // the warnings about staged jars that others hide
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

func (w *Workspace) chainWarnings(s *Snapshot) []string {
	warnings := slices.Concat(s.loaders.Warnings, w.config.Release.Warnings(s.View.Order()))
	for _, j := range s.state.Staged {
		warnings = append(warnings, j.opened.Warnings...)
	}
	if s.outdated != "" {
		warnings = append(warnings, s.outdated)
	}
	return warnings
}

func (w *Workspace) allWarnings(s *Snapshot) []string {
	warnings := append(w.chainWarnings(s), s.warnings...)
	if s.unreachable != "" {
		warnings = append(warnings, s.unreachable)
	}
	return warnings
}

func (s *Snapshot) opened() []*source.Staged {
	opened := make([]*source.Staged, len(s.state.Staged))
	for i, j := range s.state.Staged {
		opened[i] = j.opened
	}
	return opened
}

// resolve makes the views of s show its loaders, and the jars that its state has.
func (w *Workspace) resolve(s *Snapshot) (err error) {
	for i, j := range s.state.Staged {
		if s.state.Staged[i].opened, err = s.loaders.Adopt(j.opened); err != nil {
			return err
		}
	}
	chain := s.loaders.Chain(s.opened()...)
	if s.viewReports != nil && chain.Equal(s.View.Chain()) {
		return nil
	}
	view := s.View.With(chain)
	s.View = view
	if err := w.flatten(s); err != nil {
		return err
	}
	s.hidden = sync.OnceValue(func() []string { return conflict.HiddenStaged(view) })
	s.viewReports = w.viewReports(view, s.flat)
	return nil
}

// commit makes a change, unless it can't be stored.
func (w *Workspace) commit(change func(*Snapshot)) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	next := w.changed(change)
	if !slices.EqualFunc(w.Snapshot().state.Staged, next.state.Staged, func(a, b Staged) bool { return a.opened == b.opened }) {
		if err := w.resolve(next); err != nil {
			return err
		}
	}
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
	w.show(w.changed(change))
}

// show is the second half of note. The caller holds w.mu.
func (w *Workspace) show(next *Snapshot) {
	if !w.config.ReadOnly {
		if err := w.dir.save(next.state); err != nil {
			w.log.Error("saving the state", "cause", err)
		}
	}
	w.swap(next)
}

// noteUploads is note without the cost of copying the state.
func (w *Workspace) noteUploads(change func([]string) []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	next := *w.Snapshot()
	next.uploading = change(slices.Clone(next.uploading))
	w.swap(&next)
}

func (w *Workspace) changed(change func(*Snapshot)) *Snapshot {
	next := *w.Snapshot()
	next.state, next.uploading = next.state.clone(), slices.Clone(next.uploading)
	change(&next)
	return &next
}

func (w *Workspace) swap(next *Snapshot) {
	before := w.Snapshot()
	next.statusReports = w.statusReports(next)
	w.current.Store(next)
	if next.View != before.View {
		w.onSwap(before.View, next.View)
	}
}
