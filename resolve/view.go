package resolve

import (
	"iter"
	"path"
	"slices"
	"strings"

	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

// A View is the merged tree of a Chain: for each name, the copy that the loaders would use.
// It never changes, and is safe for concurrent use.
type View struct {
	order []*jar.Archive
	root  *directory
	cache *cache
}

// NewView returns the view of chain. It and the views made from it share one cache of inflated
// entries, which holds at most cacheBytes.
func NewView(chain Chain, cacheBytes int64) *View {
	empty := &View{root: &directory{path: ".", name: "."}, cache: newCache(cacheBytes)}
	return empty.With(chain)
}

// With returns the view of another chain. It shares with v all that the two have in common,
// so its cost follows the archives that were added, removed or moved.
func (v *View) With(chain Chain) *View {
	order := chain.Order()
	b := builder{root: v.root, rank: make(map[*jar.Archive]int, len(order)), fresh: map[*directory]bool{}}
	for i, a := range order {
		b.rank[a] = i
	}
	inPlace := make([]bool, len(order))
	last := -1
	for _, a := range v.order {
		if rank, ok := b.rank[a]; ok && rank > last {
			inPlace[rank], last = true, rank
		} else {
			b.remove(a)
		}
	}
	for i, a := range order {
		if !inPlace[i] {
			b.add(a)
		}
	}
	return &View{order: order, root: b.root, cache: v.cache}
}

// Order returns the archives in lookup order. The caller must not change the slice.
func (v *View) Order() []*jar.Archive { return v.order }

// Root returns the top directory.
func (v *View) Root() Node { return Node{dir: v.root} }

// Lookup returns the file or directory with that name, which is in the form of io/fs.
func (v *View) Lookup(name string) (Node, bool) {
	n, ok := v.Root(), true
	if name == "." {
		return n, true
	}
	for element := range strings.SplitSeq(name, "/") {
		if n, ok = n.Child(element); !ok {
			break
		}
	}
	return n, ok
}

// Files yields every file, depth first and in name order.
func (v *View) Files() iter.Seq[Node] {
	return func(yield func(Node) bool) { v.Root().walk(yield) }
}

func (n Node) walk(yield func(Node) bool) bool {
	if !n.IsDir() {
		return yield(n)
	}
	for _, child := range n.Children() {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Child returns the file or directory of that name in the directory n.
//
// A jar can have a file and a directory of one name, and a tree can't. The directory wins, since it
// may hold classes, unless the file is a class itself.
func (n Node) Child(name string) (Node, bool) {
	d := n.dir
	if d == nil {
		return Node{}, false
	}
	sub := d.subdir(name)
	if sub != nil && !isClass(name) {
		return Node{dir: sub}, true
	}
	var copies []jar.Entry
	for _, part := range d.parts {
		if e, ok := part.Find(name); ok {
			copies = append(copies, e)
			if merge.For(d.path) == nil {
				break
			}
		}
	}
	if copies != nil {
		return Node{copies: copies}, true
	}
	return Node{dir: sub}, sub != nil
}

func isClass(name string) bool { return path.Ext(name) == ".class" }

// Children returns what the directory n holds, in name order.
func (n Node) Children() []Node {
	d := n.dir
	if d == nil {
		return nil
	}
	var entries []jar.Entry
	for _, part := range d.parts {
		entries = slices.AppendSeq(entries, part.Entries())
	}
	slices.SortStableFunc(entries, func(a, b jar.Entry) int { return strings.Compare(a.Base(), b.Base()) })

	children := make([]Node, 0, len(entries)+len(d.subdirs))
	for len(entries) > 0 {
		name, count := entries[0].Base(), 1
		for count < len(entries) && entries[count].Base() == name {
			count++
		}
		file := Node{copies: entries[:count:count]}
		if merge.For(d.path) == nil {
			file.copies = entries[:1:1]
		}
		if d.subdir(name) == nil {
			children = append(children, file)
		}
		entries = entries[count:]
	}
	for _, sub := range d.subdirs {
		child, _ := n.Child(sub.name)
		children = append(children, child)
	}
	slices.SortFunc(children, func(a, b Node) int { return strings.Compare(a.Name(), b.Name()) })
	return children
}
