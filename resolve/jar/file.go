package jar

import (
	"errors"
	"hash/crc32"
	"io"
	"os"
	"sync"
)

// A File is the bytes of a jar on disk. A read fails once the jar is written in place, and goes on
// if it only loses its name or gets another mode. It is safe for concurrent use.
type File struct {
	file      *os.File
	directory int64  // where the zip directory starts
	sum       uint32 // of all from there on, which has the CRC of each entry

	mu    sync.Mutex
	state FileState
}

// NewFile takes over file, unless it fails, as it does if that is no jar, has another state, or was
// opened through a link.
func NewFile(file *os.File, state FileState) (*File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	} else if StateOfInfo(info) != state {
		return nil, errChanged
	}
	l, err := (&Archive{info: info, file: file}).findEnd()
	if err != nil {
		return nil, err
	}
	f := &File{file: file, directory: max(l.start, 0), state: state}
	f.sum, err = f.directorySum()
	return f, errors.Join(err, f.check(), checkDirect(file))
}

func (f *File) directorySum() (uint32, error) {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, io.NewSectionReader(f.file, f.directory, f.state.size-f.directory))
	return sum.Sum32(), err
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if err := f.check(); err != nil {
		return 0, &os.PathError{Op: "read", Path: f.file.Name(), Err: err}
	}
	return n, err
}

// check looks at the bytes if only the ctime has moved, since a copy tool may put the other time back.
func (f *File) check() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	now, err := stateOfFile(f.file)
	if err != nil || now == f.state {
		return err
	} else if !now.Alike(f.state) {
		return errChanged
	}
	if sum, err := f.directorySum(); err != nil || sum != f.sum {
		return errors.Join(err, errChanged)
	}
	f.state = now
	return nil
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }
