package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"jarfs/resolve/jar"
)

// An Entry is a jar or a class directory of a layer.
type Entry struct {
	Name    string       // the file name that the class path gave
	Archive *jar.Archive // opened by its real path, since the JVM resolves links too
}

// OpenLayer expands the patterns from Parse, and indexes what they name in parallel. It skips what
// the JVM would skip, with a warning for each. A layer that is left with nothing is an error.
func OpenLayer(patterns []string) (entries []Entry, warnings []string, err error) {
	var paths []string
	for _, pattern := range patterns {
		matches, err := expand(pattern)
		if err != nil {
			warnings = append(warnings, skipped(pattern, err))
		}
		paths = append(paths, matches...)
	}

	archives, errs := OpenAll(paths)
	seen := map[string]bool{}
	for i, a := range archives {
		if errs[i] != nil {
			if !skippable(errs[i]) {
				return nil, nil, errs[i]
			}
			warnings = append(warnings, skipped(paths[i], errs[i]))
			continue
		}
		if seen[a.Path()] { // as in lib/app.jar:lib/*, the usual way to put one jar first
			_ = a.Close()
			continue
		}
		seen[a.Path()] = true
		if !FitsClassPath(a.Path()) {
			return nil, nil, fmt.Errorf("a class path can't name %q, because of the ':' or line break in it; move or rename it", a.Path())
		}
		if holdsOnlyJars(a) {
			warnings = append(warnings, fmt.Sprintf("%q is read as a class directory; for the jars in it, write %q", paths[i], paths[i]+"/*"))
		}
		entries = append(entries, Entry{filepath.Base(paths[i]), a})
	}
	if len(entries) == 0 {
		return nil, nil, fmt.Errorf("nothing on the class path can be used:\n  %s", strings.Join(warnings, "\n  "))
	}
	return entries, warnings, nil
}

// FitsClassPath reports whether path can be an entry of a class path that is written as one line.
func FitsClassPath(path string) bool { return !strings.ContainsAny(path, ":\n") }

// OpenAll indexes archives in parallel, and returns for each path the archive or the error.
func OpenAll(paths []string) ([]*jar.Archive, []error) {
	archives, errs := make([]*jar.Archive, len(paths)), make([]error, len(paths))
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0)) // more than the cores, for a cold disk
	for i, path := range paths {
		group.Go(func() error {
			if path, errs[i] = filepath.EvalSymlinks(path); errs[i] == nil {
				archives[i], errs[i] = jar.Open(path)
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	return archives, errs
}

// skippable is false for trouble of our own, such as too many open files, which the JVM would not
// share. To skip a jar then would change the winner.
func skippable(err error) bool {
	return !errors.Is(err, syscall.EMFILE) && !errors.Is(err, syscall.ENFILE) && !errors.Is(err, syscall.EIO)
}

func skipped(path string, err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Sprintf("skipped %q: %v", path, err)
}

func holdsOnlyJars(a *jar.Archive) bool {
	if !a.IsDir() {
		return false
	}
	found := false
	for e := range a.Entries() {
		if strings.HasSuffix(e.Base(), ".class") {
			return false
		}
		found = found || e.Name() == e.Base() && wildcardTakes(e.Base())
	}
	return found
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// wildcardTakes is the JVM's rule for dir/*.
func wildcardTakes(name string) bool {
	return slices.Contains([]string{".jar", ".JAR"}, filepath.Ext(name))
}

// expand returns the paths that a pattern names, in name order. A last element of "*" is the JVM's
// wildcard. Any other is a shell's, as in Spark's lists.
func expand(pattern string) ([]string, error) {
	if !isGlob(pattern) || exists(pattern) {
		return []string{pattern}, nil
	}
	match := func(base, name string) (bool, error) {
		if base == "*" {
			return wildcardTakes(name) && !strings.Contains(name, ":"), nil
		}
		return shellMatch(base, name)
	}
	paths, err := glob(pattern, match)
	if err == nil && len(paths) == 0 {
		err = errors.New("no jar matches it")
	}
	return paths, err
}

// shellMatch passes over hidden files, such as the ._NAME.jar that macOS leaves.
func shellMatch(pattern, name string) (bool, error) {
	if name[0] == '.' && pattern[0] != '.' {
		return false, nil
	}
	return filepath.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
}

// glob differs from filepath.Glob in that a directory that exists is never a pattern, whatever its name.
func glob(pattern string, match func(base, name string) (bool, error)) ([]string, error) {
	dirs, base := []string{filepath.Dir(pattern)}, filepath.Base(pattern)
	literal := !isGlob(dirs[0]) || exists(dirs[0])
	if !literal {
		var err error
		if dirs, err = glob(dirs[0], shellMatch); err != nil {
			return nil, err
		}
	}
	var paths []string
	for _, dir := range dirs {
		children, err := os.ReadDir(dir)
		if err != nil && literal {
			return nil, err
		}
		for _, child := range children {
			if ok, err := match(base, child.Name()); err != nil {
				return nil, err
			} else if ok {
				paths = append(paths, filepath.Join(dir, child.Name()))
			}
		}
	}
	return paths, nil
}
