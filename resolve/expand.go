package resolve

import (
	"slices"

	"jarfs/resolve/jar"
)

// maxAliases is how many other URLs of one jar are followed. A link to a directory can give it endlessly many.
const maxAliases = 16

// An Expander follows the Class-Path headers of manifests.
type Expander struct {
	// Open returns an archive for each path, or nil for one that the JVM would skip. A path ends in a
	// slash if it has to be a class directory, and any other has to be a jar.
	Open func(paths []string) ([]*jar.Archive, error)
	// Homes has, for each jar that is a copy, the places that it stands for. Its Class-Path is
	// resolved from the first of them that finds something.
	Homes map[*jar.Archive][]jar.URL
}

// Expand returns what a loader searches for a class path: after each jar come those that it names,
// depth first. The paths of the archives must be real and absolute.
func (x Expander) Expand(classPath []*jar.Archive) (Layer, error) {
	e := expansion{Expander: x, seen: map[jar.URL]bool{}, aliases: map[string]int{}}
	for _, a := range classPath {
		if err := e.add(Member{Archive: a}, a.URL(), false); err != nil {
			return nil, err
		}
	}
	return e.layer, nil
}

type expansion struct {
	Expander
	layer   Layer
	seen    map[jar.URL]bool
	aliases map[string]int
}

// add is told whether the way to m led through a copy, which the JVM could not follow by itself.
func (e *expansion) add(m Member, at jar.URL, viaCopy bool) error {
	homes := e.Homes[m.Archive]
	if m.Staged = homes != nil; m.Staged {
		at, viaCopy = m.Archive.URL(), true
	} else {
		homes = []jar.URL{at}
	}
	if e.seen[at] {
		return nil
	}
	e.seen[at] = true
	if at != m.Archive.URL() {
		if e.aliases[m.Archive.Path()]++; e.aliases[m.Archive.Path()] > maxAliases {
			return nil
		}
		m.Aliased = !viaCopy
	}
	e.layer = append(e.layer, m)

	targets, err := e.find(m.Archive.ClassPath(), homes)
	for _, t := range targets {
		if err := e.add(Member{Archive: t.archive, Via: m.Archive}, t.url, viaCopy); err != nil {
			return err
		}
	}
	return err
}

type target struct {
	archive *jar.Archive
	url     jar.URL
}

// find opens in batches, so that Open can work in parallel.
func (e *expansion) find(refs []string, homes []jar.URL) ([]target, error) {
	targets := make([]target, len(refs))
	for _, home := range homes {
		var paths []string
		var wanted []*target
		for i, ref := range refs {
			if u, ok := home.Resolve(ref); ok && u.Path() != "" && targets[i].archive == nil {
				targets[i].url = u
				paths, wanted = append(paths, u.Path()), append(wanted, &targets[i])
			}
		}
		if paths == nil {
			continue
		}
		archives, err := e.Open(paths)
		if err != nil {
			return nil, err
		}
		for i, a := range archives {
			wanted[i].archive = a
		}
	}
	return slices.DeleteFunc(targets, func(t target) bool { return t.archive == nil }), nil
}
