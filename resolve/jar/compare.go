package jar

import (
	"bytes"
	"errors"
	"io"
)

// Differs reports whether the records of e and f prove that their bytes differ. It reads nothing, and
// known is false if one is in a class directory, which has no CRCs.
func (e Entry) Differs(f Entry) (differs, known bool) {
	if e.Size() != f.Size() {
		return true, true
	}
	known = !e.archive.IsDir() && !f.archive.IsDir()
	return known && e.record.crc != f.record.crc, known
}

// Equal reports whether e and f have the same bytes. It does not trust equal CRCs.
func (e Entry) Equal(f Entry) (bool, error) {
	differs, known := e.Differs(f)
	if differs {
		return false, nil
	}
	// Most copies were deflated alike, and so need not be inflated.
	if known && e.record.deflated == f.record.deflated && e.record.packed == f.record.packed {
		if equal, _ := equalStreams(e, f, e.record.packed, Entry.openRaw); equal {
			return true, nil
		}
	}
	return equalStreams(e, f, e.Size(), Entry.Open)
}

func equalStreams(e, f Entry, size int64, open func(Entry) (io.ReadCloser, error)) (equal bool, err error) {
	one, err := open(e)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, one.Close()) }()
	other, err := open(f)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, other.Close()) }()

	step := min(size, 64<<10)
	buffer := make([]byte, 2*step)
	for ; size > 0; size -= step {
		a, b := buffer[:min(size, step)], buffer[step:][:min(size, step)]
		_, errA := io.ReadFull(one, a)
		_, errB := io.ReadFull(other, b)
		if err := errors.Join(errA, errB); err != nil || !bytes.Equal(a, b) {
			return false, err
		}
	}
	return true, nil
}
