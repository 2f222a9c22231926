package resolve

import (
	"cmp"
	"slices"
	"strings"

	"jarfs/resolve/jar"
)

// A directory is a node of a View's tree. The tree has no nodes for files: those stay in the
// index of their jar, so building it takes a step for each package and not for each class.
// Once its View is built a directory never changes, and later Views share it.
type directory struct {
	path    string
	name    string
	subdirs []*directory // in name order
	parts   []jar.Dir    // what each jar has here, in lookup order
	edition uint64       // of the View that made it

	crowd crowd
}

func (d *directory) search(name string) (int, bool) {
	return slices.BinarySearchFunc(d.subdirs, name, func(sub *directory, name string) int {
		return strings.Compare(sub.name, name)
	})
}

// subdir returns nil if there is none, and may be called on nil.
func (d *directory) subdir(name string) *directory {
	if d != nil {
		if i, ok := d.search(name); ok {
			return d.subdirs[i]
		}
	}
	return nil
}

// find returns the directory at a path below d, or nil.
func (d *directory) find(path string) *directory {
	if path != "." {
		for name := range strings.SplitSeq(path, "/") {
			d = d.subdir(name)
		}
	}
	return d
}

// walk visits d and all below it, until visit returns false.
func (d *directory) walk(visit func(*directory) bool) bool {
	return visit(d) && !slices.ContainsFunc(d.subdirs, func(sub *directory) bool { return !sub.walk(visit) })
}

// A builder changes a tree by copying the directories on the way to each change.
type builder struct {
	root    *directory
	rank    map[*jar.Archive]int
	edition uint64                               // the directories that have it were made by this builder, and are free to change in place
	wide    map[*directory]map[string]*directory // stands in for long subdirs until settle
}

func (b *builder) own(d *directory) *directory {
	if d.edition == b.edition {
		return d
	}
	return &directory{path: d.path, name: d.name, subdirs: slices.Clone(d.subdirs), parts: slices.Clone(d.parts), edition: b.edition}
}

// edit applies change to the directory at path, making it if need be and dropping it if it ends empty.
func (b *builder) edit(path string, change func(*directory)) {
	b.root = b.own(b.root)
	if path == "." {
		change(b.root)
		return
	}
	b.descend(b.root, path, 0, change)
}

func (b *builder) descend(parent *directory, path string, from int, change func(*directory)) {
	name, _, deeper := strings.Cut(path[from:], "/")
	end := from + len(name)
	old := b.subdir(parent, name)
	var d *directory
	if old == nil {
		d = &directory{path: path[:end], name: name, edition: b.edition}
	} else {
		d = b.own(old)
	}
	if deeper {
		b.descend(d, path, end+1, change)
	} else {
		change(d)
	}
	if len(d.parts) == 0 && len(d.subdirs) == 0 {
		d = nil
	}
	if d != old {
		b.setSubdir(parent, name, d)
	}
}

func (b *builder) add(a *jar.Archive) {
	for part := range a.Dirs() {
		b.edit(part.Path(), func(d *directory) {
			i, _ := slices.BinarySearchFunc(d.parts, b.rank[a], func(p jar.Dir, rank int) int {
				return cmp.Compare(b.rank[p.Archive()], rank)
			})
			d.parts = slices.Insert(d.parts, i, part)
		})
	}
}

func (b *builder) remove(a *jar.Archive) {
	for part := range a.Dirs() {
		b.edit(part.Path(), func(d *directory) {
			d.parts = slices.DeleteFunc(d.parts, func(p jar.Dir) bool { return p == part })
		})
	}
}
