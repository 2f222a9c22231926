package jar

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"unicode/utf8"
)

var errChanged = errors.New("the file has changed since it was indexed; try again")

type scanner struct {
	archive *Archive
	options Options
	index   *indexer
	seen    int
}

func scanClassDir(path string, info fs.FileInfo, options Options) (*Archive, error) {
	a := &Archive{path: path, info: info, loose: map[string]FileState{}}
	StateOfInfo(info).Settle()
	s := scanner{archive: a, options: options, index: newIndexer()}
	if s.scan(path, "", []fs.FileInfo{info}); s.index.err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: s.index.err}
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
	if s.seen += len(children); s.seen > maxLoose {
		s.index.err = errLoose
	}
	for _, child := range children {
		if s.index.err != nil {
			return
		}
		name := prefix + child.Name()
		path, info, err := s.stat(dir, child)
		if errors.Is(err, ErrFenced) || !utf8.ValidString(name) {
			continue
		} else if err != nil {
			s.archive.loose[name] = FileState{} // a link's target may yet come
			continue
		}
		state := StateOfInfo(info)
		switch {
		case info.Mode().IsRegular():
			s.note(name, state)
			s.index.add([]byte(name), record{size: info.Size()})
		case info.IsDir() && !slices.ContainsFunc(ancestors, func(up fs.FileInfo) bool { return os.SameFile(up, info) }):
			s.note(name, state)
			s.index.add([]byte(name+"/"), record{})
			s.scan(path, name+"/", append(ancestors, info))
		}
	}
}

func (s *scanner) note(name string, state FileState) {
	s.archive.loose[name] = state
	state.Settle()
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

// A looseFile is a file of a class directory. It has no CRC, so its state stands in for one.
type looseFile struct {
	file  *os.File
	state FileState
}

func openLoose(e Entry) (io.ReadCloser, error) {
	file, err := os.OpenFile(filepath.Join(e.archive.path, e.Name()), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return looseFile{file, e.archive.loose[e.Name()]}, nil
}

func (f looseFile) Read(p []byte) (int, error) {
	n, readErr := f.file.Read(p)
	now, err := stateOfFile(f.file)
	if err != nil {
		return 0, err
	}
	if now != f.state {
		return 0, errChanged
	}
	return n, readErr
}

func (f looseFile) Close() error { return f.file.Close() }
