package fs

import (
	"sync"
	"sync/atomic"

	"bazil.org/fuse"

	"jarfs/internal/workspace"
)

type draftFile struct{ draft *workspace.Draft }

func (f draftFile) identity() identity {
	id := serialID(f.draft.Serial())
	return identity{id, uint64(id), fileMode}
}

func (f draftFile) attr(*Server) (fuse.Attr, error) {
	return fuse.Attr{Size: uint64(f.draft.Size()), Mtime: f.draft.Created()}, nil
}

func (f draftFile) open(*Server) (handle, error) { return draftHandle(f.draft), f.draft.Reopen() }

func draftHandle(d *workspace.Draft) handle { return handle{content: d, draft: d, slow: true} }

// A rewriteNode takes the place of a jar for the one thread that opens it for writing.
//
// If the kernel let that thread write the jar's own inode, it would truncate the pages of everyone
// who reads it. So the open is refused with ESTALE, on which the kernel looks the name up again and
// retries. That thread's look-up gets this node, and its open gets a private draft.
type rewriteNode struct {
	name     string
	thread   uint32
	serial   uint64
	original node
	draft    atomic.Pointer[workspace.Draft] // nil until it is opened
}

// identity has the original's inode number, so that a tool sees the file that it has just examined.
func (n *rewriteNode) identity() identity {
	id := n.original.identity()
	id.id = fuse.NodeID(n.serial) + fuse.RootID // below all that identify gives
	return id
}

func (n *rewriteNode) attr(s *Server) (fuse.Attr, error) {
	if d := n.draft.Load(); d != nil {
		return draftFile{d}.attr(s)
	}
	attr, err := n.original.attr(s)
	attr.Valid = 0
	return attr, err
}

// open sends a reader back to the real file. One gets here if it has the id of a writer that was killed.
func (n *rewriteNode) open(s *Server) (handle, error) {
	s.rewrites.end(n)
	return handle{}, errStale
}

// rewrites are the threads that are between the ESTALE and their second open.
type rewrites struct {
	mu       sync.Mutex
	byThread map[uint32]*rewriteNode
	serial   uint64
}

func (rs *rewrites) begin(thread uint32, name string, original node) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.serial++
	rs.byThread[thread] = &rewriteNode{name: name, thread: thread, serial: rs.serial, original: original}
}

func (rs *rewrites) find(thread uint32, name string) *rewriteNode {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if n := rs.byThread[thread]; n != nil && n.name == name {
		return n
	}
	return nil
}

// end reports whether n was still waiting for its open.
func (rs *rewrites) end(n *rewriteNode) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	waiting := rs.byThread[n.thread] == n
	if waiting {
		delete(rs.byThread, n.thread)
	}
	return waiting
}
