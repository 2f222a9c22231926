package integration

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"jarfs/internal/jartest"
)

// realChain is the start of a command that asks real loaders. See RealChain.java.
const realChain = `java -XX:TieredStopAtLevel=1 -cp "$PROBE:flink/*:$(echo spark/spark-{core,common-utils}* | tr ' ' :)" RealChain `

var (
	chains = flag.Int("chains", 36, "how many random chains to compare with real loaders")

	randomClasses   = []string{"p/A", "p/B", "p/q/A", "pq/A", "r/A", "r/B", "Top"}
	randomResources = []string{"top.txt", "r/é+%.txt", "META-INF/m.txt"}
)

// A dealer makes random jars and class directories, whose every file says where it is.
type dealer struct {
	*site
	*rand.Rand
}

func (d dealer) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dealer) some(choices []string, most int) (chosen []string) {
	for range d.IntN(most + 1) {
		chosen = append(chosen, d.pick(choices...))
	}
	return chosen
}

// files may have one name twice, with different content.
func (d dealer) files(mark string) (files []string) {
	for i := range d.IntN(6) {
		prefix := d.pick("", "", "", "META-INF/versions/"+d.pick("7", "8", "9", "09", "11", "17", "21", "99")+"/")
		if where := fmt.Sprint(mark, "_", i); d.IntN(3) == 0 {
			files = append(files, prefix+d.pick(randomResources...), where)
		} else {
			class := d.pick(randomClasses...)
			files = append(files, prefix+class+".class", jartest.Class(class, where))
		}
	}
	if d.IntN(2) == 0 {
		files = append(files, "META-INF/services/S", "provider."+mark+d.pick("", "\n", "\r\n"))
	}
	return files
}

func (d dealer) jar(path, mark string, refs []string) {
	manifest := "Manifest-Version: 1.0\r\n" + d.pick("", "Multi-Release: true\n", "Multi-Release: true\r\n", "multi-release: TRUE\r", "Multi-Release: true \n")
	if refs != nil {
		header := "Class-Path: " + strings.Join(refs, d.pick(" ", "  ", "\t"))
		for ; len(header) > 60; header = header[60:] {
			manifest += header[:60] + "\n "
		}
		manifest += header + d.pick("\n", "\n", "\n", "\n\n", "")
	}
	content := jartest.Deflated(append(d.files(mark), d.pick("META-INF/MANIFEST.MF", "META-INF/MANIFEST.MF", "meta-inf/manifest.mf"), manifest)...)
	if d.IntN(8) == 0 {
		content = append([]byte("#!/bin/sh\nexit\n"), content...)
	}
	jartest.Write(d, d.path(path), content)
}

// replaced is the entry that some chains stage another version of.
const replaced = "other/f.jar"

func (d dealer) absoluteRefs() []string {
	return []string{"file:" + d.path(replaced), "file://" + d.dir + "/lib/classes/", d.dir + "/lib/link.jar"}
}

func (d dealer) refs() []string {
	return append([]string{
		"a.jar", "b.jar", "./b.jar", "f.jar", "link.jar", url.PathEscape("c d+é.jar"), "deep/a.jar", "deep/e.zip", "../a.jar",
		"../other/b.jar", "../lib/link.jar", "classes/", "classes", "a.jar/", "missing.jar", "bad.jar", "*", "a.jar,b.jar",
		"file:b.jar", "jar:file:b.jar!/",
	}, d.absoluteRefs()...)
}

// deal returns the entries that a class path can have, and the jars to stage.
func (d dealer) deal() (entries, staged []string) {
	entries = []string{"lib/a.jar", "lib/b.jar", "lib/c d+é.jar", "lib/deep/a.jar", "lib/deep/e.zip", "other/b.jar", replaced}
	for i, path := range entries {
		d.jar(path, fmt.Sprint("j", i), d.some(d.refs(), 4))
	}
	d.site.jar("lib/skipped.jar", append(d.files("skipped"), "META-INF/MANIFEST.MF", d.pick("Class-Path: a.jar foo:bar\n", "Class-Path: a.jar\nbad\n"))...)
	jartest.Write(d, d.path("lib/bad.jar"), []byte("<html>"))
	jartest.Write(d, d.path("lib/classes/META-INF/MANIFEST.MF"), []byte("Multi-Release: true\nClass-Path: ../b.jar\n"))
	for file := range slices.Chunk(d.files("dir"), 2) {
		jartest.Write(d, d.path("lib/classes/"+file[0]), []byte(file[1]))
	}
	d.must(os.Symlink("../other/b.jar", d.path("lib/link.jar")))

	for i := range d.IntN(4) {
		staged = append(staged, fmt.Sprintf("staged/%d/s%[1]d.jar", i)) // a copy has no neighbours
		d.jar(staged[i], fmt.Sprint("s", i), d.some(append([]string{"s0.jar", "s1.jar", "s2.jar", "b.jar"}, d.absoluteRefs()...), 2))
	}
	return append(entries, "lib/skipped.jar", "lib/bad.jar", "lib/missing.jar", "lib/classes", "lib/link.jar"), staged
}

// wantWarmed asks again after warming, and reports whether the chain can use its archive.
func (d dealer) wantWarmed(questions, answers string) bool {
	d.Helper()
	if out, err := d.try("jarfs warm mnt -- java Probe " + questions); err != nil {
		if !strings.Contains(out, "no class that an archive could hold") {
			d.Fatalf("%v\n%s", err, out)
		}
		return false
	}
	d.want("java @mnt/.jarfs/args Probe "+questions, answers)
	d.want("jarfs run mnt -- java Probe "+questions+" 2> /dev/null", answers)
	return d.warmings()[0].Unused == ""
}

func TestPromise1RandomChainsMatchRealLoaders(t *testing.T) {
	questions := "'lines META-INF/services/S'"
	for _, class := range randomClasses {
		questions += " 'fields " + strings.ReplaceAll(class, "/", ".") + "'"
	}
	for _, resource := range randomResources {
		questions += " 'resource " + resource + "'"
	}
	var started, archived atomic.Int32
	t.Cleanup(func() {
		if int(started.Load()) == *chains && archived.Load() == 0 {
			t.Error("no chain was compared on a class archive")
		}
	})
	for seed := range *chains {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			started.Add(1)
			d := dealer{newSite(t), rand.New(rand.NewPCG(uint64(seed), 0))}
			d.fetch("spark")
			d.fetch("flink")
			entries, staged := d.deal()

			order, protect, flags := "parent-first", "", ""
			if seed%3 > 0 {
				order = "child-first"
			}
			if seed%3 == 2 {
				protect = d.pick("p", "p.", "p.q.,r.A", "T,pq")
				flags = " --protect " + protect
			}
			flags, loaders := flags+" --order "+order+` --parent "$PROBE"`, ""
			// The real chain has a replacement in the place of the file, so no parent may have that file.
			parents, replace := d.IntN(4), seed%4 == 3
			if replace {
				parents = 0
			}
			for left := parents; left >= 0; left-- {
				classPath, flag := append(d.some(entries, 3), d.pick(entries[:7]...)), "--parent"
				if left == 0 {
					flag = "--child"
				}
				if replace {
					classPath = slices.Insert(classPath, d.IntN(len(classPath)+1), replaced)
				}
				flags += fmt.Sprintf(" %s '%s'", flag, strings.Join(classPath, ":"))
				if left == 0 {
					classPath = append(classPath, staged...)
				}
				loaders += " '" + strings.Join(classPath, ":") + "'"
			}
			d.sh("jarfs mount mnt" + flags)
			for _, path := range staged {
				d.sh("cp " + path + " mnt/")
			}
			t.Log(flags, staged)
			ask := fmt.Sprintf("%s %s '%s' %s -- %s", realChain, order, protect, loaders, questions)
			compared := views
			if replace {
				d.jar("new/f.jar", "new", d.some(d.refs(), 4))
				// From the mount, the wildcard can follow a staged jar's manifest to further jars, such as
				// the replaced one. They come after the chain: see docs/resolution.md.
				compared = slices.DeleteFunc(slices.Clone(views), func(view string) bool { return view == "-cp 'mnt/*'" })
				ask = fmt.Sprintf("cp new/f.jar mnt/; mv %s old; cp new/f.jar %[1]s; %s; mv old %[1]s", replaced, ask)
			}
			answers := d.sh(ask)
			d.wantInViews(compared, questions, answers)
			d.want("jarfs run mnt -- java -XX:TieredStopAtLevel=1 Probe "+questions, answers)
			if order == "parent-first" && parents > 0 && d.wantWarmed(questions, answers) {
				archived.Add(1)
			}
		})
	}
}
