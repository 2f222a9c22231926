package main

import (
	"fmt"
	"os"
	"path/filepath"

	"jarfs/integration/cluster"
	"jarfs/internal/jartest"
)

// growth shows whether ten times the jars take ten times as long to write. 1x is linear.
func (b *bench) growth() {
	const few, many = 300, 3000
	const warmUp, small, large = workload("warming up"), workload("300 small jars"), workload("3,000 small jars")
	fewJars, manyJars := b.smallJars(few), b.smallJars(many)
	var uploaders []uploader
	b.onHDFS(func(_ *cluster.Cluster, library string) {
		round := func(w workload, jars []string) {
			uploaders = []uploader{
				b.pusher(library, jars), b.preparer(library, filepath.Dir(jars[0])+"/*"), {"`cp` into a mount", func() { b.copyIn(jars) }},
			}
			for _, u := range uploaders {
				b.startAfresh(library)
				b.inNewMount(library, func() { b.timeTwice(u, w) })
			}
			b.inNewMount(library, func() { b.time(remounted+w.unchanged(), func() { b.copyIn(jars) }) })
		}
		round(warmUp, fewJars)
		for range b.rounds/4 | 1 {
			round(large, manyJars) // first, so that the cluster's JIT does not flatter them
			round(small, fewJars)
		}
	})
	if b.err != nil {
		return
	}
	row := func(name, ofMany, ofFew string) {
		b.print(b.withRounds(name+": "+ofMany, name+ofMany), b.median(name+ofMany), "ten times that of "+string(small), many/few*b.median(name+ofFew))
	}
	for _, u := range uploaders {
		row(u.name, large.fresh(), small.fresh())
		row(u.name, large.unchanged(), small.unchanged())
	}
	row(remounted, large.unchanged(), small.unchanged())
}

// smallJars makes jars of one class each, in a directory of their own.
func (b *bench) smallJars(count int) (jars []string) {
	dir := fmt.Sprint("small-", count)
	b.do(func() error { return os.Mkdir(b.path(dir), 0o755) })
	for i := range count {
		class := fmt.Sprintf("org/lib%d/Main", i)
		content := jartest.Deflated("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n", class+".class", jartest.Class(class))
		jars = append(jars, fmt.Sprintf("%s/lib-%04d.jar", dir, i))
		b.do(func() error { return os.WriteFile(b.path(jars[i]), content, 0o644) })
	}
	return jars
}
