package jar

import (
	"bufio"
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"
)

// maxComponent is the longest file name that FUSE carries.
const maxComponent = 1024

// An indexer turns entry names, in any order, into an Archive's compact index. Its buffers serve one
// jar after another, since fresh memory costs more than the parsing does.
type indexer struct {
	dirs    []span
	dirIDs  map[string]uint32 // 0 for a directory that only holds others
	last    uint32            // the directory of the previous name, which is nearly always that of the next
	records []record
	names   []byte
	unnamed string
	err     error // the limit that a name has passed

	order   []sortKey
	headers *bufio.Reader // of the zip directory
}

var indexers = sync.Pool{New: func() any { //nolint:forbidigo // The signature is sync.Pool's.
	return &indexer{headers: bufio.NewReaderSize(nil, longestHeader)}
}}

func newIndexer() *indexer {
	x := indexers.Get().(*indexer)
	*x = indexer{
		dirs: append(x.dirs[:0], span{path: "."}), dirIDs: map[string]uint32{},
		records: x.records[:0], names: x.names[:0], order: x.order, headers: x.headers,
	}
	return x
}

// expect makes room for that many entries.
func (x *indexer) expect(entries int) {
	const usualName = 32
	x.records, x.names = slices.Grow(x.records, entries), slices.Grow(x.names, entries*usualName)
}

// add takes a file, or a directory if name ends in a slash. It drops names that are not plain
// paths, such as "../x" or "a//b": the JVM does not find those under their cleaned names either.
func (x *indexer) add(name []byte, r record) {
	if x.err = cmp.Or(x.err, checkName(name)); x.err != nil {
		return
	}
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
	id := x.dirIDs[string(path)]
	if id == 0 {
		for component := range bytes.SplitSeq(path, []byte("/")) {
			if !plain(component) {
				return 0, false
			}
		}
		id = uint32(len(x.dirs))
		x.dirs = append(x.dirs, span{path: string(path)})
		x.dirIDs[x.dirs[id].path] = id
		x.imply(x.dirs[id].path)
	}
	x.last = id
	return id, true
}

// imply counts the directories above path, since a view spends as much on each as on any other.
func (x *indexer) imply(path string) {
	for i := strings.LastIndexByte(path, '/'); i >= 0; i = strings.LastIndexByte(path, '/') {
		path = path[:i]
		if _, known := x.dirIDs[path]; known {
			break
		}
		x.dirIDs[path] = 0
	}
	if len(x.dirIDs) > maxDirs {
		x.err = errDirs
	}
}

func plain(component []byte) bool {
	return len(component) > 0 && len(component) <= maxComponent &&
		string(component) != "." && string(component) != ".." && bytes.IndexByte(component, 0) < 0
}

// A sortKey stands in for a record, which is too large to move about.
type sortKey struct {
	name    uint32
	nameLen uint32
	record  uint32
}

// finish gives a its index. The indexer can't be used afterwards.
func (x *indexer) finish(a *Archive) {
	a.names, a.dirs, a.unnamed = string(x.names), slices.Clone(x.dirs), x.unnamed
	a.records, a.allDirs = make([]record, 0, len(x.records)), len(x.dirIDs)
	base := func(k sortKey) string { return a.names[k.name : k.name+k.nameLen] }
	x.groupByDir()
	for i, dir := range x.dirs {
		keys := x.order[dir.start:dir.end]
		// Of two entries with one name the JVM takes the last, so that one sorts first and survives.
		slices.SortFunc(keys, func(p, q sortKey) int {
			if order := strings.Compare(base(p), base(q)); order != 0 {
				return order
			}
			return cmp.Compare(q.record, p.record)
		})
		a.dirs[i].start = uint32(len(a.records))
		for j, k := range keys {
			if j == 0 || base(k) != base(keys[j-1]) {
				a.records = append(a.records, x.records[k.record])
			}
		}
		a.dirs[i].end = uint32(len(a.records))
	}
	x.headers.Reset(nil) // or it would keep the jar open
	indexers.Put(x)
}

// groupByDir is a counting sort. It fills x.order, and gives each of x.dirs its run in that.
func (x *indexer) groupByDir() {
	for i := range x.records {
		x.dirs[x.records[i].dir].end++
	}
	var start uint32
	for i := range x.dirs {
		dir := &x.dirs[i]
		dir.start, dir.end, start = start, start, start+dir.end
	}
	x.order = slices.Grow(x.order[:0], len(x.records))[:len(x.records)]
	for i := range x.records {
		r := &x.records[i]
		x.order[x.dirs[r.dir].end] = sortKey{r.name, uint32(r.nameLen), uint32(i)}
		x.dirs[r.dir].end++
	}
}
