package resolve

import (
	"maps"
	"slices"
	"strings"
)

// manySubdirs is where a builder turns from a sorted list to a map. To keep a long list sorted
// would take time in the square of its length.
const manySubdirs = 4096

func (b *builder) subdir(parent *directory, name string) *directory {
	if byName := b.wide[parent]; byName != nil {
		return byName[name]
	}
	return parent.subdir(name)
}

// setSubdir takes nil to remove one. Until settle, the list of a wide parent only tells whether it is empty.
func (b *builder) setSubdir(parent *directory, name string, d *directory) {
	if len(parent.subdirs) >= manySubdirs {
		b.setWide(parent, name, d)
		return
	}
	switch i, found := parent.search(name); {
	case d == nil:
		parent.subdirs = slices.Delete(parent.subdirs, i, i+1)
	case found:
		parent.subdirs[i] = d
	default:
		parent.subdirs = slices.Insert(parent.subdirs, i, d)
	}
}

func (b *builder) setWide(parent *directory, name string, d *directory) {
	byName := b.wide[parent]
	if byName == nil {
		byName = make(map[string]*directory, len(parent.subdirs))
		for _, sub := range parent.subdirs {
			byName[sub.name] = sub
		}
		if b.wide == nil {
			b.wide = map[*directory]map[string]*directory{}
		}
		b.wide[parent] = byName
	}
	if byName[name] = d; d == nil {
		delete(byName, name)
	}
	if len(byName) == 0 {
		parent.subdirs = nil
		delete(b.wide, parent)
	}
}

// settle gives the wide directories their lists again.
func (b *builder) settle() {
	for parent, byName := range b.wide {
		parent.subdirs = slices.SortedFunc(maps.Values(byName), func(p, q *directory) int { return strings.Compare(p.name, q.name) })
	}
}
