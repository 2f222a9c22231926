package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jarfs/internal/source"
	"jarfs/internal/workspace"
	"jarfs/internal/xdg"
	"jarfs/resolve/jar"
)

// checkOverlap keeps the server from needing a file that its own mount would hide.
func (f *mountFlags) checkOverlap(config workspace.Config) error {
	var errs []error
	check := func(what, path string) { errs = append(errs, checkOutside(what, path, config.Mount)) }
	for _, text := range slices.Concat(f.layers.parents, f.layers.children) {
		for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(":,\n", r) }) {
			if list, ok := strings.CutPrefix(strings.TrimSpace(entry), "@"); ok {
				path, _ := source.Absolute(source.ExpandHome(list)) // it has been read
				check("the class path's @FILE", path)
			}
		}
	}
	for _, pattern := range append(slices.Concat(config.Parents...), config.Child...) {
		matches, _ := source.Expand(pattern) // to open the layers says what is wrong
		check("the class path's entry", pattern)
		for _, path := range matches {
			// Beside the pattern, only a link can lead anywhere else.
			if _, err := os.Readlink(path); err == nil || filepath.Dir(path) != filepath.Dir(pattern) || filepath.Base(path) == filepath.Base(config.Mount) {
				check("the class path's entry", path)
			}
		}
	}
	check("the state directory", config.StateDir)
	if cache, err := xdg.Cache(); err == nil {
		check("the cache", cache)
	}
	if library, err := source.OpenLibrary(config.Library, config.Transfer); err == nil { // it needs no Close before it connects
		check("the library", library.String())
	}
	return cmp.Or(errs...)
}

// checkOutside also refuses a path that only passes through the mount, on its way to a link there.
func checkOutside(what, path, mount string) error {
	if !filepath.IsAbs(path) {
		return nil // a URL
	}
	_, err := jar.Options{Fence: mount}.RealPath(path)
	inside := errors.Is(err, jar.ErrFenced)
	if errors.Is(err, fs.ErrNotExist) { // as the mount point's parent may not, yet
		resolved, _ := realPath(path) // whoever uses it says what is wrong
		inside = source.IsWithin(resolved, mount)
	}
	if inside {
		return fmt.Errorf("%s %q is inside the mount point, which would hide it; mount on an empty directory of its own", what, path)
	}
	return nil
}
