// Package merge joins the files that libraries read from every jar on a class path.
// A directory holds only one file of a name, so that one must say what all the copies said.
package merge

import (
	"errors"
	"fmt"
	"slices"

	"jarfs/resolve/jar"
)

// maxSize bounds the copies of one file, which are joined in memory.
const maxSize = jar.MaxInMemory

// A joiner is the rule of one format.
type joiner interface {
	// add takes the copies in lookup order. One that it refuses leaves no trace.
	add(content []byte, from *jar.Archive) error
	bytes() ([]byte, error)
}

// A Fault is a copy that a merged file lacks, or does not do justice to.
type Fault struct {
	Copy  jar.Entry
	Cause error
	Kept  bool
}

// A caveat is a joiner's error for a copy that it has taken, but that will not work just as before.
type caveat struct{ error }

// Sources takes all the copies of a file in lookup order, and returns those that the tree's file is
// made of: just the first, unless the file has a rule.
func Sources(copies []jar.Entry) []jar.Entry {
	if len(copies) > 1 {
		switch name := copies[0].Name(); {
		case name == jar.ManifestName:
			return manifestSources(copies)
		case ruleFor(copies) != nil && (name != pluginsName || findHost(copies) >= 0):
			return copies
		}
	}
	return copies[:1:1]
}

// Join makes one file of several sources. A copy that its library could not read is left out, so that
// it does not spoil the others. If none is left, the first stands as it is.
func Join(sources []jar.Entry) (content []byte, faults []Fault, err error) {
	rule := ruleFor(sources)
	if rule == nil {
		return nil, nil, fmt.Errorf("%q: the file that includes it can no longer be read", sources[0].Name())
	}
	j, room := rule(), int64(maxSize)
	for _, e := range sources {
		if room -= e.Size(); room < 0 {
			return nil, nil, fmt.Errorf("%q in %s: the copies to merge are over the limit of %d MiB; use .jarfs/args, which merges nothing", e.Name(), e.Archive().Path(), maxSize>>20)
		}
		content, err := e.ReadAll()
		if err == nil {
			err = j.add(content, e.Archive())
		} else if !errors.Is(err, jar.ErrCorrupt) {
			return nil, nil, err // it may be whole, and readable later
		}
		if err != nil {
			faults = append(faults, Fault{e, err, errors.As(err, new(caveat))})
		}
	}
	if len(faults) == len(sources) && !slices.ContainsFunc(faults, func(f Fault) bool { return f.Kept }) {
		content, err = sources[0].ReadAll()
		return content, faults[1:], err
	}
	content, err = j.bytes()
	return content, faults, err
}
