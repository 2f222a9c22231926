package resolve

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"sync"

	"jarfs/resolve/jar"
)

// ChunkSize is the most that is inflated into one buffer. Larger files stream.
const ChunkSize = 1 << 20

// Content is an open file. A read returns the right bytes or an error. It is safe for concurrent use.
type Content interface {
	io.ReaderAt
	io.Closer
}

// Content opens the file n.
func (n Node) Content() (Content, error) {
	switch len(n.sources) {
	case 0:
		return nil, &fs.PathError{Op: "read", Path: n.Path(), Err: fs.ErrInvalid}
	case 1:
		return &entryContent{entry: n.sources[0], id: n.ID(), cache: n.cache}, nil
	}
	merged, err := n.merged()
	return mergedContent{bytes.NewReader(merged)}, err
}

// Stream is Content for a reader that keeps what it has read, as the kernel does. The cache lets go
// of each chunk of e that this reader has had in whole.
func (v *View) Stream(e jar.Entry) Content {
	return &entryContent{entry: e, id: e.ID(), cache: v.cache, served: &tally{}}
}

type mergedContent struct{ *bytes.Reader }

func (mergedContent) Close() error { return nil }

// entryContent reads an entry in chunks, through the cache.
//
// A zip CRC covers a whole entry, so one of several chunks is read to its end before any of it is
// handed out. That pass notes a CRC for each chunk, which vouches for those that must be read again.
type entryContent struct {
	entry  jar.Entry
	id     uint64
	cache  *cache
	served *tally // nil unless the reader keeps what it reads

	mu     sync.Mutex
	sums   []uint32      // nil until the whole entry has been checked
	stream io.ReadCloser // nil, or positioned at chunk next
	next   int64
	last   []byte // chunk next-1, which a small cache may already have dropped
}

func (c *entryContent) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	n := 0
	for n < len(p) {
		at := offset + int64(n)
		if at >= c.entry.Size() {
			return n, io.EOF
		}
		index := at / ChunkSize
		chunk, err := c.chunk(index)
		if err != nil {
			return n, err
		}
		copied := copy(p[n:], chunk[at%ChunkSize:])
		if n += copied; c.served.add(index, copied, chunk) {
			c.cache.drop(chunkKey{c.id, index})
		}
	}
	return n, nil
}

func (c *entryContent) chunk(index int64) ([]byte, error) {
	key := chunkKey{c.id, index}
	if chunk, ok := c.cache.get(key); ok {
		return chunk, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sums == nil {
		if err := c.check(); err != nil {
			return nil, errors.Join(err, c.rewind())
		}
	}
	// Another read may have brought it while we waited, and so may the check.
	if chunk, ok := c.cache.get(key); ok {
		return chunk, nil
	}
	if err := c.seek(index); err != nil {
		return nil, errors.Join(err, c.rewind())
	}
	return c.last, nil
}

// check reads the whole entry. Its first chunks go to the cache, so most are inflated only once.
func (c *entryContent) check() error {
	const maxHeld = 16
	var sums []uint32
	var held [][]byte
	for c.next*ChunkSize < c.entry.Size() {
		if err := c.advance(); err != nil {
			return err
		}
		sums = append(sums, crc32.ChecksumIEEE(c.last))
		if len(held) < maxHeld {
			held = append(held, c.last)
		}
	}
	for i, chunk := range held {
		c.cache.put(chunkKey{c.id, int64(i)}, chunk)
	}
	c.sums = sums
	return nil
}

// seek makes chunk index the last one read.
func (c *entryContent) seek(index int64) error {
	if index < c.next-1 {
		if err := c.rewind(); err != nil {
			return err
		}
	}
	for c.next <= index {
		if err := c.advance(); err != nil {
			return err
		}
		if crc32.ChecksumIEEE(c.last) != c.sums[c.next-1] {
			return fmt.Errorf("%q in %s changed while it was open", c.entry.Name(), c.entry.Archive().Path())
		}
		if !c.served.add(c.next-1, 0, c.last) {
			c.cache.put(chunkKey{c.id, c.next - 1}, c.last)
		}
	}
	return nil
}

func (c *entryContent) advance() (err error) {
	if c.stream == nil {
		if c.stream, err = c.entry.Open(); err != nil {
			return err
		}
	}
	left := c.entry.Size() - c.next*ChunkSize
	c.last = make([]byte, min(left, ChunkSize))
	c.next++
	if _, err := io.ReadFull(c.stream, c.last); err != nil || left > ChunkSize {
		return err
	}
	return c.closeStream()
}

func (c *entryContent) closeStream() (err error) {
	if c.stream != nil {
		err, c.stream = c.stream.Close(), nil
	}
	return err
}

func (c *entryContent) rewind() error {
	c.next, c.last = 0, nil
	return c.closeStream()
}

func (c *entryContent) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.rewind()
}
