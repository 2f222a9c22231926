package jar

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// CheckWhole returns an error that wraps ErrCorrupt unless file is one complete jar.
//
// It is stricter than Open. The JVM allows bytes before and after a jar, so it would take a fat
// jar that is cut short for the last jar stored inside it.
func CheckWhole(file *os.File) error {
	_, err := indexWhole(file)
	return err
}

// CheckContent is CheckWhole, and also inflates every entry and checks its CRC.
func CheckContent(file *os.File) error {
	a, err := indexWhole(file)
	if err != nil {
		return err
	}
	for e := range a.Entries() {
		if err := e.copyTo(io.Discard); err != nil {
			return err
		}
	}
	return nil
}

// CopyWhole copies the jar's own bytes to w, and returns them for reading again. It fails unless they
// are one complete jar, and still the one that was indexed.
func (a *Archive) CopyWhole(w io.Writer) (*io.SectionReader, error) {
	if err := CheckWhole(a.file); err != nil {
		return nil, err
	}
	if _, err := io.Copy(w, io.NewSectionReader(a.file, 0, a.info.Size())); err != nil {
		return nil, err
	}
	now, err := a.file.Stat()
	if err == nil && (now.Size() != a.info.Size() || !now.ModTime().Equal(a.info.ModTime())) {
		err = errors.New("it was written while it was read; try again when the build has ended")
	}
	return io.NewSectionReader(a.file, 0, a.info.Size()), err
}

func indexWhole(file *os.File) (*Archive, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	a := &Archive{path: file.Name(), info: info, file: file}
	x, l, err := a.readIndex()
	if err != nil {
		return nil, err
	}
	if l.trailing != 0 {
		return nil, corrupt("it does not end where its zip directory ends, so it is cut short or has bytes added")
	}
	const longestLauncher = 1 << 20
	leading := make([]byte, min(l.first, longestLauncher))
	if _, err := file.ReadAt(leading, 0); err != nil {
		return nil, err
	}
	if hasLocalHeader(leading) {
		return nil, corrupt("it has entries that its zip directory lacks, so it is cut short or is two jars joined")
	}
	x.finish(a)
	return a, nil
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
