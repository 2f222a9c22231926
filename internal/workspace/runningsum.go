package workspace

import (
	"crypto/md5"
	"hash"
	"io"
	"sync"

	jarsync "jarfs/sync"
)

const chunkSize = 128 << 10

type chunk [chunkSize]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }} //nolint:forbidigo // The signature is sync.Pool's.

// A runningSum hashes a file that only grows. It does so behind the writer, which is the faster of the two.
type runningSum struct {
	mu      sync.Mutex
	content *io.SectionReader // what the background has yet to look at, or nil
	running bool

	hashing sync.Mutex
	hash    hash.Hash
	hashed  int64
}

func newRunningSum() *runningSum { return &runningSum{hash: md5.New()} }

// follow has content hashed in the background. It must start with all that was given before.
func (s *runningSum) follow(content *io.SectionReader) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.content = content; !s.running {
		s.running = true
		go func() {
			for content := s.next(); content != nil; content = s.next() {
				_, _ = s.of(content) // whoever needs the digest reads the rest, and hears why not
			}
		}()
	}
}

func (s *runningSum) next() (content *io.SectionReader) {
	s.mu.Lock()
	defer s.mu.Unlock()
	content, s.content, s.running = s.content, nil, s.content != nil
	return content
}

// of returns the digest of content, which must be the longest so far.
func (s *runningSum) of(content *io.SectionReader) (jarsync.Digest, error) {
	s.hashing.Lock()
	defer s.hashing.Unlock()
	buffer := chunks.Get().(*chunk)
	defer chunks.Put(buffer)
	n, err := io.CopyBuffer(s.hash, io.NewSectionReader(content, s.hashed, max(0, content.Size()-s.hashed)), buffer[:])
	if s.hashed += n; err == nil && s.hashed < content.Size() {
		err = io.ErrUnexpectedEOF
	}
	return jarsync.Digest(s.hash.Sum(nil)), err
}
