package workspace

import (
	"bufio"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jarfs/resolve"
	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

// flat is the chain as one class path, for all the views but the tree.
type flat struct {
	paths  []string
	urls   []jar.URL       // for .jarfs.jar
	places []resolve.Place // what the last of those stand for

	protected     []jar.Entry
	protectedCopy copyID
	detached      map[*jar.Archive]copyID
}

func (f *flat) add(path string, url jar.URL) {
	f.paths, f.urls = append(f.paths, path), append(f.urls, url)
}

// flatten sets s.flat for s.View. It keeps the generated jars that s has, if they are still right.
func (w *Workspace) flatten(s *Snapshot) error {
	protected, err := s.View.Protected()
	if err != nil {
		return fmt.Errorf("finding the protected classes: %w", err)
	}
	old := s.flat
	s.flat, s.state.Generated = flat{protected: protected, detached: map[*jar.Archive]copyID{}}, nil

	if protected != nil {
		id := old.protectedCopy
		if !slices.Equal(protected, old.protected) {
			id, err = w.dir.keepGenerated(resolve.ProtectedJar, func(out io.Writer) error { return s.View.WriteProtected(out, protected) })
			if err != nil {
				return err
			}
		}
		s.flat.protectedCopy = id
		w.addGenerated(s, id)
	}
	s.flat.places = s.View.Chain().ClassPath()
	if len(s.flat.places) == 0 { // the JVM would take an empty class path for the working directory
		id, err := w.dir.keepGenerated("jarfs-empty.jar", func(out io.Writer) error { return jar.Write(out, jar.Manifest{}, nil) })
		if err != nil {
			return err
		}
		w.addGenerated(s, id)
	}
	s.flat.paths, s.flat.urls = slices.Grow(s.flat.paths, len(s.flat.places)), slices.Grow(s.flat.urls, len(s.flat.places))
	oldURLs := old.urls[len(old.urls)-len(old.places):]
	for i, p := range s.flat.places {
		switch a := p.Archive; {
		case i < len(old.places) && old.places[i] == p && !p.Detached && len(a.ClassPath()) == 0:
			s.flat.add(a.Path(), oldURLs[i])
		case p.Detached:
			id, ok := old.detached[a]
			if !ok {
				id, err = w.dir.keepGenerated(filepath.Base(a.Path()), func(out io.Writer) error { return resolve.WriteDetached(out, a) })
				if err != nil {
					return err
				}
			}
			s.flat.detached[a] = id
			w.addGenerated(s, id)
		case p.Staged:
			s.flat.add(a.Path(), w.stagedURL(s, a))
		default:
			s.flat.add(a.Path(), a.URL())
		}
	}
	return nil
}

func (w *Workspace) addGenerated(s *Snapshot, id copyID) {
	path := w.dir.copyPath(id.MD5, id.Name)
	s.flat.add(path, jar.FileURL(path, false))
	s.state.Generated = append(s.state.Generated, id)
}

// stagedURL names a staged jar by its place in the mount. `-cp 'mnt/*'` has it under that name too,
// and the JVM would take a second name for a second jar. But the order matters more, so it names
// the copy if the jar's Class-Path could lead somewhere from the mount.
func (w *Workspace) stagedURL(s *Snapshot, a *jar.Archive) jar.URL {
	inMount := jar.FileURL(filepath.Join(w.config.Mount, filepath.Base(a.Path())), false)
	for _, ref := range a.ClassPath() {
		target, _ := inMount.Resolve(ref)
		if fromCopy, _ := a.URL().Resolve(ref); target == fromCopy {
			continue
		}
		name, inside := strings.CutPrefix(filepath.Clean(target.Path()), w.config.Mount+"/")
		_, inTree := s.View.Lookup(name)
		if _, staged := s.FindStaged(name); !inside || inTree || staged {
			return a.URL()
		}
	}
	return inMount
}

// keepGenerated stores a jar among the copies of the staged ones, so that it too never changes, and
// outlasts its use by a week.
func (d *stateDir) keepGenerated(name string, write func(io.Writer) error) (id copyID, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("making %q for .jarfs/classpath: %w", name, err)
		}
	}()
	spool, err := d.newSpool(name)
	if err != nil {
		return id, err
	}
	defer func() {
		_ = os.Remove(spool.Name()) // unless it was adopted
		err = errors.Join(err, spool.Close())
	}()
	sum := md5.New()
	out := bufio.NewWriterSize(io.MultiWriter(spool, sum), 64<<10)
	if err := errors.Join(write(out), out.Flush()); err != nil {
		return id, err
	}
	id = copyID{jarsync.Digest(sum.Sum(nil)), name}
	path := d.copyPath(id.MD5, name)
	if intact, err := d.reserve(path, spool); intact || err != nil {
		return id, err
	}
	return id, d.adopt(spool, path)
}
