package resolve

import (
	"path"
	"slices"

	"jarfs/resolve/jar"
)

// maxAliases is how many other URLs of one jar are followed. A link to a directory can give it endlessly many.
const maxAliases = 16

// An Expander follows the Class-Path headers of manifests.
type Expander struct {
	// Open returns an archive for each path that the jar by names, or nil for one that the JVM would skip.
	// A path ends in a slash if it has to be a class directory, and any other has to be a jar.
	Open func(by *jar.Archive, paths []string) ([]*jar.Archive, error)
	// Staged has each jar that is a copy, and the entry whose place it takes wherever that is named, or
	// nil. A copy has left its neighbours behind, so its relative Class-Path is sought beside that entry.
	Staged map[*jar.Archive]*jar.Archive
}

// Expand returns what a loader searches for a class path: after each jar come those that it names,
// depth first. The paths of the archives must be real and absolute.
func (x Expander) Expand(classPath []*jar.Archive) (Layer, error) {
	e := expansion{Expander: x, seen: make(map[jar.URL]bool, len(classPath)), aliases: map[string]int{}, standIns: map[*jar.Archive]*jar.Archive{}}
	e.layer = slices.Grow(e.layer, len(classPath))
	for staged, original := range x.Staged {
		e.standIns[original] = staged
	}
	for _, a := range classPath {
		if err := e.add(a, a.URL(), nil); err != nil {
			return nil, err
		}
	}
	if e.diverted {
		for i, m := range e.layer {
			e.layer[i].Aliased, e.layer[i].Detached = false, len(m.Archive.ClassPath()) > 0
		}
	}
	return e.layer, nil
}

type expansion struct {
	Expander
	standIns map[*jar.Archive]*jar.Archive // the inverse of Staged
	layer    Layer
	seen     map[jar.URL]bool
	aliases  map[string]int
	diverted bool // the JVM, following the manifests, would get other jars or another order
}

func (e *expansion) add(a *jar.Archive, at jar.URL, via *jar.Archive) error {
	if standIn := e.standIns[a]; standIn != nil {
		a, at = standIn, standIn.URL()
	}
	if e.seen[at] {
		return nil
	}
	e.seen[at] = true
	aliased := at != a.URL()
	if aliased {
		if e.aliases[a.Path()]++; e.aliases[a.Path()] > maxAliases {
			return nil
		}
	}
	original, staged := e.Staged[a]
	e.layer = append(e.layer, Member{Archive: a, Via: via, Aliased: aliased, Staged: staged})

	if original != nil {
		// The JVM can't find the relative entries from the copy, so a flat class path names each by
		// itself. It would find the absolute ones, and out of turn.
		at, e.diverted = original.URL(), e.diverted || slices.ContainsFunc(a.ClassPath(), isAbsolute)
	} else if staged {
		at = "" // from which only absolute URLs lead anywhere
	}
	return e.follow(a, at, func(target *jar.Archive, at jar.URL) error {
		if original != nil && at != target.URL() || original == nil && e.standIns[target] != nil {
			e.diverted = true
		}
		return e.add(target, at, a)
	})
}

func isAbsolute(ref string) bool {
	u, ok := jar.URL("").Resolve(ref)
	return ok && path.IsAbs(u.Path())
}

// follow visits what the manifest of a names, seen from base. It opens them all at once, so that Open
// can work in parallel.
func (e *expansion) follow(a *jar.Archive, base jar.URL, visit func(*jar.Archive, jar.URL) error) error {
	var urls []jar.URL
	var paths []string
	for _, ref := range a.ClassPath() {
		if u, ok := base.Resolve(ref); ok && path.IsAbs(u.Path()) {
			urls, paths = append(urls, u), append(paths, u.Path())
		}
	}
	if paths == nil {
		return nil
	}
	targets, err := e.Open(a, paths)
	for i := 0; i < len(targets) && err == nil; i++ {
		if targets[i] != nil {
			err = visit(targets[i], urls[i])
		}
	}
	return err
}
