package fs

import (
	iofs "io/fs"
	"sync"

	"bazil.org/fuse"

	"jarfs/resolve"
)

// A listing is an open directory. It is read once, so that a change can't shift it under its reader.
type listing struct {
	dir   dirNode
	fixed resolve.Node // what it lists, if the kernel may cache that

	mu      sync.Mutex
	entries []byte
}

// openListing lets the kernel cache a directory of the tree until the first change to it, and never
// again: a listing that was begun before the change could reach the cache after any invalidation.
func (s *Server) openListing(dir dirNode) *listing {
	l := &listing{dir: dir}
	if d, ok := dir.(treeDir); ok {
		if n := d.resolve(s); n.IsDir() && n.Edition() <= s.mounted {
			l.fixed = n
		}
	}
	return l
}

func (l *listing) isFixed() bool { return l.fixed.IsDir() }

func (l *listing) read(s *Server, offset int64, size int) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if offset == 0 || l.entries == nil {
		l.entries = nil
		l.add(child{".", l.dir}, child{"..", l.dir.parent()})
		if l.isFixed() {
			l.add(treeChildren(l.fixed)...)
		} else {
			l.add(l.dir.children(s)...)
		}
	}
	// The kernel ignores an entry that is cut off, and asks for it next time.
	rest := l.entries[min(offset, int64(len(l.entries))):]
	return rest[:min(size, len(rest))]
}

func (l *listing) add(children ...child) {
	for _, c := range children {
		id := c.node.identity()
		l.entries = fuse.AppendDirent(l.entries, fuse.Dirent{Inode: id.inode, Type: direntType(id.mode), Name: c.name})
	}
}

func direntType(mode iofs.FileMode) fuse.DirentType {
	switch {
	case mode.IsDir():
		return fuse.DT_Dir
	case mode.IsRegular():
		return fuse.DT_File
	}
	return fuse.DT_Link
}
