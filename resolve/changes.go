package resolve

import (
	"iter"
	"slices"
)

// Changes yields the directory and name of everything that v resolves otherwise than old does:
// files that came, went or have another source, and directories that came or went.
// If v was made from old by With, it visits only the archives that differ.
func (v *View) Changes(old *View) iter.Seq2[string, string] {
	return func(yield func(dir, name string) bool) { comparison{old, v, yield}.compare(old.root, v.root) }
}

type comparison struct {
	old, new *View
	yield    func(dir, name string) bool
}

// compare takes two versions of a directory, of which one may be nil.
func (c comparison) compare(before, after *directory) bool {
	if before == after {
		return true
	}
	if before == nil {
		before = &directory{path: after.path}
	} else if after == nil {
		after = &directory{path: before.path}
	}
	for _, name := range c.suspects(before, after) {
		was, _ := Node{view: c.old, dir: before}.Child(name)
		is, _ := Node{view: c.new, dir: after}.Child(name)
		same := was.IsDir() == is.IsDir() && slices.Equal(was.sources, is.sources)
		if !same && !c.yield(after.path, name) || !c.compare(was.dir, is.dir) {
			return false
		}
	}
	return true
}

// suspects returns the names that two versions of a directory may resolve differently.
func (c comparison) suspects(before, after *directory) []string {
	parts := unshared(before.parts, after.parts)
	if c.old.protect.reach(after.path) || c.new.protect.reach(after.path) {
		parts = slices.Concat(before.parts, after.parts) // their order is not all that counts
	}
	var names []string
	for _, part := range parts {
		for e := range part.Entries() {
			names = append(names, e.Base())
		}
	}
	for _, sub := range unshared(before.subdirs, after.subdirs) {
		if before.subdir(sub.name) != after.subdir(sub.name) {
			names = append(names, sub.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// unshared returns what is left of two lists without their common start and end.
func unshared[T comparable](a, b []T) []T {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return slices.Concat(a, b)
}
