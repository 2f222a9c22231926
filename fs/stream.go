package fs

import (
	"cmp"
	"io"
	"iter"
	"sync"
)

// A stream is generated content that is read as it is written, since the index of a large class path
// is larger than all else that the server holds. It starts at the first read, which never comes if
// the kernel has the pages.
type stream struct {
	write func(io.Writer) error // which gives the same bytes each time

	mu      sync.Mutex
	next    func() ([]byte, error, bool)
	stop    func()
	window  []byte // the last bytes that were written
	start   int64  // the offset of window
	end     error  // io.EOF or the writer's, once window has the last byte
	keepAll bool   // the reader has gone back, and must not cost a new start each time
}

// lookBack is for the kernel's read-ahead, whose requests can overtake each other.
const lookBack = 8 * maxTransfer

func (s *stream) ReadAt(p []byte, offset int64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil || offset < s.start {
		s.restart()
	}
	for s.end == nil && s.start+int64(len(s.window)) < offset+int64(len(p)) {
		s.forget(offset - lookBack)
		var piece []byte
		piece, s.end, _ = s.next()
		s.window = append(s.window, piece...)
	}
	n := copy(p, s.window[min(offset-s.start, int64(len(s.window))):])
	if n < len(p) {
		return n, s.end
	}
	return n, nil
}

// forget drops bytes before offset, once they are enough to be worth moving the others.
func (s *stream) forget(offset int64) {
	if n := min(offset-s.start, int64(len(s.window))); n >= lookBack && !s.keepAll {
		s.window, s.start = append(s.window[:0], s.window[n:]...), s.start+n
	}
}

func (s *stream) restart() {
	if s.keepAll = s.next != nil; s.keepAll {
		s.stop()
	}
	s.window, s.start, s.end = s.window[:0], 0, nil
	s.next, s.stop = iter.Pull2(func(yield func([]byte, error) bool) {
		out := pieces{yield: yield}
		if err := s.write(&out); !out.stopped {
			yield(nil, cmp.Or(err, io.EOF))
		}
	})
}

func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stop != nil {
		s.stop()
	}
	return nil
}

// pieces yields what is written to it.
type pieces struct {
	yield   func([]byte, error) bool
	stopped bool
}

func (w *pieces) Write(p []byte) (int, error) {
	if w.stopped = w.stopped || !w.yield(p, nil); w.stopped {
		return 0, io.ErrClosedPipe
	}
	return len(p), nil
}
