// Package jar reads jars and class directories as the JVM does.
//
// It has a zip reader of its own because archive/zip accepts jars that the JVM skips, rejects
// some that it reads, and spends several times the memory on each entry.
package jar

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
)

// ErrCorrupt is wrapped by every error that blames the content of a jar.
var ErrCorrupt = errors.New("not a whole jar")

func corrupt(cause string) error { return fmt.Errorf("%w: %s", ErrCorrupt, cause) }

// An Archive is the index of one class-path entry: a jar or a class directory.
// It never changes, and is safe for concurrent use.
type Archive struct {
	path  string
	info  fs.FileInfo
	file  *os.File             // nil for a class directory
	loose map[string]FileState // of all that is in a class directory, by name

	url      atomic.Pointer[URL] // nil until it is asked for
	outdated atomic.Bool
	layout   layout
	dirs     []span
	allDirs  int      // with those that only hold others
	records  []record // grouped by directory, and in name order within one
	names    string   // the base names of all records, end to end
	unnamed  string   // the first file that was left out for its name

	loading
}

// A span is a directory and its run of records.
type span struct {
	path       string
	start, end uint32
}

// A record holds no pointers, so the garbage collector never scans the bulk of an index.
type record struct {
	offset, packed, size int64
	crc, dir, name       uint32
	nameLen              uint16
	deflated             bool
	version              uint8 // N, if the bytes are those under META-INF/versions/N
}

// MaxRelease is the highest value of Options.Release.
const MaxRelease = math.MaxUint8

// Options say how to open an Archive.
type Options struct {
	// Release is the version of Java. A multi-release jar shows, under each plain name, the entry that
	// this Java would load. Up to BaseRelease, that is the plain one.
	Release int
	// Fence is the real path of a directory that must not be touched, such as the caller's own mount.
	Fence string
	// Direct makes Open fail if it goes through a link, as it would if one has taken the place of a real path.
	Direct bool
}

// Open indexes the jar or class directory at path. A jar stays open, so its entries can be read
// after it is replaced, until Close is called or the Archive is garbage.
func Open(path string, options Options) (*Archive, error) {
	// O_NONBLOCK: a FIFO on the class path must not hang us.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && options.Direct {
		err = checkDirect(file)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if info.IsDir() {
		a, err := scanClassDir(path, info, options)
		return a, errors.Join(err, file.Close())
	}
	a := &Archive{path: path, info: info, file: file}
	x, l, err := a.readIndex()
	if a.layout = l; err == nil {
		err = a.load(x, min(options.Release, MaxRelease))
	}
	if err != nil {
		return nil, errors.Join(&fs.PathError{Op: "open", Path: path, Err: err}, file.Close())
	}
	x.finish(a)
	return a, nil
}

// Close releases the jar. Its entries can no longer be read.
func (a *Archive) Close() error {
	if a.IsDir() {
		return nil
	}
	return a.file.Close()
}

// Path returns the path that was given to Open.
func (a *Archive) Path() string { return a.path }

// IsDir reports whether a is a class directory.
func (a *Archive) IsDir() bool { return a.file == nil }

// Dirs yields the directories that hold files or have an entry of their own.
func (a *Archive) Dirs() iter.Seq[Dir] {
	return func(yield func(Dir) bool) {
		for i := range a.dirs {
			if !yield(Dir{a, &a.dirs[i]}) {
				return
			}
		}
	}
}

// Unnamed returns the name of a file that was left out because no directory could hold it, or "".
func (a *Archive) Unnamed() string { return a.unnamed }

// Find returns the file of that name. It tries the top first, and then each directory in turn, so it
// is not for many names.
func (a *Archive) Find(name string) (Entry, bool) {
	for dir := range a.Dirs() {
		if dir.Path() == path.Dir(name) {
			return dir.Find(path.Base(name))
		}
	}
	return Entry{}, false
}

// Entries yields every file.
func (a *Archive) Entries() iter.Seq[Entry] { return a.entries(a.records) }

func (a *Archive) entries(records []record) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for i := range records {
			if !yield(Entry{a, &records[i]}) {
				return
			}
		}
	}
}

func (a *Archive) base(r *record) string { return a.names[r.name : r.name+uint32(r.nameLen)] }

// A Dir is the files that one Archive has directly in one directory.
type Dir struct {
	archive *Archive
	span    *span
}

// Archive returns the archive that d is part of.
func (d Dir) Archive() *Archive { return d.archive }

// Path returns the directory's name in the form of io/fs: "a/b", or "." for the root.
func (d Dir) Path() string { return d.span.path }

// Len returns the number of files.
func (d Dir) Len() int { return int(d.span.end - d.span.start) }

// Entries yields the files in name order.
func (d Dir) Entries() iter.Seq[Entry] { return d.archive.entries(d.records()) }

// Find returns the file with that base name.
func (d Dir) Find(base string) (Entry, bool) {
	records := d.records()
	i, ok := slices.BinarySearchFunc(records, base, func(r record, base string) int {
		return strings.Compare(d.archive.base(&r), base)
	})
	if !ok {
		return Entry{}, false
	}
	return Entry{d.archive, &records[i]}, true
}

func (d Dir) records() []record { return d.archive.records[d.span.start:d.span.end] }
