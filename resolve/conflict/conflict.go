// Package conflict says which copy of a file wins in a View, and what that hides.
package conflict

import (
	"slices"

	"jarfs/resolve"
	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

// Version is that of the JSON. It changes when a field is removed or takes another meaning.
const Version = 1

// Options say what a Report holds.
type Options struct {
	All    bool   // identical copies, files that every jar has, and merged files too
	Ignore Ignore // conflicts that are known
}

// A Report is the conflicts of a View. Its lists are never nil.
type Report struct {
	Version   int        `json:"version"`
	Jars      int        `json:"jars"`
	Pairs     []Pair     `json:"pairs"` // worst first
	Artifacts []Artifact `json:"artifacts"`
	Splits    []Split    `json:"splits"`
	Losses    []Loss     `json:"losses"`
	Merged    []Merged   `json:"merged"` // only with All
	Ignored   int        `json:"ignored"`

	UnusedIgnores []string `json:"unusedIgnores"`

	all bool
}

// Merged is a file that the tree joins from several jars.
type Merged struct {
	Path string `json:"path"`
	Jars []*Jar `json:"jars"`
}

// Failures returns how many pairs fail the check.
func (r *Report) Failures() (n int) {
	for _, p := range r.Pairs {
		if p.Fails {
			n++
		}
	}
	return n
}

// A finder is the state of one Find.
type finder struct {
	Options
	view    *resolve.View
	jars    jars
	report  *Report
	clashes []clash
	shared  []resolve.Overlap
	used    map[string]bool // the patterns of Ignore that have matched
}

// Find reads only the files that several archives have.
func Find(view *resolve.View, options Options) (*Report, error) {
	f := finder{Options: options, view: view, jars: describe(view), used: map[string]bool{}}
	f.report = &Report{
		Version: Version, Jars: len(view.Order()), all: options.All,
		Pairs: []Pair{}, Artifacts: []Artifact{}, Splits: []Split{}, Losses: []Loss{}, Merged: []Merged{},
	}
	f.shared = slices.Collect(view.Overlaps())
	for _, overlap := range f.shared {
		for _, copies := range overlap.Files {
			if len(copies) > 1 {
				f.classify(copies)
			}
		}
	}
	f.findPairs()
	f.findArtifacts()
	f.findUnnamed()
	err := f.findSplits()
	f.report.UnusedIgnores = f.Ignore.unused(f.used)
	return f.report, err
}

// classify takes all the copies of a file, the winner first.
func (f *finder) classify(copies []jar.Entry) {
	name := copies[0].Name()
	switch minor := isMinor(name); {
	case minor && !f.All:
	case isMerged(copies):
		f.checkMerge(name, copies)
	case !minor && merge.Impossible(name) && !allEqual(copies):
		f.lose(name, "each jar has its own, they can't be merged, and the tree has only the first", copies...)
	default:
		for _, hidden := range copies[1:] {
			f.clashes = append(f.clashes, clash{winner: copies[0], hidden: hidden, minor: minor})
		}
	}
}

func isMerged(copies []jar.Entry) bool {
	return len(merge.Sources(copies)) > 1 && !isMinor(copies[0].Name())
}

func allEqual(copies []jar.Entry) bool {
	return !slices.ContainsFunc(copies[1:], func(e jar.Entry) bool {
		equal, _ := copies[0].Equal(e) // one that can't be read is not known to be equal
		return !equal
	})
}

// ignores reports whether a finding about that file, package or artifact in those jars is accepted, and counts it.
func (f *finder) ignores(name string, jars ...*Jar) bool {
	matched := f.Ignore.match(name, jars)
	for _, pattern := range matched {
		f.used[pattern] = true
	}
	if len(matched) > 0 {
		f.report.Ignored++
	}
	return len(matched) > 0
}
