package resolve_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"jarfs/internal/jartest"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

func open(t *testing.T, content []byte) *jar.Archive {
	t.Helper()
	a, err := jar.Open(jartest.Write(t, filepath.Join(t.TempDir(), "a.jar"), content), jar.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func newJar(t *testing.T, files ...string) *jar.Archive {
	t.Helper()
	return open(t, jartest.Deflated(files...))
}

func layerOf(archives ...*jar.Archive) (layer resolve.Layer) {
	for _, a := range archives {
		layer = append(layer, resolve.Member{Archive: a})
	}
	return layer
}

func chainOf(archives ...*jar.Archive) resolve.Chain {
	return resolve.Chain{Child: layerOf(archives...)}
}

// contents returns each file's text, and "/" for each directory.
func contents(t *testing.T, view *resolve.View) map[string]string {
	t.Helper()
	tree := map[string]string{}
	err := fs.WalkDir(view, ".", func(name string, d fs.DirEntry, err error) error {
		content := []byte("/")
		if err == nil && !d.IsDir() {
			content, err = fs.ReadFile(view, name)
		}
		tree[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	delete(tree, ".")
	return tree
}

func TestParentFirstWithJoinedServices(t *testing.T) {
	outer := newJar(t, "p/A.class", "outer", "META-INF/services/S", "a.One # no line end")
	view := resolve.NewView(resolve.Chain{
		Parents: []resolve.Layer{
			layerOf(outer),
			layerOf(newJar(t, "p/A.class", "inner", "p/B.class", "inner", "META-INF/services/S", "", "empty/", ""), outer),
		},
		Child: layerOf(newJar(t, "p/B.class", "child", "top", "child", "META-INF/services/S", "b.Two\r\n", "META-INF/services/T", "t")),
	}, 1<<20)
	want := map[string]string{
		"p": "/", "p/A.class": "outer", "p/B.class": "inner", "top": "child", "empty": "/", "META-INF": "/",
		"META-INF/services": "/", "META-INF/services/S": "a.One # no line end\nb.Two\r\n", "META-INF/services/T": "t",
	}
	if got := contents(t, view); !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if err := fstest.TestFS(view, slices.Collect(maps.Keys(want))...); err != nil {
		t.Error(err)
	}
}

func TestAFileAndADirectoryOfOneNameNeverHideAClass(t *testing.T) {
	view := resolve.NewView(chainOf(
		newJar(t, "p", "file", "A.class/x", "x"),
		newJar(t, "p/B.class", "class", "A.class", "class"),
	), 0)
	if got := contents(t, view); !maps.Equal(got, map[string]string{"p": "/", "p/B.class": "class", "A.class": "class"}) {
		t.Errorf("got %q", got)
	}
}

// Each view is made from the one before, and is held to a model that is built from nothing.
func TestRandomChainsMatchTheModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	dirs := []string{".", "a", "a/b", "a/b/c", "a-b", "d/e", "META-INF/services"}
	jars := make([]*jar.Archive, 12)
	files := map[*jar.Archive][]string{}
	for i := range jars {
		var names, pairs []string
		for range random.IntN(6) {
			if name := path.Join(dirs[random.IntN(len(dirs))], fmt.Sprint("f", random.IntN(3))); !slices.Contains(names, name) {
				names, pairs = append(names, name), append(pairs, name, fmt.Sprintf("j%d\n", i))
			}
		}
		jars[i] = newJar(t, pairs...)
		files[jars[i]] = names
	}
	model := func(parent, child []*jar.Archive, chain resolve.Chain) map[string]string {
		tree := map[string]string{}
		for _, dir := range dirs {
			order := slices.Concat(parent, child)
			if chain.ChildFirst && (chain.Protect == nil || dir != "a/b" && dir != "a/b/c") {
				order = slices.Concat(child, parent)
			}
			for i, a := range order {
				for _, name := range files[a] {
					if path.Dir(name) != dir || slices.Index(order, a) < i {
						continue
					}
					if tree[name] == "" || dir == "META-INF/services" {
						tree[name] += fmt.Sprintf("j%d\n", slices.Index(jars, a))
					}
					for dir := dir; dir != "."; dir = path.Dir(dir) {
						tree[dir] = "/"
					}
				}
			}
		}
		return tree
	}

	var layers [2][]*jar.Archive
	var chain resolve.Chain
	view, tree := resolve.NewView(chain, 1<<10), map[string]string{}
	for round := range 1000 {
		for range 1 + random.IntN(3) {
			a, layer := jars[random.IntN(len(jars))], &layers[min(1, random.IntN(4))]
			if *layer = slices.DeleteFunc(*layer, func(b *jar.Archive) bool { return a == b }); random.IntN(2) == 0 {
				*layer = slices.Insert(*layer, random.IntN(len(*layer)+1), a)
			}
		}
		if random.IntN(10) == 0 {
			chain.ChildFirst, chain.Protect = random.IntN(3) > 0, []resolve.Prefixes{nil, {"a.b."}}[random.IntN(2)]
		}
		chain.Parents, chain.Child = []resolve.Layer{layerOf(layers[0]...)}, layerOf(layers[1]...)
		next, want := view.With(chain), model(layers[0], layers[1], chain)
		if got := contents(t, next); !maps.Equal(got, want) {
			t.Fatalf("round %d: got %q, want %q", round, got, want)
		}
		if !maps.Equal(contents(t, view), tree) {
			t.Fatalf("round %d: the old view changed", round)
		}

		changed, differs := map[string]bool{}, map[string]bool{}
		for dir, name := range next.Changes(view) {
			changed[path.Join(dir, name)] = true
		}
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(tree)) {
			if want[name] != tree[name] {
				differs[name] = true
			}
		}
		if !maps.Equal(changed, differs) {
			t.Fatalf("round %d: Changes gave %v, want %v", round, changed, differs)
		}
		view, tree = next, want
	}
}

// Allocations stand in for time, which a test can't measure reliably.
func TestAddingAJarCostsNoMoreOnALargeClassPath(t *testing.T) {
	small := newJar(t, "org/app/Main.class", "main")
	cost := func(packages int) float64 {
		var files []string
		for i := range packages {
			files = append(files, fmt.Sprintf("org/lib/p%d/A.class", i), "")
		}
		large := open(t, jartest.Stored(files...))
		view := resolve.NewView(chainOf(large), 0)
		return testing.AllocsPerRun(10, func() {
			for range view.With(chainOf(large, small)).Changes(view) {
				continue
			}
		})
	}
	if few, many := cost(1), cost(5000); many > few {
		t.Errorf("%v allocations beside one package, and %v beside 5000", few, many)
	}
}

func TestMergedFileOverTheLimit(t *testing.T) {
	huge := strings.Repeat("#", 9<<20)
	view := resolve.NewView(chainOf(newJar(t, "META-INF/services/S", huge), newJar(t, "META-INF/services/S", huge)), 0)
	if _, err := view.Open("META-INF/services/S"); err == nil || !strings.Contains(err.Error(), "limit of 16 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestADirectoryThatManyJarsShare(t *testing.T) {
	var archives []*jar.Archive
	for i := range 50 {
		archives = append(archives, open(t, jartest.Stored(fmt.Sprint("p/", i), "", fmt.Sprint("p/", i+1), "", "p/all", "")))
	}
	view := resolve.NewView(chainOf(archives...), 0)
	want := func(name string, from []*jar.Archive) {
		t.Helper()
		if !slices.EqualFunc(view.Copies(name), from, func(e jar.Entry, a *jar.Archive) bool { return e.Archive() == a && e.Name() == name }) {
			t.Fatalf("%s has the wrong copies", name)
		}
	}
	for range 2 { // the search changes its method on the way
		for i := 1; i < len(archives); i++ {
			want(fmt.Sprint("p/", i), archives[i-1:i+1])
			want("p/all", archives)
			want("p/missing", nil)
		}
		archives = archives[:len(archives)-1]
		view = view.With(chainOf(archives...))
	}
}
