package jar

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
	"unicode/utf8"
)

var errChanged = errors.New("the file has changed since it was indexed; mount again to see it")

// maxLoose bounds a class directory. A Class-Path of "." can name a whole home directory.
const maxLoose = 500_000

// ErrTooLarge is wrapped by the error for a class directory that is over the limit.
var ErrTooLarge = fmt.Errorf("it has over %d files, the limit for a class directory", maxLoose)

type scanner struct {
	archive *Archive
	options Options
	index   *indexer
	seen    int
}

func scanClassDir(path string, info fs.FileInfo, options Options) (*Archive, error) {
	a := &Archive{path: path, info: info, modTimes: map[string]time.Time{}}
	s := scanner{archive: a, options: options, index: newIndexer()}
	if s.scan(path, "", []fs.FileInfo{info}); s.seen > maxLoose {
		return nil, &fs.PathError{Op: "open", Path: path, Err: ErrTooLarge}
	}
	s.index.finish(a)
	// The JVM ignores a directory's manifest, but libraries read it.
	for e := range a.Entries() {
		if e.Base() == "MANIFEST.MF" && e.Name() == ManifestName {
			a.manifest = e.record
			m, _ := a.Manifest() // one that can't be read names no bundle
			a.bundle = bundleName(m)
		}
	}
	return a, nil
}

// scan follows links and passes over what it can't read, as the JVM does.
func (s *scanner) scan(dir, prefix string, ancestors []fs.FileInfo) {
	children, _ := os.ReadDir(dir)
	s.seen += len(children)
	for _, child := range children {
		if s.seen > maxLoose {
			return
		}
		name := prefix + child.Name()
		path, info, err := s.stat(dir, child)
		switch {
		case err != nil || !utf8.ValidString(name):
		case info.Mode().IsRegular():
			s.index.add([]byte(name), record{size: info.Size()})
			s.archive.modTimes[name] = info.ModTime()
		case info.IsDir() && !slices.ContainsFunc(ancestors, func(up fs.FileInfo) bool { return os.SameFile(up, info) }):
			s.index.add([]byte(name+"/"), record{})
			s.scan(path, name+"/", append(ancestors, info))
		}
	}
}

func (s *scanner) stat(dir string, child fs.DirEntry) (path string, info fs.FileInfo, err error) {
	if path = filepath.Join(dir, child.Name()); path == s.options.Fence {
		return "", nil, ErrFenced
	}
	if child.Type() == fs.ModeSymlink && s.options.Fence != "" {
		if path, err = s.options.RealPath(path); err != nil {
			return "", nil, err
		}
	}
	info, err = os.Stat(path)
	return path, info, err
}

// A looseFile is a file of a class directory. It has no CRC, so its size and time stand in for one.
type looseFile struct {
	file  *os.File
	entry Entry
}

func openLoose(e Entry) (io.ReadCloser, error) {
	file, err := os.OpenFile(filepath.Join(e.archive.path, e.Name()), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return looseFile{file, e}, nil
}

func (f looseFile) Read(p []byte) (int, error) {
	n, readErr := f.file.Read(p)
	info, err := f.file.Stat()
	if err != nil {
		return 0, err
	}
	if info.Size() != f.entry.Size() || !info.ModTime().Equal(f.entry.ModTime()) {
		return 0, errChanged
	}
	return n, readErr
}

func (f looseFile) Close() error { return f.file.Close() }
