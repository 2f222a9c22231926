package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// An entry is a jar or a class directory that a class path names.
type entry struct {
	name    string // the file name that the class path gave
	archive *jar.Archive
}

// openClassPath expands the patterns from Parse, and indexes what they name. It skips what the JVM
// would skip, with a warning for each. A class path that is left with nothing is an error,
// but for a rescan: a build empties its directories before it fills them.
func (o *opener) openClassPath(patterns []string) (entries []entry, err error) {
	earlier := len(o.warnings)
	var paths []string
	for _, pattern := range patterns {
		found, remote := o.fetched[pattern]
		if !remote {
			found.paths, found.skipped = o.trail.tree().expand(pattern)
		}
		if found.skipped != nil {
			if err := o.skip(pattern, found.skipped); err != nil {
				return nil, err
			}
		}
		paths = append(paths, found.paths...)
	}

	archives, errs := o.open(paths, nil)
	seen := map[*jar.Archive]bool{}
	for i, a := range archives {
		if errs[i] != nil {
			if err := o.skip(paths[i], errs[i]); err != nil {
				return nil, err
			}
		} else if !seen[a] {
			if seen[a] = true; holdsOnlyJars(a) && !hasJarsOf(paths[i], paths) {
				o.warnings = append(o.warnings, fmt.Sprintf("%q is read as a class directory; for the jars in it, write %q", paths[i], paths[i]+"/*"))
			}
			entries = append(entries, entry{filepath.Base(paths[i]), a})
		}
	}
	if len(entries) == 0 && o.earlier == nil {
		return nil, fmt.Errorf("nothing on the class path can be used:\n  %s", strings.Join(o.warnings[earlier:], "\n  "))
	}
	return entries, nil
}

// openLayer also follows the manifests.
func (o *opener) openLayer(patterns []string) ([]entry, resolve.Layer, error) {
	entries, err := o.openClassPath(patterns)
	if err != nil {
		return nil, nil, err
	}
	layer, err := resolve.Expander{Open: o.follow}.Expand(archivesOf(entries))
	return entries, layer, err
}

func archivesOf(entries []entry) []*jar.Archive {
	archives := make([]*jar.Archive, len(entries))
	for i, e := range entries {
		archives[i] = e.archive
	}
	return archives
}

// hasJarsOf is true of `hadoop classpath`, which names some directories both by themselves and with /*.
func hasJarsOf(dir string, paths []string) bool {
	listed := map[string]bool{}
	for _, path := range paths {
		listed[path] = true
	}
	jars, _ := disk.expand(filepath.Join(dir, "*"))
	return !slices.ContainsFunc(jars, func(path string) bool { return !listed[path] })
}

func holdsOnlyJars(a *jar.Archive) bool {
	if !a.IsDir() {
		return false
	}
	found := false
	for e := range a.Entries() {
		if resolve.IsClass(e.Base()) {
			return false
		}
		found = found || e.Name() == e.Base() && wildcardTakes(e.Base())
	}
	return found
}
