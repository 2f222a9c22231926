package fs

import (
	"crypto/sha256"
	"encoding/binary"
	iofs "io/fs"
	"time"

	"bazil.org/fuse"

	"jarfs/internal/workspace"
)

// forever is how long the kernel may cache what we will invalidate ourselves.
const forever = 365 * 24 * time.Hour

// A node is what the kernel knows by a NodeID. Drafts apart, the bytes of a node never change: new
// bytes are a new node. So cached pages are always right, and an open file keeps what it opened.
type node interface {
	identity() identity
	attr(s *Server) (fuse.Attr, error) // only size, time and validity
}

// An identity is derived from what a node is, so it is the same after the kernel forgets the node,
// and after a remount.
type identity struct {
	id    fuse.NodeID
	inode uint64
	mode  iofs.FileMode
}

const (
	dirMode  = iofs.ModeDir | 0o755
	fileMode = 0o644
)

// identify is for the nodes whose inode number can be their NodeID.
func identify(key uint64, mode iofs.FileMode) identity {
	// Clear of 0, of the root's 1, and of the sign bit, which some programs mind.
	id := key>>2 | 1<<62
	return identity{fuse.NodeID(id), id, mode}
}

func hash(parts ...string) uint64 {
	key := make([]byte, 0, 256)
	for _, part := range parts {
		key = append(append(key, part...), 0)
	}
	sum := sha256.Sum256(key)
	return binary.LittleEndian.Uint64(sum[:])
}

// A dirNode always shows the present state of the workspace.
type dirNode interface {
	node
	// child returns nil for a miss. It says whether the kernel may cache the answer, hit or miss.
	child(s *Server, name string, reader workspace.Reader) (n node, cache bool)
	children(s *Server) []child
	parent() node
}

type child struct {
	name string
	node node
}

type fileNode interface {
	node
	open(s *Server) (handle, error) // for reading
}

// describe fills in what all attributes have in common.
func (s *Server) describe(n node, id identity) (fuse.Attr, error) {
	attr, err := n.attr(s)
	attr.Inode, attr.Mode, attr.Uid, attr.Gid = id.inode, id.mode, s.uid, s.gid
	attr.Atime, attr.Ctime = attr.Mtime, attr.Mtime
	attr.Blocks = (attr.Size + 511) / 512
	attr.BlockSize = maxTransfer
	attr.Nlink = 1 // for a directory too, which tells find not to count subdirectories by it
	return attr, err
}

func fixedAttr(size int64, modified time.Time) fuse.Attr {
	return fuse.Attr{Valid: forever, Size: uint64(size), Mtime: modified}
}
