package resolve_test

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"jarfs/internal/jartest"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// Two loaders have the same resource. The order decides which copy a program gets.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	platform := openJar(filepath.Join(dir, "platform.jar"), "version.txt", "2.0")
	defer platform.Close()
	job := openJar(filepath.Join(dir, "job.jar"), "version.txt", "1.0")
	defer job.Close()

	chain := resolve.Chain{Parents: []resolve.Layer{{{Archive: platform}}}, Child: resolve.Layer{{Archive: job}}}
	for _, chain.ChildFirst = range []bool{false, true} {
		view := resolve.NewView(chain, 1<<20)
		text, err := fs.ReadFile(view, "version.txt")
		if err != nil {
			log.Panic(err)
		}
		hidden := view.Copies("version.txt")[1]
		fmt.Printf("child first: %t, version %s, hides %s\n", chain.ChildFirst, text, filepath.Base(hidden.Archive().Path()))
	}
	// Output:
	// child first: false, version 2.0, hides job.jar
	// child first: true, version 1.0, hides platform.jar
}

// openJar writes a jar of one file, and opens it.
func openJar(path, name, content string) *jar.Archive {
	if err := os.WriteFile(path, jartest.Deflated(name, content), 0o644); err != nil {
		log.Panic(err)
	}
	archive, err := jar.Open(path, jar.Options{})
	if err != nil {
		log.Panic(err)
	}
	return archive
}
