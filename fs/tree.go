package fs

import (
	"errors"
	"path"
	"syscall"

	"bazil.org/fuse"

	"jarfs/internal/workspace"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// A treeDir is the path of a directory of the merged tree, below the root.
type treeDir string

func (d treeDir) identity() identity { return identify(hash("dir", string(d)), dirMode) }

func (d treeDir) resolve(s *Server) resolve.Node {
	n, _ := s.ws.Snapshot().View.Lookup(string(d))
	return n
}

func (d treeDir) attr(s *Server) (fuse.Attr, error) {
	if !d.resolve(s).IsDir() {
		return fuse.Attr{}, errStale
	}
	return fixedAttr(0, s.started), nil
}

func (d treeDir) child(s *Server, name string, _ workspace.Reader) (node, bool) {
	if n, ok := d.resolve(s).Child(name); ok {
		return treeNode(n), true
	}
	return nil, true
}

func (d treeDir) children(s *Server) []child { return treeChildren(d.resolve(s)) }

func (d treeDir) parent() node {
	if up := path.Dir(string(d)); up != "." {
		return treeDir(up)
	}
	return rootDir{}
}

func treeChildren(dir resolve.Node) []child {
	nodes := dir.Children()
	children := make([]child, len(nodes))
	for i, n := range nodes {
		children[i] = child{n.Name(), treeNode(n)}
	}
	return children
}

func treeNode(n resolve.Node) node {
	if n.IsDir() {
		return treeDir(n.Path())
	}
	if sources := n.Sources(); len(sources) == 1 {
		return entryFile{sources[0]}
	}
	return mergedFile{n}
}

// An entryFile is a file of the tree that comes from one jar. It is no larger than it must be, since
// the kernel may know millions.
type entryFile struct{ jar.Entry }

func (f entryFile) identity() identity { return identify(f.ID(), fileMode) }

func (f entryFile) attr(*Server) (fuse.Attr, error) { return fixedAttr(f.Size(), f.ModTime()), nil }

func (f entryFile) open(s *Server) (handle, error) {
	return handle{content: s.ws.Snapshot().View.Stream(f.Entry), slow: f.Size() > maxTransfer}, nil
}

type mergedFile struct{ file resolve.Node }

func (f mergedFile) identity() identity { return identify(f.file.ID(), fileMode) }

func (f mergedFile) attr(s *Server) (fuse.Attr, error) {
	size, err := f.file.Size()
	if err != nil {
		return fuse.Attr{}, s.readError(err)
	}
	return fixedAttr(size, f.file.ModTime()), nil
}

func (f mergedFile) open(s *Server) (handle, error) {
	content, err := f.file.Content()
	if err != nil {
		return handle{}, s.readError(err)
	}
	return handle{content: content}, nil
}

// invalidate makes the kernel forget what it has cached of the names that changed.
//
// To drop an entry the kernel takes its directory's lock, and the request that caused the change may
// hold the root's. So of the root's entries only directories are cached, and for one that has gone
// we drop its attributes instead: the next use asks for them, and gets ESTALE.
func (s *Server) invalidate(before, after *resolve.View) {
	for dir, name := range after.Changes(before) {
		if dir != "." {
			if id := treeDir(dir).identity().id; s.nodes.get(id) != nil {
				s.notified(s.conn.InvalidateEntry(id, name))
			}
		} else if was, ok := before.Root().Child(name); was.IsDir() {
			s.notified(s.conn.InvalidateNode(treeDir(name).identity().id, -1, 0))
		} else if ok {
			s.retire(was)
		}
	}
}

func (s *Server) notified(err error) {
	unmounted := errors.Is(err, syscall.ENODEV) || errors.Is(err, syscall.EBADF) // a rescan can come at any time
	if err != nil && !unmounted && !errors.Is(err, fuse.ErrNotCached) {
		s.log.Error("invalidating the kernel's cache", "cause", err)
	}
}
