package launch

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"jarfs/resolve/jar"
)

// A layout is the cached jars that stand in for the shared ones.
type layout struct {
	Merged []cached          // the winning classes; these go first, and the archive is of them
	Sides  map[string]cached // for each jar that gave classes, the rest of it, which takes its place
	Tops   []string          // the names at the top of the merged jars, in order
	Dirs   []string          // the directories that the jars' manifests name
}

func (l layout) files() []cached {
	return slices.AppendSeq(slices.Clone(l.Merged), maps.Values(l.Sides))
}

func (l layout) classPath(dir string, plain []string) (paths []string) {
	for _, file := range l.Merged {
		paths = append(paths, filepath.Join(dir, file.Name))
	}
	for _, path := range plain {
		if side, ok := l.Sides[path]; ok {
			path = filepath.Join(dir, side.Name)
		}
		paths = append(paths, path)
	}
	return paths
}

// checkDirectories makes sure that the merged jars hide nothing in the directories that they overtake.
// It looks only at their tops, which is quick however large they are, and enough for settings.
func (l layout) checkDirectories(classPath []string) error {
	last := 0
	for i, path := range classPath {
		if _, ok := l.Sides[path]; ok {
			last = i
		}
	}
	for _, path := range slices.Concat(l.Dirs, classPath[:last]) {
		if _, ok := l.Sides[path]; ok {
			continue
		}
		files, _ := os.ReadDir(path) // a jar has none
		for _, file := range files {
			if _, clash := slices.BinarySearch(l.Tops, file.Name()); clash {
				return fmt.Errorf("the directory %q comes before jars that have %q too; put it after them, or pack it into a jar", path, file.Name())
			}
		}
	}
	return nil
}

// checkLinks makes sure that no later jar leads the JVM to one that was merged: it would have it twice.
func (l layout) checkLinks(later []string, options jar.Options) error {
	s, err := follow(later, options)
	defer s.close()
	for _, a := range s.jars {
		if _, merged := l.Sides[a.Path()]; merged {
			return fmt.Errorf("the manifest of a child's jar has the parent's %q in its Class-Path", a.Path())
		}
	}
	return err
}
