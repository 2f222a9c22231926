package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jarfs/integration/cluster"
	"jarfs/integration/maven"
	"jarfs/internal/jartest"
	"jarfs/sync/hdfs"
)

// An uploader brings a library up to date with some jars.
type uploader struct {
	name string
	run  func(library string)
}

func (b *bench) uploads() {
	var c *cluster.Cluster
	var kite, sources string
	b.do(func() (err error) { c, err = cluster.Start(0); return err })
	if c == nil {
		return
	}
	defer func() { b.err = errors.Join(b.err, c.Stop()) }()
	b.do(func() (err error) { kite, err = maven.Jars("kite"); return err })
	b.do(func() (err error) { sources, err = filepath.Abs("integration/testdata/java"); return err })
	b.do(func() error {
		return os.WriteFile(b.path("small.jar"), jartest.Deflated("Small.class", jartest.Class("Small"), "data", jartest.Noise(1, 100<<10)), 0o644)
	})
	// Kite runs on the Hadoop client that Spark has.
	classPath := strings.Join(append(b.sparkJars(), kite+"/*", "uploaders", b.path("small.jar")), ":")
	b.exec("javac", "-proc:none", "-cp", classPath, "-d", "uploaders", sources+"/Kite.java", sources+"/OnePerJar.java")

	for _, input := range []struct {
		name   string
		jars   []string
		rounds int
	}{{"one jar of 100 kB", []string{b.path("small.jar")}, b.rounds}, {"Spark's jars", b.sparkJars(), b.rounds/2 | 1}} {
		classes := strings.Fields(b.exec("java", slices.Concat([]string{"-cp", classPath, "OnePerJar"}, input.jars)...))
		ours := []uploader{
			{"`jarfs push`", func(lib string) { b.exec(b.jarfs, slices.Concat([]string{"push", "--library", lib}, input.jars)...) }},
			{"`jarfs prepare`", func(lib string) {
				b.exec(b.jarfs, "prepare", "--library", lib, "--parent", strings.Join(input.jars, ":"))
			}},
			{"`cp` into a mount", func(string) { b.exec("cp", slices.Concat(input.jars, []string{"mnt/"})...) }},
		}
		peers := []uploader{
			{fmt.Sprintf("Kite, on %d of them", len(classes)), func(lib string) {
				b.exec("java", slices.Concat([]string{"-cp", classPath, "Kite", lib}, classes)...)
			}},
			{"`hadoop fs -put -f -t 8`", func(lib string) {
				b.exec("java", c.Shell(slices.Concat([]string{"-put", "-f", "-t", "8"}, input.jars, []string{lib})...).Args[1:]...)
			}},
		}
		if len(input.jars) == 1 {
			peers[0].name = "Kite"
		}
		states := []string{input.name + ", new", input.name + ", unchanged"}
		for range input.rounds {
			for _, u := range slices.Concat(ours, peers) {
				b.inEmptyLibrary(c.URL+"/lib", func(lib string) {
					for _, state := range states {
						b.time(u.name+state, func() { u.run(lib) })
					}
				})
			}
		}
		for _, state := range states {
			// The faster peer is the one to beat.
			peer := slices.MinFunc(peers, func(x, y uploader) int { return int(b.median(x.name+state) - b.median(y.name+state)) })
			for _, u := range ours {
				b.print(u.name+": "+state, b.median(u.name+state), peer.name, b.median(peer.name+state))
			}
		}
	}
}

// inEmptyLibrary also gives work a mount of that library, with nothing staged.
func (b *bench) inEmptyLibrary(url string, work func(url string)) {
	b.do(func() error {
		store, err := hdfs.New(url, hdfs.Options{})
		if err != nil {
			return err
		}
		return errors.Join(store.RemoveAll(b.ctx, "."), store.MkdirAll(b.ctx, ".", 0o755), store.Close(), os.RemoveAll(b.path("empty")))
	})
	b.exec(b.jarfs, "mount", "mnt", "--parent", "uploaders", "--state", "empty", "--library", url)
	work(url)
	b.unmount()
}
