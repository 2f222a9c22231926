package jar

import (
	"errors"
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

func scanClassDir(path string, info fs.FileInfo) *Archive {
	a := &Archive{path: path, info: info, modTimes: map[string]time.Time{}}
	x := newIndexer(0)
	a.scan(x, "", []fs.FileInfo{info})
	x.finish(a)
	return a
}

// scan follows links and passes over what it can't read, as the JVM does.
func (a *Archive) scan(x *indexer, prefix string, ancestors []fs.FileInfo) {
	children, _ := os.ReadDir(filepath.Join(a.path, prefix))
	for _, child := range children {
		name := prefix + child.Name()
		info, err := os.Stat(filepath.Join(a.path, name))
		switch {
		case err != nil || !utf8.ValidString(name):
		case info.Mode().IsRegular():
			x.add([]byte(name), record{size: info.Size()})
			a.modTimes[name] = info.ModTime()
		case info.IsDir() && !slices.ContainsFunc(ancestors, func(up fs.FileInfo) bool { return os.SameFile(up, info) }):
			x.add([]byte(name+"/"), record{})
			a.scan(x, name+"/", append(ancestors, info))
		}
	}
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
