package integration

import (
	"archive/zip"
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A model says what a mount and its library must hold. It shares no code with them.
type model struct {
	childFirst    bool
	parent, child []placed
	names         []string // all that were ever staged, in that order
	staged        map[string]*edition
	scratch       map[string]*edition
	library       map[string]*edition
	handedOut     map[string]*edition // by the path of each copy that the class path has named
}

// An edition is the content of a file that is copied in. One without files is no jar.
type edition struct {
	bytes []byte
	files map[string]string
}

type placed struct {
	path string
	*edition
}

// mergedName is a file that the tree joins from every jar.
const mergedName = "META-INF/services/S"

// newEdition stamps each entry with a time, as build tools do. So two builds differ from their first header on.
func newEdition(files map[string]string, method uint16, built time.Time) *edition {
	var jar bytes.Buffer
	out := zip.NewWriter(&jar)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, _ := out.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: built}) // a Buffer never fails
		_, _ = io.WriteString(entry, files[name])
	}
	_ = out.Close()
	return &edition{jar.Bytes(), files}
}

func (e *edition) md5() string { return fmt.Sprintf("%x", md5.Sum(e.bytes)) }

func isJarName(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".jar") }

func (m *model) find(name string) *edition {
	if isJarName(name) {
		return m.staged[name]
	}
	return m.scratch[name]
}

// put reports whether the mount takes e under that name.
func (m *model) put(name string, e *edition) bool {
	switch {
	case !isJarName(name):
		m.scratch[name] = e
	case e.files == nil:
		return false
	default:
		m.staged[name], m.library[name] = e, e
		if !slices.Contains(m.names, name) {
			m.names = append(m.names, name)
		}
	}
	return true
}

func (m *model) remove(name string) {
	delete(m.staged, name)
	delete(m.scratch, name)
}

func (m *model) stagedNames() []string {
	return slices.DeleteFunc(slices.Clone(m.names), func(name string) bool { return m.staged[name] == nil })
}

// order returns the jars in lookup order. The copies of the staged ones are under state.
func (m *model) order(state string) []placed {
	child := slices.Clone(m.child)
	for _, name := range m.stagedNames() {
		jar := placed{filepath.Join(state, "jars", m.staged[name].md5(), name), m.staged[name]}
		m.handedOut[jar.path] = jar.edition
		if i := slices.IndexFunc(m.child, func(p placed) bool { return filepath.Base(p.path) == name }); i >= 0 {
			child[i] = jar
		} else {
			child = append(child, jar)
		}
	}
	if m.childFirst {
		return slices.Concat(child, m.parent)
	}
	return slices.Concat(m.parent, child)
}

// files returns each file of the mount that the model knows, but for the links, with its content.
func (m *model) files(order []placed) map[string]string {
	files, sources := map[string]string{}, map[string]string{}
	var classPath, index []string
	for _, jar := range order {
		classPath = append(classPath, jar.path)
		for name, content := range jar.files {
			if sources[name] == "" || name == mergedName {
				files[name] += content
				sources[name] += "\t" + jar.path
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		index = append(index, name+sources[name]+"\n")
	}
	files[".jarfs/classpath"], files[".jarfs/index"] = strings.Join(classPath, ":")+"\n", strings.Join(index, "")
	for _, copied := range []map[string]*edition{m.staged, m.scratch} {
		for name, e := range copied {
			files[name] = string(e.bytes)
		}
	}
	return files
}

// compareMount also looks up each of the names that may be there, since a listing does not show a stale look-up.
func (m *model) compareMount(mount, state string, possible []string) error {
	order := m.order(state)
	want := m.files(order)
	got, err := readTree(mount)
	for _, name := range slices.Concat(possible, []string{".jarfs/classpath", ".jarfs/index"}) {
		if content, readErr := os.ReadFile(filepath.Join(mount, name)); errors.Is(readErr, fs.ErrNotExist) {
			continue
		} else if _, listed := got[name]; readErr != nil || !listed && !strings.HasPrefix(name, ".jarfs/") {
			err = errors.Join(err, fmt.Errorf("%s is not listed, and is not missing", name), readErr)
		} else {
			got[name] = string(content)
		}
	}
	for i, jar := range order {
		name := fmt.Sprintf(".jarfs/jars/%04d-%s", i+1, strings.TrimSuffix(filepath.Base(jar.path), ".jar")+".jar")
		want[name] = jar.path
		got[name], _ = os.Readlink(filepath.Join(mount, name))
	}
	// `-cp 'mnt/*'` goes by the order of the listing.
	root, openErr := os.Open(mount)
	if openErr != nil {
		return openErr
	}
	defer root.Close()
	listed, listErr := root.Readdirnames(0)
	got["the jars of the root"] = fmt.Sprint(slices.DeleteFunc(listed, func(name string) bool { return !isJarName(name) }))
	want["the jars of the root"] = fmt.Sprint(append([]string{".jarfs.jar"}, m.stagedNames()...))
	return errors.Join(err, listErr, differences(got, want))
}

func (m *model) compareLibrary(dir string) error {
	want := map[string]string{}
	for name, e := range m.library {
		want[name], want[name+".md5"] = string(e.bytes), e.md5()
	}
	got, err := readTree(dir)
	return errors.Join(err, differences(got, want))
}

func (m *model) compareHandedOut() (err error) {
	for path, e := range m.handedOut {
		if content, readErr := os.ReadFile(path); !bytes.Equal(content, e.bytes) {
			err = errors.Join(err, fmt.Errorf("%s has changed", path), readErr)
		}
	}
	return err
}

// readTree returns the files under dir but for jarfs's own, and fails on a directory that has nothing in it.
func readTree(dir string) (map[string]string, error) {
	files, empty := map[string]string{}, map[string]bool{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		delete(empty, filepath.Dir(name))
		switch {
		case err != nil || name == "." || name == ".jarfs.jar":
		case name == ".jarfs":
			err = fs.SkipDir
		case entry.IsDir():
			empty[name] = true
		default:
			var content []byte
			content, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(content)
		}
		return err
	})
	if len(empty) > 0 {
		err = errors.Join(err, fmt.Errorf("empty directories: %v", empty))
	}
	return files, err
}

func differences(got, want map[string]string) (err error) {
	describe := func(files map[string]string, name string) string {
		if content, ok := files[name]; !ok {
			return "nothing"
		} else if len(content) > 2000 || strings.HasPrefix(content, "PK") {
			return fmt.Sprintf("%d bytes with the MD5 %x", len(content), md5.Sum([]byte(content)))
		}
		return fmt.Sprintf("%q", files[name])
	}
	names := maps.Clone(got)
	maps.Copy(names, want)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		have, there := got[name]
		if content, wanted := want[name]; have != content || there != wanted {
			err = errors.Join(err, fmt.Errorf("%s: got %s, want %s", name, describe(got, name), describe(want, name)))
		}
	}
	return err
}
