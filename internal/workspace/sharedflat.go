package workspace

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"jarfs/internal/source"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// outOfReach returns the real paths of the members that some user could not use where they are. Among
// them is a jar whose manifest leads to another such: the JVM would go on to the entries after that.
func (w *Workspace) outOfReach(s *Sharing, public *permits) map[string]bool {
	out, leadsTo := map[string]bool{}, map[string][]string{}
	for _, p := range s.view.Order() {
		a := p.Archive
		if a.IsDir() {
			out[a.Path()] = !s.survey(a, w.ruleFor(s.view, a))
			s.dirs[w.sharedName(a.Path())] = w.viewOf(a)
			continue
		}
		_, ok := public.reads(a.Path())
		for target, resolved := range w.targets(a, a.URL()) {
			_, open := public.reads(target)
			ok, leadsTo[a.Path()] = ok && open, append(leadsTo[a.Path()], resolved)
		}
		if out[a.Path()] = !ok; !p.Staged {
			w.sharer.named[w.sharedName(a.Path())] = namedJar{a.Path(), a.State(), s.view.Edition()}
		}
	}
	for grown := true; grown; {
		grown = false
		for path, targets := range leadsTo {
			if !out[path] && slices.ContainsFunc(targets, func(target string) bool { return out[target] }) {
				out[path], grown = true, true
			}
		}
	}
	return out
}

// targets returns the real path for each entry of a manifest's Class-Path that is there, seen from base.
func (w *Workspace) targets(a *jar.Archive, base jar.URL) map[string]string {
	found := map[string]string{}
	for _, ref := range a.ClassPath() {
		if u, ok := base.Resolve(ref); ok && filepath.IsAbs(u.Path()) {
			if resolved, err := (jar.Options{Fence: w.config.Mount}).RealPath(u.Path()); err == nil {
				found[filepath.Clean(u.Path())] = resolved
			}
		}
	}
	return found
}

// flattenShared sets s.flat and s.served. After an error they lack what it is about, and no more.
func (w *Workspace) flattenShared(s *Sharing, snapshot *Snapshot, out map[string]bool) (failed error) {
	own := snapshot.flat
	serve := func(path string) string {
		if err := w.dir.markShared(path); err != nil {
			failed = err
		}
		s.served[path] = filepath.Join(w.config.Mount, SharedDir, w.sharedName(path))
		return s.served[path]
	}
	add := func(path string, isDir bool) { s.flat.add(path, jar.FileURL(path, isDir)) }

	if err := w.CheckShared(own.protected...); err != nil {
		failed = fmt.Errorf("--protect covers %w", err)
	} else if own.protected != nil {
		add(serve(own.paths[0]), false)
	}
	index := map[string]int{}
	for i, p := range own.places {
		index[p.Archive.Path()] = i + len(own.paths) - len(own.places)
	}
	moved := map[*jar.Archive]bool{} // those whose manifest no longer leads the JVM where it did
	for _, p := range s.view.Order() {
		a := p.Archive
		i, listed := index[a.Path()]
		if !listed && !out[a.Path()] && !moved[p.Via] {
			continue // the JVM finds it through a manifest
		}
		path := a.Path()
		if moved[a] = out[path] || !listed; out[path] {
			path = serve(path)
		}
		switch {
		case listed && own.paths[i] != a.Path():
			add(serve(own.paths[i]), false)
		case out[a.Path()] && len(w.targets(a, jar.FileURL(path, false))) > 0: // it would be followed out of turn
			if detached, err := w.detach(s, a); err != nil {
				failed = err
			} else {
				add(serve(detached), false)
			}
		case listed && source.IsWithin(own.urls[i].Path(), w.config.Mount):
			s.flat.add(path, own.urls[i])
		default:
			add(path, a.IsDir())
		}
	}
	return failed
}

func (w *Workspace) detach(s *Sharing, a *jar.Archive) (path string, err error) {
	if last := w.sharer.last; last != nil {
		path = last.detached[a]
	}
	if _, lost := os.Stat(path); lost != nil {
		id, err := w.dir.keepGenerated(filepath.Base(a.Path()), func(out io.Writer) error { return resolve.WriteDetached(out, a) })
		if err != nil {
			return "", err
		}
		path = w.dir.copyPath(id.MD5, id.Name)
	}
	s.detached[a] = path
	return path, touch(filepath.Dir(path)) // state.json does not list it
}
