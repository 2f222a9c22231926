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

// CheckWritten returns an error that wraps ErrCorrupt if the jar looks as one does while it is being
// written, though it has a zip directory: that of a jar stored inside it, that of the jar which it
// overwrites, or its own ahead of the data. It inflates nothing.
func (a *Archive) CheckWritten() error {
	if err := a.checkLeading(a.layout.base()); err != nil {
		return err
	}
	for e := range a.Entries() {
		if _, err := e.openRaw(); err != nil {
			return err
		}
	}
	return nil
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
	now, err := stateOfFile(a.file)
	switch was := a.State(); {
	case err != nil:
	case !now.Alike(was):
		err = errors.New("it was written while it was read; try again when the build has ended")
	case now != was:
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
	return a.checkLeading(a.layout.first)
}

// checkLeading allows a launch script in the first n bytes, and no entry.
func (a *Archive) checkLeading(n int64) error {
	const longestLauncher = 1 << 20
	leading := make([]byte, min(n, longestLauncher))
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
