package launch

import (
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jarfs/internal/handout"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// plainPath matches what lasts through Spark's splitting, decoding and globbing of a list.
var plainPath = regexp.MustCompile(`^[A-Za-z0-9._+/@=~-]+$`)

// A shipment is the files that Spark is to send to the job's other JVMs.
type shipment struct {
	run      sparkRun
	names    handout.Names
	classes  map[string]bool // those of the jars so far, or nil if the executors will keep the order
	dir      string          // for copies; each driver of a run has its own
	warnings []string
}

// add returns the path to give Spark for a jar or class directory. It is that of a copy if need be,
// and never of a link, since Spark would take the name of its target.
func (s *shipment) add(path string) (string, error) {
	name := s.names.Take(filepath.Base(path), md5.Sum([]byte(path)))
	a, err := s.open(path, name)
	if err != nil {
		return "", err
	}
	defer a.Close()

	// The list has all that a Class-Path names. The driver would have a jar twice if the list had its copy.
	hidden, linked := s.hiddenIn(a), len(a.ClassPath()) > 0
	s.remember(a)
	if signers, err := a.Signers(); err != nil {
		return "", err
	} else if linked && signers == "" || !linked && len(hidden) > 0 { // a signed manifest can't change
		return s.create(name, func(w io.Writer) error { return a.WritePart(w, func(name string) bool { return !hidden[name] }) })
	}
	cached := s.run.Cache != "" && strings.HasPrefix(path, s.run.Cache+"/") // as a jar from HDFS is
	if name == filepath.Base(a.Path()) && plainPath.MatchString(path) && !cached {
		return path, nil
	}
	return s.create(name, func(w io.Writer) error {
		from, err := os.Open(a.Path())
		if err != nil {
			return err
		}
		defer from.Close()
		_, err = io.Copy(w, from)
		return err
	})
}

// open packs a class directory.
func (s *shipment) open(path, name string) (*jar.Archive, error) {
	a, err := jar.Open(path, jar.Options{Fence: s.run.Mount})
	if err != nil || !a.IsDir() {
		return a, err
	}
	packed, err := s.create(name+".packed", func(w io.Writer) error {
		warnings, err := handout.Pack(a, w)
		s.warnings = append(s.warnings, warnings...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return jar.Open(packed, jar.Options{})
}

// addOwn returns what to give Spark for an item of the user's --jars: the item as it is spelled, unless
// its classes could beat earlier ones.
func (s *shipment) addOwn(item string) (given []string, err error) {
	paths, clash := localFiles(item), false
	s.visit(paths, func(a *jar.Archive) { clash = clash || len(s.hiddenIn(a)) > 0 })
	if !clash {
		return []string{item}, nil
	}
	given = make([]string, len(paths))
	for i := 0; i < len(paths) && err == nil; i++ {
		given[i], err = s.add(paths[i])
	}
	return given, err
}

// visit passes over what is no jar, for Spark to say so. It has no work if the order is kept.
func (s *shipment) visit(paths []string, do func(*jar.Archive)) {
	if s.classes == nil {
		return
	}
	for _, path := range jarsIn(paths) {
		if a, err := jar.Open(path, jar.Options{}); err == nil {
			do(a)
			a.Close()
		}
	}
}

func classesOf(a *jar.Archive) (names []string) {
	for e := range a.Entries() {
		if resolve.IsClass(e.Base()) && e.Base() != "module-info.class" {
			names = append(names, e.Name())
		}
	}
	return names
}

// hiddenIn returns the classes to leave out of the next jar, so that the same ones win in any order.
func (s *shipment) hiddenIn(a *jar.Archive) map[string]bool {
	if s.classes == nil {
		return nil
	}
	return setOf(slices.DeleteFunc(classesOf(a), func(stored string) bool {
		name, _ := jar.CutVersion(stored)
		return !s.classes[name]
	}))
}

func (s *shipment) remember(a *jar.Archive) {
	if s.classes != nil {
		maps.Copy(s.classes, setOf(classesOf(a)))
	}
}

func (s *shipment) create(name string, content func(io.Writer) error) (string, error) {
	if s.dir == "" {
		dir, err := os.MkdirTemp(s.run.dir, "jars-")
		if err == nil {
			s.dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return "", err
		} else if !plainPath.MatchString(s.dir) {
			return "", fmt.Errorf("it needs a copy, and Spark can't find jars under %q; set TMPDIR to a path of only letters, digits and ._+-", s.dir)
		}
	}
	file, err := os.OpenFile(filepath.Join(s.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(content(file), file.Close())
}
