package resolve

import (
	"io"
	"path"
	"slices"
	"strings"

	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

// WriteDetached writes a copy of a jar that leads the JVM to no other. Its manifest changes, so its
// signatures have to go.
func WriteDetached(w io.Writer, a *jar.Archive) error {
	manifest, err := a.Manifest()
	if err != nil {
		return err
	}
	manifest.Main = manifest.Main.With("Class-Path", "")
	return a.WriteCopy(w, manifest, func(name string) bool { return !merge.OfItsJar(path.Dir(name), path.Base(name)) })
}

// ProtectedJar is the name for what WriteProtected writes. It goes first on a flat class path.
const ProtectedJar = "jarfs-protected.jar"

// WriteProtected writes the jar of what Protected returned. Each package keeps its title and
// versions, and each file its copies for every release of Java.
func (v *View) WriteProtected(w io.Writer, files []jar.Entry) error {
	byArchive := map[*jar.Archive][]jar.Entry{}
	for _, e := range files {
		byArchive[e.Archive()] = append(byArchive[e.Archive()], e)
	}
	manifest := jar.Manifest{Main: jar.Section{{Name: "Multi-Release", Value: "true"}}, Packages: map[string]jar.Section{}}
	var entries []jar.Entry
	for _, p := range v.order {
		own := byArchive[p.Archive]
		if own == nil {
			continue
		}
		err := describePackages(manifest.Packages, own)
		if err == nil && p.Archive.Versions() != nil {
			own, err = v.everyRelease(own)
		}
		if err != nil {
			return err
		}
		entries = append(entries, own...)
	}
	// Two jars may have a versioned file that the view lacks. The first one stays.
	slices.SortStableFunc(entries, func(a, b jar.Entry) int { return strings.Compare(a.Name(), b.Name()) })
	return jar.Write(w, manifest, slices.CompactFunc(entries, func(a, b jar.Entry) bool { return a.Name() == b.Name() }))
}

// describePackages takes files of one archive.
func describePackages(packages map[string]jar.Section, files []jar.Entry) error {
	m, err := files[0].Archive().Manifest()
	for _, e := range files {
		dir := path.Dir(e.Name())
		if _, done := packages[dir]; done || dir == "." || !IsClass(e.Base()) {
			continue
		}
		packages[dir] = m.Describe(dir)
	}
	return err
}

// everyRelease takes files of one multi-release jar, and returns them as they are stored. Their
// neighbours that only a newer Java sees come along.
func (v *View) everyRelease(files []jar.Entry) (stored []jar.Entry, err error) {
	names, dirs := map[string]bool{}, map[string]bool{}
	for _, e := range files {
		names[e.Name()], dirs[path.Dir(e.Name())] = true, true
	}
	plain, err := files[0].Archive().Plain()
	if err != nil {
		return nil, err
	}
	for e := range plain.Entries() {
		name, version := jar.CutVersion(e.Name())
		if names[name] || version > 0 && dirs[path.Dir(name)] && v.protect.cover(name) && v.Copies(name) == nil {
			stored = append(stored, e)
		}
	}
	return stored, nil
}
