package resolve

import (
	"iter"

	"jarfs/resolve/jar"
)

// An Overlap is a directory in which several archives have files.
type Overlap struct {
	Dir   string
	Files [][]jar.Entry // for each name in order, what View.Copies returns
}

// Overlaps yields the only directories in which files can clash. They are few, so a report of
// conflicts need not visit most files.
func (v *View) Overlaps() iter.Seq[Overlap] {
	return func(yield func(Overlap) bool) {
		v.root.walk(func(d *directory) bool {
			filled := 0
			for _, part := range d.parts {
				filled += min(part.Len(), 1)
			}
			if filled < 2 {
				return true
			}
			overlap := Overlap{Dir: d.path}
			for copies := range d.copies() {
				overlap.Files = append(overlap.Files, v.arrange(copies))
			}
			return yield(overlap)
		})
	}
}

// Collisions yields the winning copy of each file whose name is also that of a directory.
func (v *View) Collisions() iter.Seq[jar.Entry] {
	return func(yield func(jar.Entry) bool) {
		v.root.walk(func(d *directory) bool {
			for _, sub := range d.subdirs {
				if copies := d.copiesOf(sub.name); copies != nil && !yield(v.arrange(copies)[0]) {
					return false
				}
			}
			return true
		})
	}
}
