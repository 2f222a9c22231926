package jar

import (
	"bytes"
	"errors"
	"io"
	"os"
	"syscall"
)

// CheckWhole returns an error that wraps ErrCorrupt unless file is one complete jar.
//
// It is stricter than Open. The JVM allows bytes before and after a jar, so it would take a fat
// jar that is cut short for the last jar stored inside it.
func CheckWhole(file *os.File) error {
	_, _, err := indexWhole(file)
	return err
}

// CheckContent is CheckWhole, and also inflates every entry and checks its CRC.
func CheckContent(file *os.File) error {
	a, x, err := indexWhole(file)
	if err != nil {
		return err
	}
	x.finish(a)
	for e := range a.Entries() {
		if err := e.copyTo(io.Discard); err != nil {
			return err
		}
	}
	return nil
}

// CopyWhole is ReadWhole with a copy to w.
func (a *Archive) CopyWhole(w io.Writer) (*io.SectionReader, error) {
	return a.ReadWhole(func(file *os.File) error {
		_, err := io.Copy(w, io.NewSectionReader(file, 0, a.info.Size()))
		return err
	})
}

// ReadWhole lends the jar's own file to read, and returns its bytes for reading again. It fails unless
// they are one complete jar, and still the one that was indexed.
func (a *Archive) ReadWhole(read func(*os.File) error) (*io.SectionReader, error) {
	if err := a.checkEnds(); err != nil {
		return nil, err
	}
	if err := read(a.file); err != nil {
		return nil, err
	}
	now, err := a.file.Stat()
	switch {
	case err != nil:
	case now.Size() != a.info.Size() || !now.ModTime().Equal(a.info.ModTime()):
		err = errors.New("it was written while it was read; try again when the build has ended")
	case now.Sys().(*syscall.Stat_t).Ctim != a.info.Sys().(*syscall.Stat_t).Ctim:
		err = CheckWhole(a.file) // it may only have lost its name, or a tool may have put its time back
	}
	return io.NewSectionReader(a.file, 0, a.info.Size()), err
}

// indexWhole leaves it to the caller to finish the index.
func indexWhole(file *os.File) (*Archive, *indexer, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	a := &Archive{path: file.Name(), info: info, file: file}
	x, l, err := a.readIndex()
	if a.layout = l; err == nil {
		err = a.checkEnds()
	}
	return a, x, err
}

func (a *Archive) checkEnds() error {
	if a.layout.trailing != 0 {
		return corrupt("it does not end where its zip directory ends, so it is cut short or has bytes added")
	}
	const longestLauncher = 1 << 20
	leading := make([]byte, min(a.layout.first, longestLauncher))
	if _, err := a.file.ReadAt(leading, 0); err != nil {
		return err
	}
	if hasLocalHeader(leading) {
		return corrupt("it has entries that its zip directory lacks, so it is cut short or is two jars joined")
	}
	return nil
}

// hasLocalHeader looks at more than the signature, which a native launcher may well contain.
func hasLocalHeader(b []byte) bool {
	const newestZipVersion = 63
	for {
		_, b, _ = bytes.Cut(b, []byte(localSig))
		if len(b) < localLen-len(localSig) {
			return false
		}
		version, method := le.Uint16(b), le.Uint16(b[4:])
		if version <= newestZipVersion && (method == stored || method == deflated) {
			return true
		}
	}
}
