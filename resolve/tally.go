package resolve

import "sync"

// A tally counts the bytes that one reader has had of each chunk. A nil tally counts nothing.
type tally struct {
	mu     sync.Mutex
	served map[int64]int
}

// add reports whether the reader has now had as many bytes as the chunk has.
func (t *tally) add(index int64, n int, chunk []byte) (whole bool) {
	if t == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.served == nil {
		t.served = map[int64]int{}
	}
	t.served[index] += n
	// Not more: a reader that comes back for the same bytes does not keep them after all.
	return t.served[index] == len(chunk)
}
