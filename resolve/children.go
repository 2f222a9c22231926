package resolve

import (
	"iter"
	"path"
	"slices"
	"strings"

	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

// The names in the root that no jar can supply. A mount has its own files there.
const (
	ReportDir  = ".jarfs"
	PathingJar = ".jarfs.jar"
)

// IsClass reports whether name is that of a class file.
func IsClass(name string) bool { return path.Ext(name) == ".class" }

// Child returns the file or directory of that name in the directory n.
func (n Node) Child(name string) (Node, bool) {
	if !n.IsDir() {
		return Node{}, false
	}
	sub := n.dir.subdir(name)
	if sub != nil && !IsClass(name) {
		return n.choose(name, nil, sub) // spares the root a search of every jar
	}
	return n.choose(name, n.dir.copiesOf(name), sub)
}

// choose makes the node for a name that has those files, and that directory or nil.
//
// A jar can have a file and a directory of one name, and a tree can't. The directory wins, since it
// may hold classes, unless the file is a class itself.
func (n Node) choose(name string, copies []jar.Entry, sub *directory) (Node, bool) {
	switch {
	case n.dir.path == "." && (name == ReportDir || name == PathingJar):
		return Node{}, false
	case sub != nil && (copies == nil || !IsClass(name)):
		return Node{view: n.view, dir: sub}, true
	case copies == nil || merge.OfItsJar(n.dir.path, name):
		return Node{}, false
	}
	return Node{cache: n.view.cache, sources: merge.Sources(n.view.arrange(copies))}, true
}

// Children returns what the directory n holds, in name order.
func (n Node) Children() (children []Node) {
	if !n.IsDir() {
		return nil
	}
	children = slices.Grow(children, n.dir.countEntries()+len(n.dir.subdirs))
	add := func(child Node, ok bool) {
		if ok {
			children = append(children, child)
		}
	}
	subdirs := n.dir.subdirs
	for copies := range n.dir.copies() {
		name := copies[0].Base()
		for ; len(subdirs) > 0 && subdirs[0].name < name; subdirs = subdirs[1:] {
			add(n.choose(subdirs[0].name, nil, subdirs[0]))
		}
		var sub *directory
		if len(subdirs) > 0 && subdirs[0].name == name {
			sub, subdirs = subdirs[0], subdirs[1:]
		}
		add(n.choose(name, copies, sub))
	}
	for _, sub := range subdirs {
		add(n.choose(sub.name, nil, sub))
	}
	return children
}

// copiesOf returns the files of that name in flat order. It may be called on nil.
func (d *directory) copiesOf(name string) (copies []jar.Entry) {
	if d == nil {
		return nil
	}
	if d.isCrowded() {
		return d.searchCrowd(name)
	}
	for _, part := range d.parts {
		if e, ok := part.Find(name); ok {
			copies = append(copies, e)
		}
	}
	return copies
}

func (d *directory) countEntries() (count int) {
	for _, part := range d.parts {
		count += part.Len()
	}
	return count
}

// entries returns the files of all parts in name order, and the copies of one in flat order.
func (d *directory) entries() []jar.Entry {
	entries := make([]jar.Entry, 0, d.countEntries())
	for _, part := range d.parts {
		entries = slices.AppendSeq(entries, part.Entries())
	}
	if len(d.parts) > 1 {
		slices.SortStableFunc(entries, func(a, b jar.Entry) int { return strings.Compare(a.Base(), b.Base()) })
	}
	return entries
}

// copies yields copiesOf for each name, in name order. The caller may reorder and keep each slice.
func (d *directory) copies() iter.Seq[[]jar.Entry] {
	return func(yield func([]jar.Entry) bool) {
		if d == nil {
			return
		}
		entries := d.entries()
		for len(entries) > 0 {
			count := 1
			for count < len(entries) && entries[count].Base() == entries[0].Base() {
				count++
			}
			if !yield(entries[:count:count]) {
				return
			}
			entries = entries[count:]
		}
	}
}
