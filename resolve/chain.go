// Package resolve answers which copy of a class or resource a chain of JVM class loaders would use.
//
// A Chain gives the jars in lookup order, and a View shows them as one read-only io/fs.FS.
package resolve

import "jarfs/resolve/jar"

// A Layer is the class path of one loader.
type Layer []*jar.Archive

// A Chain is a line of loaders, outermost first. Each asks its parent before it looks for itself.
type Chain []Layer

// Order returns the archives in lookup order. One that is named twice keeps its first place.
func (c Chain) Order() []*jar.Archive {
	var order []*jar.Archive
	seen := map[string]bool{}
	for _, layer := range c {
		for _, a := range layer {
			if !seen[a.Path()] {
				seen[a.Path()] = true
				order = append(order, a)
			}
		}
	}
	return order
}
