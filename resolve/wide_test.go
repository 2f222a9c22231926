package resolve_test

import (
	"fmt"
	"slices"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

func TestADirectoryOfManyDirectoriesFollowsItsJars(t *testing.T) {
	const count = 5000
	wide := func(suffix string) *jar.Archive {
		var files []string
		for i := range count {
			files = append(files, fmt.Sprint("w/", count-i, suffix, "/v"), "")
		}
		return open(t, jartest.Stored(files...))
	}
	a, b, view := wide("a"), wide("b"), resolve.NewView(chainOf(), 0)
	for _, archives := range [][]*jar.Archive{{a}, {b, a}, {a, b}, {b}, {a}, {}} {
		view = view.With(chainOf(archives...))
		var got, want []string
		for file := range view.Files() {
			if _, ok := view.Lookup(file.Path()); ok {
				got = append(got, file.Path())
			}
		}
		for _, archive := range archives {
			for e := range archive.Entries() {
				want = append(want, e.Name())
			}
		}
		slices.Sort(want)
		if _, there := view.Lookup("w"); !slices.Equal(got, want) || there != (want != nil) {
			t.Fatalf("with %d jars, the view has %d files; w is there: %v", len(archives), len(got), there)
		}
	}
}
