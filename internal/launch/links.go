package launch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

func (p Plan) jarOptions(j jdk) jar.Options { return jar.Options{Release: j.Release, Fence: p.Mount} }

// A search is all that the JVM reads for some jars, once it has followed their manifests.
type search struct {
	jars    []*jar.Archive    // in lookup order, each once
	dirs    []string          // those that a manifest names
	linked  map[string]bool   // the jars whose manifest leads somewhere, and where it leads
	targets map[string]string // for each path that a manifest names, its Target
	skipped []string          // files that the JVM passes over, as long as they stay as they are

	options jar.Options
	byPath  map[string]*jar.Archive
	err     error
}

// follow opens the jars among entries. The caller closes the result, even after an error.
func follow(entries []string, options jar.Options) (*search, error) {
	s := &search{targets: map[string]string{}, linked: map[string]bool{}, options: options, byPath: map[string]*jar.Archive{}}
	var listed []*jar.Archive
	for _, path := range jarsIn(entries) {
		if a := s.open(path); a != nil {
			listed = append(listed, a)
		}
	}
	layer, _ := resolve.Expander{Open: s.openTargets}.Expand(listed) // openTargets never fails
	for _, p := range (resolve.Chain{Child: layer}).Order() {
		s.jars = append(s.jars, p.Archive)
	}
	return s, s.err
}

func (s *search) open(path string) *jar.Archive {
	a, known := s.byPath[path]
	if !known {
		var err error
		if a, err = jar.Open(path, s.options); errors.Is(err, jar.ErrCorrupt) || errors.Is(err, jar.ErrSkipped) {
			s.skipped = append(s.skipped, path)
		} else if err != nil { // trouble of our own; to pass over the jar would change the winners
			s.err = err
		}
		s.byPath[path] = a
	}
	return a
}

// checkTargets is for a file that has appeared, and a link that has been turned to another.
func checkTargets(targets map[string]string, options jar.Options) error {
	for given, path := range targets {
		if options.Target(given) != path {
			return fmt.Errorf("%q, which a manifest names, has changed; warm again", given)
		}
	}
	return nil
}

func (s *search) openTargets(by *jar.Archive, paths []string) ([]*jar.Archive, error) {
	archives := make([]*jar.Archive, len(paths))
	for i, given := range paths {
		path := s.options.Target(given)
		if s.targets[given] = path; path == "" {
			continue
		}
		s.linked[by.Path()], s.linked[path] = true, true
		if !strings.HasSuffix(given, "/") {
			archives[i] = s.open(path)
		} else if !slices.Contains(s.dirs, path) {
			s.dirs = append(s.dirs, path)
		}
	}
	return archives, nil
}

func (s *search) paths() (paths []string) {
	for _, a := range s.jars {
		paths = append(paths, a.Path())
	}
	return append(paths, s.skipped...)
}

func (s *search) close() {
	for _, a := range s.jars {
		a.Close()
	}
}

// checkCurrent makes sure that each path still has the file that was indexed.
func (s *search) checkCurrent() error {
	for _, a := range s.jars {
		if !a.Current() {
			return fmt.Errorf("%q is changing; warm again", a.Path())
		}
	}
	return nil
}
