// Package resolve answers which copy of a class or resource a chain of JVM class loaders would use.
//
// A Chain gives the jars in lookup order, and a View shows them as one read-only io/fs.FS.
package resolve

import (
	"iter"
	"slices"

	"jarfs/resolve/jar"
)

// A Member is a jar or class directory of a loader.
type Member struct {
	Archive *jar.Archive
	Via     *jar.Archive // the jar whose manifest names it, or nil if the class path does
	Aliased bool         // that manifest names it by a link, or by another URL than its own
	Staged  bool         // it was added after the loader's class path was given
	// Detached says that a flat class path must name a copy from WriteDetached, since this jar's
	// manifest could lead the JVM astray, now that a staged jar has replaced an entry.
	Detached bool
}

// A Layer is what one loader searches, in order. An Expander makes it from a class path.
type Layer []Member

// A Chain is a line of loaders. Each parent asks its own parent first.
type Chain struct {
	Parents []Layer // outermost first
	Child   Layer
	// ChildFirst has the child look for itself before it asks its parent, as Spark's
	// ChildFirstURLClassLoader does.
	ChildFirst bool
	// Protect is what the child still asks its parent for first.
	Protect Prefixes
}

// A Place is a member of a chain, and its loader.
type Place struct {
	Member
	Layer int // an index of Parents, or len(Parents) for the child
}

// Equal reports whether two chains have the same archives in the same roles.
func (c Chain) Equal(d Chain) bool {
	return slices.EqualFunc(c.Parents, d.Parents, slices.Equal) && slices.Equal(c.Child, d.Child) &&
		c.ChildFirst == d.ChildFirst && slices.Equal(c.Protect, d.Protect)
}

// Keep returns the chain of only those members.
func (c Chain) Keep(keep func(Member) bool) Chain {
	kept := func(layer Layer) Layer {
		return slices.DeleteFunc(slices.Clone(layer), func(m Member) bool { return !keep(m) })
	}
	c.Child, c.Parents = kept(c.Child), slices.Clone(c.Parents)
	for i, layer := range c.Parents {
		c.Parents[i] = kept(layer)
	}
	return c
}

// places yields every member, in the order in which the loaders ask them.
func (c Chain) places() iter.Seq[Place] {
	return func(yield func(Place) bool) {
		layers := append(slices.Clip(c.Parents), c.Child)
		for i := range layers {
			if c.ChildFirst {
				i = (i + len(c.Parents)) % len(layers)
			}
			for _, m := range layers[i] {
				if !yield(Place{m, i}) {
					return
				}
			}
		}
	}
}

// Order returns the members in lookup order. One that is named twice keeps its first place.
func (c Chain) Order() []Place {
	return c.distinct(func(Place) bool { return true })
}

// ClassPath returns one flat class path that the JVM searches in lookup order. It lacks the aliased
// members: the JVM finds those through their manifest, and would take a second name for a second jar.
func (c Chain) ClassPath() []Place {
	return c.distinct(func(p Place) bool { return !p.Aliased })
}

func (c Chain) distinct(keep func(Place) bool) []Place {
	count := len(c.Child)
	for _, layer := range c.Parents {
		count += len(layer)
	}
	order, seen := slices.Grow([]Place(nil), count), make(map[string]bool, count)
	for p := range c.places() {
		if path := p.Archive.Path(); keep(p) && !seen[path] {
			seen[path] = true
			order = append(order, p)
		}
	}
	return order
}
