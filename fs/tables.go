package fs

import (
	"sync"

	"bazil.org/fuse"

	"jarfs/internal/workspace"
	"jarfs/resolve"
)

// A nodeTable holds the nodes that the kernel knows.
type nodeTable struct {
	mu    sync.Mutex
	known map[fuse.NodeID]known
}

type known struct {
	node    node
	lookups uint64
	opened  bool
}

// get returns nil for a node that the kernel does not know.
func (t *nodeTable) get(id fuse.NodeID) node {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.known[id].node
}

func (t *nodeTable) remember(id fuse.NodeID, n node) {
	t.mu.Lock()
	defer t.mu.Unlock()
	k := t.known[id]
	k.node, k.lookups = n, k.lookups+1
	t.known[id] = k
}

// firstOpen reports whether the kernel opens a node for the first time since it came to know it.
func (t *nodeTable) firstOpen(id fuse.NodeID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	k := t.known[id]
	first := !k.opened
	k.opened = true
	t.known[id] = k
	return first
}

func (t *nodeTable) forget(id fuse.NodeID, lookups uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if k := t.known[id]; k.lookups > lookups {
		k.lookups -= lookups
		t.known[id] = k
	} else {
		delete(t.known, id)
	}
}

// A handle is an open file or directory.
type handle struct {
	content resolve.Content
	slow    bool             // a read may take long
	direct  bool             // the kernel may have a wrong size for it
	draft   *workspace.Draft // the content, if it is a draft
	writer  bool
	listing *listing // in place of content
}

type handleTable struct {
	mu   sync.Mutex
	open map[fuse.HandleID]handle
	last fuse.HandleID
}

func (t *handleTable) add(h handle) fuse.HandleID {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last++
	t.open[t.last] = h
	return t.last
}

func (t *handleTable) get(id fuse.HandleID) handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.open[id]
}

func (t *handleTable) remove(id fuse.HandleID) handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.open[id]
	delete(t.open, id)
	return h
}
