package resolve

import (
	"iter"
	"path"
	"slices"
	"strings"

	"jarfs/resolve/jar"
)

// A View is the merged tree of a Chain: for each name, the copy that the loaders would use.
// It never changes, and is safe for concurrent use.
type View struct {
	chain   Chain
	order   []Place
	root    *directory
	cache   *cache
	edition uint64

	protect     Prefixes       // nil unless the child comes first
	parentFirst map[string]int // for what it covers, each archive's rank, by path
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
	next := &View{chain: chain, order: chain.Order(), cache: v.cache, edition: v.edition + 1}
	if chain.ChildFirst && len(chain.Protect) > 0 {
		next.protect, next.parentFirst = chain.Protect, map[string]int{}
		for i, p := range (Chain{Parents: chain.Parents, Child: chain.Child}).Order() {
			next.parentFirst[p.Archive.Path()] = i
		}
	}

	b := builder{root: v.root, rank: make(map[*jar.Archive]int, len(next.order)), edition: next.edition}
	for i, p := range next.order {
		b.rank[p.Archive] = i
	}
	// Changes passes over what is shared, so nothing is if protected names could change hands.
	sameRules := slices.Equal(v.protect, next.protect) &&
		(v.protect == nil || slices.EqualFunc(v.chain.Parents, chain.Parents, slices.Equal))
	inPlace, last := make([]bool, len(next.order)), -1
	for _, p := range v.order {
		if rank, ok := b.rank[p.Archive]; ok && rank > last && sameRules {
			inPlace[rank], last = true, rank
		} else {
			b.remove(p.Archive)
		}
	}
	for i, p := range next.order {
		if !inPlace[i] {
			b.add(p.Archive)
		}
	}
	b.settle()
	next.root = b.root
	return next
}

// Chain returns what v shows. The caller must not change its slices.
func (v *View) Chain() Chain { return v.chain }

// Order is Chain().Order(). The caller must not change the slice.
func (v *View) Order() []Place { return v.order }

// Edition counts the calls of With that have led to v.
func (v *View) Edition() uint64 { return v.edition }

// Root returns the top directory.
func (v *View) Root() Node { return Node{view: v, dir: v.root} }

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

// Copies returns each archive's file of that name, the winner first, even if the tree leaves it out.
func (v *View) Copies(name string) []jar.Entry {
	return v.arrange(v.root.find(path.Dir(name)).copiesOf(path.Base(name)))
}

// Files yields every file of the tree, depth first and in name order.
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
