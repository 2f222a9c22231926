package source

import (
	"errors"
	"path/filepath"
	"sync"

	"jarfs/resolve/jar"
)

// A trail is every path that an opener has looked at, found or not, and what was there. While those
// stay the same, so does the result.
type trail struct {
	options jar.Options
	mu      *sync.Mutex // for the visits, after which states never changes
	states  map[string]jar.FileState
}

func newTrail(options jar.Options) trail {
	return trail{options, new(sync.Mutex), map[string]jar.FileState{}}
}

// visit returns the real path of what the caller is about to read.
func (t trail) visit(path string) (string, error) {
	resolved, err := t.options.RealPath(path)
	if errors.Is(err, jar.ErrFenced) {
		links, _ := t.options.Links(path)
		for _, link := range links { // whose directory changes if it is pointed elsewhere
			_, _ = t.visit(filepath.Dir(link.Path))
		}
		return "", err
	}
	state := jar.StateOf(path)
	t.note(path, state)
	if resolved != path { // a link may have been turned since, and the state must not be newer than what is read
		if resolved, err = t.options.RealPath(path); err == nil {
			state = jar.StateOf(resolved)
			t.note(resolved, state)
		}
	}
	state.Settle()
	return resolved, err
}

func (t trail) note(path string, state jar.FileState) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, known := t.states[path]; !known {
		t.states[path] = state
	}
}

// tree is the disk, for wildcards.
func (t trail) tree() tree {
	return tree{
		exists: func(path string) bool {
			_, err := t.visit(path)
			return err == nil
		},
		list: func(dir string) ([]string, error) {
			if _, err := t.visit(dir); err != nil {
				return nil, err
			}
			return disk.list(dir)
		},
	}
}

// Files are what some loaders and their staged jars were read from.
type Files struct {
	trails    []trail
	classDirs []*jar.Archive
}

// Files takes the jars that were given to Chain.
func (l *Loaders) Files(staged ...*Staged) Files {
	f := Files{trails: []trail{l.opener.trail}}
	for _, s := range staged {
		f.trails = append(f.trails, s.opener.trail)
	}
	for _, p := range l.Chain(staged...).Order() {
		if p.Archive.IsDir() {
			f.classDirs = append(f.classDirs, p.Archive)
		}
	}
	return f
}

// EntriesChanged reports whether a jar or a class directory has come, gone or been replaced, or a jar
// has been written. It costs one stat for each.
func (f Files) EntriesChanged() bool {
	for _, t := range f.trails {
		for path, state := range t.states {
			if jar.StateOf(path) != state {
				return true
			}
		}
	}
	return false
}

// ClassesChanged reports whether anything has changed in a class directory. It costs one stat for each file.
func (f Files) ClassesChanged() bool {
	for _, a := range f.classDirs {
		if !a.Current() {
			return true
		}
	}
	return false
}

// paths returns those at which a change matters, as does one to a file directly in them.
func (f Files) paths() map[string]bool {
	paths := map[string]bool{}
	for _, t := range f.trails {
		for path := range t.states {
			paths[filepath.Clean(path)] = true
		}
	}
	for _, a := range f.classDirs {
		for dir := range a.Dirs() {
			paths[filepath.Join(a.Path(), dir.Path())] = true
		}
	}
	return paths
}
