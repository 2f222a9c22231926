package jar

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
	"time"

	"github.com/klauspost/compress/flate"
)

// An Entry is a file in an Archive. Entries are comparable.
type Entry struct {
	archive *Archive
	record  *record
}

// Archive returns the archive that holds e.
func (e Entry) Archive() *Archive { return e.archive }

// Name returns the entry's whole name, such as "a/b/C.class".
func (e Entry) Name() string {
	if e.record.dir == 0 {
		return e.Base()
	}
	return e.archive.dirs[e.record.dir].path + "/" + e.Base()
}

// Base returns the last element of the name.
func (e Entry) Base() string { return e.archive.base(e.record) }

// Size returns the length of the content.
func (e Entry) Size() int64 { return e.record.size }

// Version returns N if the content is that under META-INF/versions/N, and otherwise 0.
func (e Entry) Version() int { return int(e.record.version) }

// ModTime returns the time of the jar, or of the file in a class directory.
// The times inside a jar say little: reproducible builds set them all to one constant.
func (e Entry) ModTime() time.Time {
	if e.archive.IsDir() {
		return time.Unix(0, e.archive.loose[e.Name()].modified)
	}
	return e.archive.info.ModTime()
}

// ID identifies this version of this entry, and is the same in every process.
func (e Entry) ID() uint64 {
	key := make([]byte, 0, 512)
	for _, s := range []string{e.archive.path, e.archive.dirs[e.record.dir].path, e.Base()} {
		key = append(append(key, s...), 0)
	}
	key = le.AppendUint64(key, uint64(e.ModTime().UnixNano()))
	key = le.AppendUint64(key, uint64(e.record.size))
	if e.archive.IsDir() { // which has no CRCs
		state := e.archive.loose[e.Name()]
		key = le.AppendUint64(le.AppendUint64(key, state.inode), uint64(state.changed))
	}
	sum := sha256.Sum256(le.AppendUint32(key, e.record.crc))
	return le.Uint64(sum[:])
}

// Open streams the content. It is known to be right only once the last byte has been read: that
// read returns an error, and no bytes, unless the size and the CRC are those of the index.
func (e Entry) Open() (io.ReadCloser, error) {
	in, err := e.openUnchecked()
	if err != nil {
		return nil, e.wrap(err)
	}
	return &checked{ReadCloser: in, entry: e, left: e.Size()}, nil
}

// ReadInto puts the checked content at the start of p, which must have room for it.
func (e Entry) ReadInto(p []byte) error {
	in, err := e.Open()
	if err != nil {
		return err
	}
	_, err = io.ReadFull(in, p[:e.Size()])
	return errors.Join(err, in.Close())
}

// ReadAll returns the checked content, of at most MaxInMemory bytes.
func (e Entry) ReadAll() ([]byte, error) {
	if e.Size() > MaxInMemory {
		return nil, e.wrap(errInMemory)
	}
	const trusted = 64 << 10 // a larger size must be borne out by the data
	content := bytes.NewBuffer(make([]byte, 0, min(e.Size(), trusted)+bytes.MinRead))
	if err := e.copyTo(content); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

func (e Entry) copyTo(w io.Writer) error {
	in, err := e.Open()
	if err != nil {
		return err
	}
	_, err = io.Copy(w, in)
	return errors.Join(err, in.Close())
}

func (e Entry) wrap(err error) error {
	return fmt.Errorf("%q in %s: %w", e.Name(), e.archive.path, err)
}

// checked holds an entry's bytes to its record.
type checked struct {
	io.ReadCloser
	entry Entry
	left  int64
	crc   uint32
	err   error
}

func (c *checked) Read(p []byte) (int, error) {
	if c.err != nil {
		return 0, c.err
	}
	n, err := c.ReadCloser.Read(p[:min(int64(len(p)), c.left)])
	c.left -= int64(n)
	c.crc = crc32.Update(c.crc, crc32.IEEETable, p[:n])
	if c.left == 0 && (err == nil || errors.Is(err, io.EOF)) {
		if err = c.finish(); err == nil {
			c.err = io.EOF
			return n, nil
		}
	}
	if err == nil {
		return n, nil
	}
	if isDamage(err) {
		err = corrupt("the entry's data is damaged or cut short")
	}
	c.err = c.entry.wrap(err)
	return 0, c.err
}

func isDamage(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(flate.CorruptInputError))
}

func (c *checked) finish() error {
	var more [1]byte
	switch _, err := io.ReadFull(c.ReadCloser, more[:]); {
	case err == nil:
		return corrupt("the entry is longer than its record says")
	case !errors.Is(err, io.EOF):
		return err
	case !c.entry.archive.IsDir() && c.crc != c.entry.record.crc:
		return corrupt("the entry fails its CRC check")
	}
	return nil
}

// An inflater is pooled because making one costs more than inflating a class.
type inflater struct {
	packed *bufio.Reader
	flate  io.Reader
}

var inflaters = sync.Pool{New: func() any { //nolint:forbidigo // The signature is sync.Pool's.
	packed := bufio.NewReaderSize(nil, 64<<10)
	return &inflater{packed, flate.NewReader(packed)}
}}

// packedFile is an entry of a jar.
type packedFile struct {
	io.Reader
	inflater *inflater
}

// openRaw returns the bytes of an entry of a jar, as they are stored.
func (e Entry) openRaw() (io.ReadCloser, error) {
	file, r := e.archive.file, e.record
	var header [localLen]byte
	if _, err := file.ReadAt(header[:], r.offset); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !bytes.HasPrefix(header[:], []byte(localSig)) {
		return nil, corrupt("the entry's header is missing")
	}
	start := r.offset + localLen + int64(le.Uint16(header[26:])) + int64(le.Uint16(header[28:]))
	return io.NopCloser(io.NewSectionReader(file, start, r.packed)), nil
}

func (e Entry) openUnchecked() (io.ReadCloser, error) {
	if e.archive.IsDir() {
		return openLoose(e)
	}
	data, err := e.openRaw()
	if err != nil || !e.record.deflated {
		return data, err
	}
	z := inflaters.Get().(*inflater)
	z.packed.Reset(data)
	return &packedFile{z.flate, z}, z.flate.(flate.Resetter).Reset(z.packed, nil)
}

func (f *packedFile) Close() error {
	if f.inflater != nil {
		f.inflater.packed.Reset(nil)
		inflaters.Put(f.inflater)
		*f = packedFile{Reader: bytes.NewReader(nil)}
	}
	return nil
}
