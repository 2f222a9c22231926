package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jarfs/integration/cluster"
	"jarfs/integration/maven"
	"jarfs/internal/jartest"
)

// An uploader brings a library up to date with some jars.
type uploader struct {
	name string
	run  func()
}

func (b *bench) pusher(library string, jars []string) uploader {
	return uploader{"`jarfs push`", func() { b.exec(b.jarfs, slices.Concat([]string{"push", "--library", library}, jars)...) }}
}

func (b *bench) preparer(library, classPath string) uploader {
	return uploader{"`jarfs prepare`", func() { b.exec(b.jarfs, "prepare", "--library", library, "--parent", classPath) }}
}

func (b *bench) putter(c *cluster.Cluster, library string, jars []string, flags ...string) uploader {
	command := append([]string{"-put", "-f"}, flags...)
	return uploader{"`hadoop fs " + strings.Join(command, " ") + "`", func() {
		b.exec("java", c.Shell(slices.Concat(command, jars, []string{library})...).Args[1:]...)
	}}
}

// kite runs on the Hadoop client that Spark has. It finds a jar by a class, and so misses those that have none.
func (b *bench) kite(library string, jars []string) uploader {
	var kite, sources string
	b.do(func() (err error) { kite, err = maven.Jars("kite"); return err })
	b.do(func() (err error) { sources, err = filepath.Abs("integration/testdata/java"); return err })
	classPath := strings.Join(append(b.sparkJars(), kite+"/*", "uploaders", b.path("small.jar")), ":")
	b.exec("javac", "-proc:none", "-cp", classPath, "-d", "uploaders", sources+"/Kite.java", sources+"/OnePerJar.java")
	classes := strings.Fields(b.exec("java", slices.Concat([]string{"-cp", classPath, "OnePerJar"}, jars)...))
	name := "Kite"
	if len(classes) < len(jars) {
		name = fmt.Sprintf("Kite, on %d of them", len(classes))
	}
	return uploader{name, func() { b.exec("java", slices.Concat([]string{"-cp", classPath, "Kite", library}, classes)...) }}
}

// A workload names the samples of some jars, when they are new to the library and when they are not.
type workload string

func (w workload) fresh() string     { return string(w) + ", new" }
func (w workload) unchanged() string { return string(w) + ", unchanged" }
func (w workload) states() []string  { return []string{w.fresh(), w.unchanged()} }

func (b *bench) timeTwice(u uploader, w workload) {
	for _, state := range w.states() {
		b.time(u.name+state, u.run)
	}
}

// compare prints a row, and how many rounds are behind it.
func (b *bench) compare(ours, peer uploader, state string) {
	if b.err != nil {
		return // there may be no samples
	}
	b.print(b.withRounds(ours.name+": "+state, ours.name+state), b.median(ours.name+state), b.withRounds(peer.name, peer.name+state), b.median(peer.name+state))
}

func (b *bench) withRounds(text, label string) string {
	switch n := len(b.samples[label]); n {
	case b.rounds:
		return text
	case 1:
		return text + " (1 round)"
	default:
		return fmt.Sprintf("%s (%d rounds)", text, n)
	}
}

func (b *bench) uploads() {
	b.onHDFS(func(c *cluster.Cluster, library string) {
		b.do(func() error {
			return os.WriteFile(b.path("small.jar"), jartest.Deflated("Small.class", jartest.Class("Small"), "data", jartest.Noise(1, 100<<10)), 0o644)
		})
		b.uploadOneJar(c, library)
		b.uploadSpark(c, library)
	})
}

func (b *bench) uploadOneJar(c *cluster.Cluster, library string) {
	const w = workload("one jar of 100 kB")
	jars := []string{b.path("small.jar")}
	ours := []uploader{b.pusher(library, jars), b.preparer(library, jars[0]), {"`cp` into a mount", func() { b.copyIn(jars) }}}
	peers := []uploader{b.kite(library, jars), b.putter(c, library, jars, "-t", "8")}
	for range b.rounds {
		for _, u := range slices.Concat(ours, peers) {
			b.startAfresh(library)
			b.inNewMount(library, func() { b.timeTwice(u, w) })
		}
	}
	for _, state := range w.states() {
		// The faster peer is the one to beat.
		peer := slices.MinFunc(peers, func(x, y uploader) int { return cmp.Compare(b.median(x.name+state), b.median(y.name+state)) })
		for _, u := range ours {
			b.compare(u, peer, state)
		}
	}
}

// uploadSpark lets the peers that send one jar at a time do so once, as that can take them a minute.
func (b *bench) uploadSpark(c *cluster.Cluster, library string) {
	const w = workload("Spark's jars")
	jars := b.sparkJars()
	push, prepare := b.pusher(library, jars), b.preparer(library, strings.Join(jars, ":"))
	put, threaded, kite := b.putter(c, library, jars), b.putter(c, library, jars, "-t", "8"), b.kite(library, jars)
	for round := range b.rounds/2 | 1 {
		contenders := []uploader{push, threaded, prepare}
		if round == 0 {
			contenders = append(contenders, put, kite)
		}
		for _, u := range contenders {
			b.startAfresh(library)
			b.timeTwice(u, w)
		}
		if round > 0 {
			b.time(kite.name+w.unchanged(), kite.run) // on what prepare has left, which is Kite's own layout
		}
	}
	for _, state := range w.states() {
		b.compare(push, put, state)
		b.compare(push, threaded, state)
		b.compare(prepare, kite, state)
		b.compare(prepare, threaded, state)
	}
}
