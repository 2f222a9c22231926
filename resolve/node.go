package resolve

import (
	"time"

	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

// A Node is a file or a directory of a View.
type Node struct {
	// Of a directory. A file has no view, which would keep replaced jars open for as long as it is held.
	view *View
	dir  *directory

	// Of a file.
	sources []jar.Entry // the winner, or the copies of a merged file in lookup order
	cache   *cache
}

// IsDir reports whether n is a directory.
func (n Node) IsDir() bool { return n.dir != nil }

// Name returns the last element of Path.
func (n Node) Name() string {
	if n.IsDir() {
		return n.dir.name
	}
	return n.sources[0].Base()
}

// Path returns the name that finds n in its View.
func (n Node) Path() string {
	if n.IsDir() {
		return n.dir.path
	}
	return n.sources[0].Name()
}

// Edition returns that of the last View to change the directory n, or anything below it.
func (n Node) Edition() uint64 { return n.dir.edition }

// Sources returns the entries that a file's bytes come from: one, unless the file is merged.
// The caller must not change the slice.
func (n Node) Sources() []jar.Entry { return n.sources }

// ID identifies a file by its sources, and is the same in every process. It is 0 for a directory.
func (n Node) ID() uint64 {
	var id uint64
	for _, e := range n.sources {
		id = id*31 + e.ID()
	}
	return id
}

// ModTime returns the newest time among a file's sources. A directory has none.
func (n Node) ModTime() time.Time {
	var newest time.Time
	for _, e := range n.sources {
		if t := e.ModTime(); t.After(newest) {
			newest = t
		}
	}
	return newest
}

// Size returns a file's length. It reads the sources of a merged file, and so can fail.
func (n Node) Size() (int64, error) {
	if len(n.sources) == 1 {
		return n.sources[0].Size(), nil
	}
	if n.IsDir() {
		return 0, nil
	}
	content, err := n.merged()
	return int64(len(content)), err
}

// merged goes through the cache, since a file's size and its bytes are asked for one after the other.
func (n Node) merged() ([]byte, error) {
	key := chunkKey{n.ID(), wholeMerged}
	content, ok := n.cache.get(key)
	if ok {
		return content, nil
	}
	content, _, err := merge.Join(n.sources)
	if err == nil {
		n.cache.put(key, content)
	}
	return content, err
}
