package fs

import (
	"time"

	"bazil.org/fuse"

	"jarfs/resolve"
)

// retireAfter leaves a reader that has just looked a file up the time to open it.
const retireAfter = time.Second

// A retiredFile is what an open file's fstat needs of a node, without its jar.
type retiredFile struct {
	id    identity
	fixed fuse.Attr
}

func (f retiredFile) identity() identity              { return f.id }
func (f retiredFile) attr(*Server) (fuse.Attr, error) { return f.fixed, nil }
func (retiredFile) open(*Server) (handle, error)      { return handle{}, errStale }

// retire lets go of a file at the top of the tree that has been replaced or has gone. The kernel can't
// be told to forget it, so its node would hold the jar open until that name is next looked up.
// A look-up brings it back.
func (s *Server) retire(file resolve.Node) {
	n := treeNode(file)
	time.AfterFunc(retireAfter, func() {
		id := n.identity()
		if s.nodes.get(id.id) == nil {
			return
		}
		if attr, err := n.attr(s); err == nil {
			s.nodes.replace(id.id, retiredFile{id, attr})
		}
	})
}

func (t *nodeTable) replace(id fuse.NodeID, n node) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if k, ok := t.known[id]; ok {
		k.node = n
		t.known[id] = k
	}
}
