package source

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// A Staged jar is a copy that joins the child loader, with what its manifest names.
type Staged struct {
	Archive  *jar.Archive
	Warnings []string

	loaders  *Loaders     // that it was linked to
	replaces *jar.Archive // their child's entry of the same file name, or nil
	opener   *opener
}

// OpenStaged returns for the path of each copy the jar or the error.
func (l *Loaders) OpenStaged(paths ...string) ([]*Staged, []error) {
	staged, errs := make([]*Staged, len(paths)), make([]error, len(paths))
	inParallel(len(paths), func(i int) {
		var a *jar.Archive
		if a, errs[i] = jar.Open(paths[i], l.opener.options); errs[i] == nil {
			staged[i], errs[i] = l.link(a, l.opener.fresh())
		}
	})
	return staged, errs
}

// Adopt returns s as a jar of l, whichever scan of the layers opened it.
func (l *Loaders) Adopt(s *Staged) (*Staged, error) {
	if s.loaders == l {
		return s, nil
	}
	o := s.opener.successor()
	o.reindex = l.opener.reindex
	return l.link(s.Archive, o)
}

func (l *Loaders) link(a *jar.Archive, o *opener) (*Staged, error) {
	defer func() { o.earlier = nil }()
	s := &Staged{Archive: a, loaders: l, opener: o}
	if i := slices.IndexFunc(l.child, func(e entry) bool { return e.name == filepath.Base(a.Path()) }); i >= 0 {
		s.replaces = l.child[i].archive
	}
	if o.admit(a); len(a.ClassPath()) > 0 {
		maps.Copy(o.byPath, l.opener.byPath)
		x := resolve.Expander{Open: o.follow, Staged: map[*jar.Archive]*jar.Archive{a: s.replaces}}
		if _, err := x.Expand([]*jar.Archive{a}); err != nil {
			return nil, err
		}
	}
	s.Warnings = o.warnings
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
		for path, a := range s.opener.linked {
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
