package resolve

import (
	"fmt"
	"path"
	"time"

	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

// maxMerged bounds the copies of one merged file, which are joined in memory.
const maxMerged = 16 << 20

// A Node is a file or a directory of a View.
type Node struct {
	dir    *directory  // nil for a file
	copies []jar.Entry // the winner, or all the copies of a merged file in lookup order
}

// IsDir reports whether n is a directory.
func (n Node) IsDir() bool { return n.dir != nil }

// Name returns the last element of Path.
func (n Node) Name() string {
	if n.IsDir() {
		return n.dir.name
	}
	return n.copies[0].Base()
}

// Path returns the name that finds n in its View.
func (n Node) Path() string {
	if n.IsDir() {
		return n.dir.path
	}
	return n.copies[0].Name()
}

// Sources returns the entries that a file's bytes come from: one, unless the file is merged.
// The caller must not change the slice.
func (n Node) Sources() []jar.Entry { return n.copies }

// ID identifies a file by its sources, and is the same in every process. It is 0 for a directory.
func (n Node) ID() uint64 {
	var id uint64
	for _, e := range n.copies {
		id = id*31 + e.ID()
	}
	return id
}

// ModTime returns the newest time among a file's sources. A directory has none.
func (n Node) ModTime() time.Time {
	var newest time.Time
	for _, e := range n.copies {
		if t := e.ModTime(); t.After(newest) {
			newest = t
		}
	}
	return newest
}

// Size returns a file's length. It reads the sources of a merged file, and so can fail.
func (n Node) Size() (int64, error) {
	if len(n.copies) == 1 {
		return n.copies[0].Size(), nil
	}
	if n.IsDir() {
		return 0, nil
	}
	content, err := n.merged()
	return int64(len(content)), err
}

func (n Node) merged() ([]byte, error) {
	contents := make([][]byte, len(n.copies))
	room := int64(maxMerged)
	for i, e := range n.copies {
		if room -= e.Size(); room < 0 {
			return nil, fmt.Errorf("%q in %s: the copies to merge are over the limit of %d MiB", e.Name(), e.Archive().Path(), maxMerged>>20)
		}
		var err error
		if contents[i], err = e.ReadAll(); err != nil {
			return nil, err
		}
	}
	return merge.For(path.Dir(n.Path()))(contents), nil
}
