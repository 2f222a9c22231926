package jar

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"unicode/utf8"
)

const (
	localSig   = "PK\x03\x04"
	centralSig = "PK\x01\x02"
	endSig     = "PK\x05\x06"
	end64Sig   = "PK\x06\x06"
	locatorSig = "PK\x06\x07"

	localLen   = 30
	centralLen = 46
	endLen     = 22
	end64Len   = 56
	locatorLen = 20

	longestHeader = centralLen + 3*math.MaxUint16

	stored   = 0
	deflated = 8
	zip64Tag = 1
)

var le = binary.LittleEndian

// A layout says where the parts of a zip file are.
type layout struct {
	start, size int64 // of the central directory
	offset      int64 // where the end record says that it starts; less than start after a launch script
	count       int64 // only a hint: the JVM ignores it
	trailing    int64 // bytes after the end record
	first       int64 // where the first entry starts
}

// base is what to add to the offsets that the file records.
func (l layout) base() int64 { return l.start - l.offset }

// readIndex accepts a jar by the rules of java.util.zip.ZipFile. The caller finishes the index.
func (a *Archive) readIndex() (*indexer, layout, error) {
	if !a.info.Mode().IsRegular() {
		return nil, layout{}, corrupt("it is neither a file nor a directory")
	}
	l, err := a.findEnd()
	if err != nil {
		return nil, l, err
	}
	if l.size < 0 || l.size > math.MaxInt32 || l.offset < 0 || l.start < l.offset {
		return nil, l, corrupt("its end record points outside the file")
	}
	l.first = l.start
	expected := max(0, min(l.count, l.size/centralLen))
	if expected > maxEntries {
		return nil, l, errEntries
	} else if l.size > maxZipDirectory {
		return nil, l, errZipDirectory
	}

	x := newIndexer()
	x.expect(int(expected))
	x.headers.Reset(io.NewSectionReader(a.file, l.start, l.size))
	count, room := 0, maxOverlap*a.info.Size()
	for left := l.size; left > 0; {
		header, err := nextHeader(x.headers)
		if err != nil {
			return nil, l, err
		}
		name, r, err := parseHeader(header)
		if err != nil {
			return nil, l, err
		}
		r.offset += l.base()
		l.first = min(l.first, r.offset)
		x.add(name, r)
		a.notice(name, r)
		left -= int64(len(header))
		switch count, room = count+1, room-min(r.packed, a.info.Size()); {
		case x.err != nil:
			return nil, l, x.err
		case count > maxEntries:
			return nil, l, errEntries
		case room < 0:
			return nil, l, errOverlap
		}
	}
	return x, l, nil
}

func (a *Archive) findEnd() (layout, error) {
	size := a.info.Size()
	// Nearly every jar ends within the short window.
	for _, window := range []int64{1024, endLen + math.MaxUint16} {
		tail := make([]byte, min(size, window))
		tailStart := size - int64(len(tail))
		if _, err := a.file.ReadAt(tail, tailStart); err != nil {
			return layout{}, err
		}
		for i := len(tail) - endLen; i >= 0; i-- {
			if !bytes.HasPrefix(tail[i:], []byte(endSig)) {
				continue
			}
			end, at := tail[i:], tailStart+int64(i)
			l := layout{
				count:    int64(le.Uint16(end[10:])),
				size:     int64(le.Uint32(end[12:])),
				offset:   int64(le.Uint32(end[16:])),
				trailing: int64(len(end)) - endLen - int64(le.Uint16(end[20:])),
			}
			l.start = at - l.size
			if l.trailing == 0 || a.peek(l.start, centralSig, 4) != nil && a.peek(l.base(), localSig, 4) != nil {
				return a.widen(l, at), nil
			}
		}
	}
	return layout{}, corrupt("it has no zip directory, so it is cut short or is not a jar")
}

// widen returns the layout of the zip64 end record, if there is one that agrees with l.
func (a *Archive) widen(l layout, endAt int64) layout {
	locator := a.peek(endAt-locatorLen, locatorSig, locatorLen)
	if locator == nil {
		return l
	}
	at := int64(le.Uint64(locator[8:]))
	end := a.peek(at, end64Sig, end64Len)
	if end == nil {
		return l
	}
	wide := l
	wide.count, wide.size, wide.offset = int64(le.Uint64(end[32:])), int64(le.Uint64(end[40:])), int64(le.Uint64(end[48:]))
	wide.start = at - wide.size
	if wide.count != l.count && l.count != math.MaxUint16 ||
		wide.size != l.size && l.size != math.MaxUint32 ||
		wide.offset != l.offset && l.offset != math.MaxUint32 {
		return l
	}
	return wide
}

// peek returns the n bytes at offset if they start with sig, or else nil.
func (a *Archive) peek(offset int64, sig string, n int) []byte {
	b := make([]byte, n)
	if _, err := a.file.ReadAt(b, offset); err != nil || !bytes.HasPrefix(b, []byte(sig)) {
		return nil
	}
	return b
}

// nextHeader returns one record of the central directory, valid until the next call.
func nextHeader(in *bufio.Reader) ([]byte, error) {
	h, err := in.Peek(centralLen)
	if err == nil {
		h, err = in.Peek(centralLen + int(le.Uint16(h[28:])) + int(le.Uint16(h[30:])) + int(le.Uint16(h[32:])))
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return nil, err
	}
	if err != nil || !bytes.HasPrefix(h, []byte(centralSig)) {
		return nil, corrupt("its zip directory is damaged")
	}
	_, err = in.Discard(len(h))
	return h, err
}

func parseHeader(h []byte) (name []byte, r record, err error) {
	name = h[centralLen:][:le.Uint16(h[28:])]
	extra := h[centralLen+len(name):][:le.Uint16(h[30:])]
	method := le.Uint16(h[10:])
	r = record{
		deflated: method == deflated,
		crc:      le.Uint32(h[16:]),
		packed:   int64(le.Uint32(h[20:])),
		size:     int64(le.Uint32(h[24:])),
		offset:   int64(le.Uint32(h[42:])),
	}
	switch {
	case le.Uint16(h[8:])&1 != 0:
		err = corrupt("an entry is encrypted")
	case method != stored && method != deflated:
		err = corrupt("an entry is compressed by a method that the JVM lacks")
	case !utf8.Valid(name):
		err = corrupt("an entry's name is not UTF-8")
	case !r.applyExtra(extra):
		err = corrupt("an entry's extra field is damaged")
	}
	return name, r, err
}

// applyExtra takes the 64-bit sizes and offset from a header's extra fields.
func (r *record) applyExtra(extra []byte) (ok bool) {
	for len(extra) >= 4 {
		tag, n := le.Uint16(extra), int(le.Uint16(extra[2:]))
		if 4+n > len(extra) {
			return false
		}
		field := extra[4 : 4+n]
		extra = extra[4+n:]
		if tag != zip64Tag {
			continue
		}
		if !slices.Contains([]int{0, 8, 16, 24, 28}, n) {
			return false
		}
		for _, value := range []*int64{&r.size, &r.packed, &r.offset} {
			if *value != math.MaxUint32 {
				continue
			}
			if len(field) < 8 || le.Uint64(field) > math.MaxInt64/2 {
				return false
			}
			*value, field = int64(le.Uint64(field)), field[8:]
		}
	}
	return true
}
