package jar

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// maxComponent is the longest file name that FUSE carries.
const maxComponent = 1024

// An indexer turns entry names, in any order, into an Archive's compact index.
type indexer struct {
	dirs    []span
	dirIDs  map[string]uint32
	last    uint32 // the directory of the previous name, which is nearly always that of the next
	records []record
	names   []byte
	unnamed string
}

func newIndexer(entries int) *indexer {
	return &indexer{
		dirs:    []span{{path: "."}},
		dirIDs:  map[string]uint32{},
		records: make([]record, 0, entries),
		names:   make([]byte, 0, entries*32),
	}
}

// add takes a file, or a directory if name ends in a slash. It drops names that are not plain
// paths, such as "../x" or "a//b": the JVM does not find those under their cleaned names either.
func (x *indexer) add(name []byte, r record) {
	slash := bytes.LastIndexByte(name, '/')
	base := name[slash+1:]
	ok := true
	if slash >= 0 {
		r.dir, ok = x.dir(name[:slash])
	}
	if !ok || !plain(base) {
		if len(base) > 0 && x.unnamed == "" {
			x.unnamed = string(name)
		}
		return
	}
	r.name, r.nameLen = uint32(len(x.names)), uint16(len(base))
	x.names = append(x.names, base...)
	x.records = append(x.records, r)
}

func (x *indexer) dir(path []byte) (uint32, bool) {
	if x.last != 0 && x.dirs[x.last].path == string(path) {
		return x.last, true
	}
	id, ok := x.dirIDs[string(path)]
	if !ok {
		for component := range bytes.SplitSeq(path, []byte("/")) {
			if !plain(component) {
				return 0, false
			}
		}
		id = uint32(len(x.dirs))
		x.dirs = append(x.dirs, span{path: string(path)})
		x.dirIDs[x.dirs[id].path] = id
	}
	x.last = id
	return id, true
}

func plain(component []byte) bool {
	return len(component) > 0 && len(component) <= maxComponent &&
		string(component) != "." && string(component) != ".." && bytes.IndexByte(component, 0) < 0
}

func (x *indexer) finish(a *Archive) {
	a.names, a.dirs, a.unnamed = string(x.names), x.dirs, x.unnamed
	// Of two entries with one name the JVM takes the last, so that one sorts first and survives.
	slices.SortFunc(x.records, func(p, q record) int {
		if p.dir != q.dir {
			return cmp.Compare(p.dir, q.dir)
		}
		return cmp.Or(strings.Compare(a.base(&p), a.base(&q)), cmp.Compare(q.name, p.name))
	})
	a.records = slices.CompactFunc(x.records, func(p, q record) bool {
		return p.dir == q.dir && a.base(&p) == a.base(&q)
	})
	for i := range a.records {
		dir := &a.dirs[a.records[i].dir]
		if dir.end == 0 {
			dir.start = uint32(i)
		}
		dir.end = uint32(i + 1)
	}
}
