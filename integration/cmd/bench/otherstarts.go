package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jarfs/integration/maven"
)

// otherStarts times warm and run on class paths other than Spark's.
func (b *bench) otherStarts() {
	b.do(func() error {
		hive, err := maven.Jars("hive")
		common, _ := filepath.Glob(hive + "/hadoop-common-*.jar") // Maven also brings half of a shaded Hadoop
		b.compareStarts("Hive's HPL/SQL", strings.Join(append(common, hive+"/*"), ":"), "org.apache.hive.hplsql.Hplsql", "-e", "PRINT 1 + 2")
		return cmp.Or(err, b.err)
	})
	b.do(func() error {
		source, err := filepath.Abs("integration/testdata/java/Load.java")
		b.exec("javac", "-d", "loader", source)
		return cmp.Or(err, b.err)
	})
	for _, count := range []int{3, 300, 3000} {
		var classes []string
		for i := range count {
			classes = append(classes, fmt.Sprintf("org.shared.Library%dPart0", i))
		}
		b.do(func() error { return os.WriteFile(b.path("each.txt"), []byte(strings.Join(classes, "\n")), 0o644) })
		path := b.generate(count)
		b.compareStarts("Loading a class from each of "+path.name, path.folder+"/*", "Load", "each.txt")
	}
}

func (b *bench) compareStarts(work, classPath string, program ...string) {
	ours, peer := work+" by `jarfs run`, warmed", work+" on `-cp 'jars/*'`"
	through := func(command string) {
		b.exec(b.jarfs, append([]string{command, "mnt", "--", "java", "-cp", "loader"}, program...)...)
	}
	b.mount(classPath)
	b.time("warming "+work, func() { through("warm") })
	b.exec("sync")
	for range b.rounds {
		b.time(ours, func() { through("run") })
		b.time(peer, func() { b.exec("java", append([]string{"-cp", classPath + ":loader"}, program...)...) })
	}
	b.unmount()
	b.print(fmt.Sprintf("%s (in %s)", ours, show(b.median("warming "+work))), b.median(ours), "`-cp 'jars/*'`", b.median(peer))
}
