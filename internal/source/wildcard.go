package source

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// wildcardTakes is the JVM's rule for dir/*.
func wildcardTakes(name string) bool {
	return slices.Contains([]string{".jar", ".JAR"}, filepath.Ext(name))
}

// A tree is a filesystem, as far as a wildcard needs it.
type tree struct {
	exists func(path string) bool
	list   func(dir string) ([]string, error) // in name order
}

var disk = tree{exists, func(dir string) (names []string, err error) {
	children, err := os.ReadDir(dir)
	for _, child := range children {
		names = append(names, child.Name())
	}
	return names, err
}}

// Expand returns the local paths that a path, a file: URL or a wildcard names.
func Expand(entry string) ([]string, error) {
	if exists(entry) {
		return []string{entry}, nil
	} else if onHDFS.MatchString(entry) {
		return nil, errors.New("it is not on this machine")
	}
	pattern, err := localPath(entry)
	if err != nil {
		return nil, err
	}
	return disk.expand(pattern)
}

// expand returns the paths that a pattern names, in name order. A last element of "*" is the JVM's
// wildcard. Any other is a shell's, as in Spark's lists.
func (t tree) expand(pattern string) ([]string, error) {
	if !isGlob(pattern) || t.exists(pattern) {
		return []string{pattern}, nil
	}
	match := func(base, name string) (bool, error) {
		if base == "*" {
			return wildcardTakes(name) && !strings.Contains(name, ":"), nil
		}
		return shellMatch(base, name)
	}
	paths, err := t.glob(pattern, match)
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
func (t tree) glob(pattern string, match func(base, name string) (bool, error)) ([]string, error) {
	dirs, base := []string{filepath.Dir(pattern)}, filepath.Base(pattern)
	literal := !isGlob(dirs[0]) || t.exists(dirs[0])
	if !literal {
		var err error
		if dirs, err = t.glob(dirs[0], shellMatch); err != nil {
			return nil, err
		}
	}
	var paths []string
	for _, dir := range dirs {
		children, err := t.list(dir)
		if err != nil && literal {
			return nil, err
		}
		for _, child := range children {
			if ok, err := match(base, child); err != nil {
				return nil, err
			} else if ok {
				paths = append(paths, filepath.Join(dir, child))
			}
		}
	}
	return paths, nil
}
