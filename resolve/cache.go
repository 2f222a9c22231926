package resolve

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// bookkeeping is about what the LRU spends on one chunk, so that tiny ones count too.
const bookkeeping = 160

// A chunkKey has the entry's ID and not the entry, which would keep a replaced jar open.
type chunkKey struct {
	entry uint64
	index int64
}

// wholeMerged is the index of a merged file, which is held in one piece.
const wholeMerged = -1

// A cache holds inflated chunks of entries under a byte budget.
type cache struct {
	mu     sync.Mutex
	room   int64
	chunks *simplelru.LRU[chunkKey, []byte]
}

func newCache(budget int64) *cache {
	c := &cache{room: max(budget, 0)}
	// The only error is for a size below one. Bytes are our limit, not a count.
	c.chunks, _ = simplelru.NewLRU(math.MaxInt, func(_ chunkKey, chunk []byte) { c.room += cost(chunk) })
	return c
}

func cost(chunk []byte) int64 { return int64(cap(chunk)) + bookkeeping }

func (c *cache) get(key chunkKey) ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.chunks.Get(key)
}

func (c *cache) put(key chunkKey, chunk []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.chunks.Remove(key)
	c.chunks.Add(key, chunk)
	for c.room -= cost(chunk); c.room < 0; {
		c.chunks.RemoveOldest()
	}
}

func (c *cache) drop(key chunkKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.chunks.Remove(key)
}
