package source

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// Layers describe a loader chain. The class paths come from Parse.
type Layers struct {
	Parents    [][]string // outermost first
	Child      []string
	ChildFirst bool
	Protect    resolve.Prefixes
	Release    Release
}

// Loaders are opened Layers. They never change, and are safe for concurrent use.
type Loaders struct {
	Warnings []string
	Indexed  time.Time         // before any jar was read
	Fetched  map[string]string // for the real path of each jar from HDFS, its URL

	chain  resolve.Chain // without its child
	child  []entry
	opener *opener
}

// Open indexes the layers. It never looks into mount, the real path at which they will be shown, or "".
// The timeout is for their entries on HDFS.
func (l Layers) Open(mount string, timeout time.Duration) (_ *Loaders, err error) {
	o := newOpener(jar.Options{Release: l.Release.Version, Fence: mount})
	if o.fetched, err = fetch(append(slices.Concat(l.Parents...), l.Child...), timeout); err != nil {
		return nil, err
	}
	loaders := &Loaders{Indexed: time.Now(), chain: resolve.Chain{ChildFirst: l.ChildFirst, Protect: l.Protect}, opener: o}
	loaders.Fetched = map[string]string{}
	for _, found := range o.fetched {
		for i, path := range found.paths {
			path, _ = o.options.RealPath(path) // to open it says what is wrong
			loaders.Fetched[path] = found.urls[i]
		}
	}
	for _, patterns := range l.Parents {
		_, layer, err := o.openLayer(patterns)
		if err != nil {
			return nil, fmt.Errorf("--parent: %w", err)
		}
		loaders.chain.Parents = append(loaders.chain.Parents, layer)
	}
	if l.Child != nil {
		if loaders.child, _, err = o.openLayer(l.Child); err != nil {
			return nil, fmt.Errorf("--child: %w", err)
		}
	}
	loaders.Warnings = o.warnings
	if len(l.Protect) > 0 && !l.ChildFirst {
		loaders.Warnings = append(loaders.Warnings, "--protect has no effect without --order child-first")
	}
	return loaders, nil
}

// A Staged jar is a copy that joins the child loader, with what its manifest names.
type Staged struct {
	Archive  *jar.Archive
	Warnings []string

	replaces *jar.Archive // the child's entry of the same file name, or nil
	linked   map[string]*jar.Archive
}

// OpenStaged returns for the path of each copy the jar or the error.
func (l *Loaders) OpenStaged(paths ...string) ([]*Staged, []error) {
	staged, errs := make([]*Staged, len(paths)), make([]error, len(paths))
	inParallel(len(paths), func(i int) { staged[i], errs[i] = l.openStaged(paths[i]) })
	return staged, errs
}

func (l *Loaders) openStaged(path string) (*Staged, error) {
	a, err := jar.Open(path, l.opener.options)
	if err != nil {
		return nil, err
	}
	s, o := &Staged{Archive: a}, newOpener(l.opener.options)
	if i := slices.IndexFunc(l.child, func(e entry) bool { return e.name == filepath.Base(path) }); i >= 0 {
		s.replaces = l.child[i].archive
	}
	if o.admit(a); len(a.ClassPath()) > 0 {
		maps.Copy(o.byPath, l.opener.byPath)
		x := resolve.Expander{Open: o.follow, Staged: map[*jar.Archive]*jar.Archive{a: s.replaces}}
		if _, err := x.Expand([]*jar.Archive{a}); err != nil {
			return nil, err
		}
	}
	s.Warnings, s.linked = o.warnings, o.linked
	return s, nil
}

// Chain puts the staged jars in the child loader: in the place of an entry of the same name, or else
// after its own entries. It touches no file.
func (l *Loaders) Chain(staged ...*Staged) resolve.Chain {
	classPath := archivesOf(l.child)
	x := resolve.Expander{Staged: make(map[*jar.Archive]*jar.Archive, len(staged))}
	ofStaged := map[string]*jar.Archive{}
	for _, s := range staged {
		if x.Staged[s.Archive] = s.replaces; s.replaces == nil {
			classPath = append(classPath, s.Archive)
		}
		for path, a := range s.linked {
			if ofStaged[path] == nil {
				ofStaged[path] = a
			}
		}
	}
	x.Open = func(_ *jar.Archive, paths []string) ([]*jar.Archive, error) {
		found := make([]*jar.Archive, len(paths))
		for i, path := range paths {
			found[i] = cmp.Or(ofStaged[path], l.opener.linked[path])
		}
		return found, nil
	}
	chain := l.chain
	chain.Child, _ = x.Expand(classPath) // only Open could fail
	return chain
}

// Reopen indexes paths that were a chain before, and so must all still be there.
func Reopen(paths []string, options jar.Options) ([]*jar.Archive, error) {
	archives, errs := newOpener(options).open(paths)
	return archives, cmp.Or(errs...)
}
