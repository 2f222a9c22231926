package conflict

import (
	"jarfs/resolve"
	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

// A Loss is a file that the jars have, and that the tree lacks or changes.
type Loss struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
	Jars  []*Jar `json:"jars"`
}

func (f *finder) lose(name, cause string, copies ...jar.Entry) {
	f.loseIn(name, cause, f.jars.of(copies))
}

func (f *finder) loseIn(name, cause string, jars []*Jar) {
	if !f.ignores(name, jars...) {
		f.report.Losses = append(f.report.Losses, Loss{name, cause, jars})
	}
}

func (f *finder) checkMerge(name string, copies []jar.Entry) {
	_, faults, err := merge.Join(copies)
	if err != nil {
		f.lose(name, "it can't be merged: "+err.Error(), copies...)
	}
	for _, fault := range faults {
		cause := fault.Cause.Error()
		if !fault.Kept {
			cause = "left out of the merged file: " + cause
		}
		f.lose(name, cause, fault.Copy)
	}
	if f.All {
		f.report.Merged = append(f.report.Merged, Merged{name, f.jars.of(copies)})
	}
}

// findUnnamed reports the files whose names no directory can hold.
func (f *finder) findUnnamed() {
	for e := range f.view.Collisions() {
		if resolve.IsClass(e.Base()) {
			f.lose(e.Name(), "this class hides a directory of the same name", e)
		} else if f.All || !isMinor(e.Name()) {
			f.lose(e.Name(), "a directory of the same name hides this file", e)
		}
	}
	for _, p := range f.view.Order() {
		if name := p.Archive.Unnamed(); name != "" {
			f.loseIn(name, "names like this are not plain paths, and are left out", []*Jar{f.jars[p.Archive]})
		}
	}
}
