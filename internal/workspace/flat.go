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
	"strconv"
	"strings"

	"jarfs/resolve"
	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

// protectedJar holds what --protect has the parents win, and goes first on the flat class path.
const protectedJar = "jarfs-protected.jar"

// flat is the chain as one class path, for all the views but the tree.
type flat struct {
	paths []string
	// urls name a staged jar by its place in the mount. `-cp 'mnt/*'` has it under that name too, and
	// the JVM would take a second name for a second jar. One with a Class-Path has to stay out of there,
	// or the JVM would resolve it against the other staged jars.
	urls      []jar.URL
	protected []jar.Entry
}

// flatten sets s.flat for s.View. It keeps the protected jar that s has, if that is still right.
func (w *Workspace) flatten(s *Snapshot) error {
	protected, err := s.View.Protected()
	if err == nil && protected != nil && !slices.Equal(protected, s.flat.protected) {
		s.state.Protected, err = w.dir.keepProtected(protected)
	}
	if err != nil {
		return fmt.Errorf("copying the protected classes: %w", err)
	}
	s.flat = flat{protected: protected}
	add := func(path string, url jar.URL) {
		s.flat.paths, s.flat.urls = append(s.flat.paths, path), append(s.flat.urls, url)
	}
	if protected == nil {
		s.state.Protected = jarsync.Digest{}
	} else {
		path := w.dir.copyPath(s.state.Protected, protectedJar)
		add(path, jar.FileURL(path, false))
	}
	for _, p := range s.View.Chain().ClassPath() {
		if path := p.Archive.Path(); p.Staged && len(p.Archive.ClassPath()) == 0 {
			add(path, jar.FileURL(filepath.Join(w.config.Mount, filepath.Base(path)), false))
		} else {
			add(path, p.Archive.URL())
		}
	}
	return nil
}

// keepProtected stores the jar among the copies of the staged ones, so that it too never changes, and
// outlasts its use by a week.
func (d *stateDir) keepProtected(files []jar.Entry) (digest jarsync.Digest, err error) {
	spool, err := d.newSpool(protectedJar)
	if err != nil {
		return digest, err
	}
	defer func() {
		_ = os.Remove(spool.Name()) // unless it was adopted
		err = errors.Join(err, spool.Close())
	}()
	sum, size := md5.New(), counter(0)
	out := bufio.NewWriterSize(io.MultiWriter(spool, sum, &size), 64<<10)
	if err := errors.Join(resolve.WriteProtected(out, files), out.Flush()); err != nil {
		return digest, err
	}
	digest = jarsync.Digest(sum.Sum(nil))
	path := d.copyPath(digest, protectedJar)
	if intact, err := d.reserve(path, io.NewSectionReader(spool, 0, int64(size))); intact || err != nil {
		return digest, err
	}
	return digest, d.adopt(spool, path)
}

// A Link is an entry of .jarfs/jars.
type Link struct{ Name, Target string }

// Links returns the links in lookup order.
func (s *Snapshot) Links() []Link {
	links := make([]Link, len(s.flat.paths))
	for i := range links {
		links[i] = s.flat.link(i)
	}
	return links
}

// FindLink returns the link of that name.
func (s *Snapshot) FindLink(name string) (Link, bool) {
	number, _, _ := strings.Cut(name, "-")
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(s.flat.paths) {
		return Link{}, false
	}
	link := s.flat.link(n - 1)
	return link, link.Name == name
}

func (f flat) link(i int) Link {
	name := filepath.Base(f.paths[i])
	if !strings.HasSuffix(name, ".jar") {
		name += ".jar" // the JVM's wildcard takes a zip or a class directory only under such a name
	}
	digits := max(4, len(strconv.Itoa(len(f.paths))))
	return Link{fmt.Sprintf("%0*d-%s", digits, i+1, name), f.paths[i]}
}
