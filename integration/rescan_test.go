package integration

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"jarfs/internal/jartest"
)

// awaitFile waits until the tree has that content under name, or lacks the name if content is "".
func (s *site) awaitFile(name, content string) {
	s.Helper()
	s.await(fmt.Sprintf("%q in %s", content, name), func() bool {
		got, err := os.ReadFile(s.path("mnt/" + name))
		return content == "" && os.IsNotExist(err) || content != "" && string(got) == content
	})
}

func (s *site) awaitWarning(text string) {
	s.Helper()
	s.await("a warning with "+text, func() bool {
		return slices.ContainsFunc(s.status().Warnings, func(w string) bool { return strings.Contains(w, text) })
	})
}

// A step changes the layers, after which the tree must have the content.
type step struct{ script, name, content string }

func (s *site) follow(steps ...step) {
	s.Helper()
	for _, step := range steps {
		if before, _ := os.ReadFile(s.path("mnt/" + step.name)); string(before) == step.content { // and the kernel now has it cached
			s.Fatalf("%s: %s is %q already", step.script, step.name, before)
		}
		s.sh(step.script)
		s.awaitFile(step.name, step.content)
	}
}

func TestJarsAreLive(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, v := range []string{"1", "2", "3", "4"} {
		jartest.Write(t, s.path(v+".jar"), jartest.Stored("p/x", v, "only"+v+"/y", v))
	}
	s.jar("naming.jar", "META-INF/MANIFEST.MF", "Class-Path: ../named.jar\n")
	s.sh(`touch -d 2020-01-01 ?.jar; mkdir -p v1/lib v2/lib; ln -s v1 current; cp -p 1.jar v1/lib/m.jar
		jarfs mount mnt --parent "late/first.jar:current/lib/*:$PROBE"`)
	s.follow(
		step{"cp 2.jar v1/lib/a.jar", "p/x", "2"},
		step{"rm v1/lib/a.jar", "only2/y", ""},
		step{"cp -p 2.jar v1/lib/m.jar", "p/x", "2"}, // the same inode, size and time
		step{"cp -p 3.jar new; mv new v1/lib/m.jar", "p/x", "3"},
		step{"ln v1/lib/m.jar elsewhere; cp 4.jar elsewhere", "p/x", "4"},
		step{"cp 1.jar v2/lib/; ln -sfn v2 current", "p/x", "1"},
		step{"cp naming.jar v2/lib/; cp 2.jar v2/named.jar", "only2/y", "2"},
		step{"cp 3.jar v2/named.jar", "only3/y", "3"},
		step{"mv v2 gone", "p/x", ""},
		step{"mv gone v2", "p/x", "1"},
		step{"mkdir late; cp 4.jar late/first.jar", "p/x", "4"},
	)
	s.want("ls mnt", s.sh(`(echo META-INF; ls "$PROBE"; printf '%s\n' only1 only3 only4 p) | sort`))
	s.wantInEveryView("'resource p/x' 'resource only3/y'", "4", "3")
	s.want(`jarfs which --mount mnt p/x | grep -o '[a-z0-9]*\.jar' | sed -n 1,3p`, "first.jar\n1.jar\nnamed.jar")
	s.want(`grep -c 'msg=added.*/late/first.jar' home/.local/state/jarfs/*/jarfs.log`, "1")

	fds := fmt.Sprintf("ls -l /proc/%d/fd", s.status().Pid)
	s.await("the replaced jars to be closed", func() bool {
		out, _ := s.try(fds) // a descriptor may close while it is listed
		return strings.Contains(out, "first.jar") && !strings.Contains(out, "/v1/")
	})
}

func TestClassDirectoriesAreLive(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("base.jar", "p/x", "base")
	s.sh(`mkdir -p classes/p; printf one > classes/p/x; touch -d 2020-01-01 classes/p/x; ln -s ../../target classes/p/link
		jarfs mount mnt --child classes:base.jar; ls mnt/p`)
	s.follow(
		step{"printf two > classes/p/x; touch -d 2020-01-01 classes/p/x", "p/x", "two"},
		step{"mkdir -p classes/q/r; printf new > classes/q/r/y", "q/r/y", "new"},
		step{"printf more >> classes/q/r/y", "q/r/y", "newmore"},
		step{"printf far > target", "p/link", "far"},
		step{"printf away > target", "p/link", "away"},
		step{"rm -r classes/q/r; printf file > classes/q/r", "q/r", "file"},
	)
	s.want("ls mnt/p", "link\nx")
	s.follow(
		step{"mv classes old", "p/x", "base"},
		step{"mkdir -p classes/p; printf rebuilt > classes/p/x", "p/x", "rebuilt"},
	)
	s.want("ls mnt mnt/p", "mnt:\np\n\nmnt/p:\nx")
}

func TestStagedJarsFollowTheLayers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("lib/m.jar", "p/x", "m")
	s.jar("original.jar", "p/x", "original")
	s.jar("dep.jar", "p/dep", "dep")
	s.jar("a.jar", "p/x", "staged", "META-INF/MANIFEST.MF", "Class-Path: ../beside.jar\n")
	s.sh("jarfs mount mnt --child 'lib/*'; cp a.jar mnt/")
	s.follow(
		step{"cp original.jar lib/a.jar", "p/x", "staged"}, // whose place it takes
		step{"cp dep.jar beside.jar", "p/dep", "dep"},
		step{"rm lib/a.jar", "p/x", "m"},
	)
	s.awaitFile("p/dep", "")
}

func TestHalfWrittenJarsAreLeftOut(t *testing.T) {
	t.Parallel()
	inner := string(jartest.Deflated("p/x", "inner"))
	whole := jartest.Stored("lib/inner.jar", inner, "p/filler", jartest.Noise(1, 200_000), "p/x", "whole")
	holed := bytes.Clone(whole)
	clear(holed[100_000:bytes.LastIndex(holed, []byte("whole"))])
	for name, part := range map[string][]byte{
		"cut short":            whole[:len(whole)-10],
		"ends in an inner jar": whole[:bytes.Index(whole, []byte(inner))+len(inner)],
		"end written first":    holed,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.jar("lib/z.jar", "p/x", "z")
			s.sh("jarfs mount mnt --parent 'lib/*'")
			jartest.Write(t, s.path("part"), part)
			s.sh("mv part lib/a.jar")
			s.awaitWarning("a.jar\": ")
			s.want("cat mnt/p/x; ls mnt/.jarfs/jars", "z0001-z.jar")
			jartest.Write(t, s.path("lib/a.jar"), whole)
			s.awaitFile("p/x", "whole")
			s.want("grep -c warning mnt/.jarfs/status || :", "0")
		})
	}
}

func TestPromise2WhileAJarIsRewritten(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const versions, size = 6, 1<<20 + 50_000 // more than one chunk
	var contents []string
	var jars [][]byte
	for v := range versions {
		contents = append(contents, jartest.Noise(byte(v), size-v%2*1_000_000))
		jars = append(jars, jartest.Stored("p/x", contents[v]))
	}
	jartest.Write(t, s.path("a.jar"), jars[0])
	jartest.Write(t, s.path("classes/q/x"), []byte(contents[0]))
	s.sh("jarfs mount mnt --parent a.jar:classes")

	var stop atomic.Bool
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop.Store(true)
	for _, name := range []string{"mnt/p/x", "mnt/q/x"} {
		readers.Go(func() {
			for !stop.Load() {
				// A loose file is what it is at any moment, which may be the start of a version.
				got, err := os.ReadFile(s.path(name))
				if !slices.ContainsFunc(contents, func(c string) bool {
					return c == string(got) || (err != nil || name == "mnt/q/x") && strings.HasPrefix(c, string(got))
				}) {
					t.Errorf("%s gave %d bytes of no version, and %v", name, len(got), err)
					return
				}
			}
		})
	}
	for v := 1; v < versions; v++ {
		unread, err := os.Open(s.path("mnt/p/x"))
		s.must(err)
		s.must(os.Truncate(s.path("a.jar"), 1000))
		jartest.Write(t, s.path("a.jar"), jars[v])
		jartest.Write(t, s.path("classes/q/x"), []byte(contents[v]))
		s.awaitFile("p/x", contents[v])
		s.awaitFile("q/x", contents[v])
		if got, err := io.ReadAll(unread); !strings.HasPrefix(contents[v-1], string(got)) || err == nil && string(got) != contents[v-1] {
			t.Errorf("a file that was open gave %d other bytes, and %v", len(got), err)
		}
		s.must(unread.Close())
	}
}

func TestSighupReadsEverythingAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, lib := s.hdfs()
	s.jar("remote.jar", "p/remote", "one")
	before, after := jartest.Stored("p/x", "old"), jartest.Stored("p/x", "new")
	file, err := os.OpenFile(jartest.Write(t, s.path("a.jar"), before), os.O_RDWR, 0)
	s.must(err)
	defer file.Close()
	mapped, err := syscall.Mmap(int(file.Fd()), 0, len(before), syscall.PROT_WRITE, syscall.MAP_SHARED)
	s.must(err)
	defer func() { s.must(syscall.Munmap(mapped)) }()
	copy(mapped, before) // the page is dirty from here on, so a store does not move the file's times

	push := "jarfs push --library hdfs://" + lib + " remote.jar"
	s.sh(push + "; jarfs mount mnt --parent 'a.jar:hdfs://" + lib + "/*'")
	s.want("cat mnt/p/x mnt/p/remote", "oldone")
	copy(mapped, after)
	s.jar("remote.jar", "p/remote", "two")
	s.sh(push)
	s.must(syscall.Kill(s.status().Pid, syscall.SIGHUP))
	s.awaitFile("p/x", "new")
	s.awaitFile("p/remote", "two")
}

func TestAFailedRescanKeepsTheView(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("lib/z.jar", "p/x", "z")
	s.jar("a.jar", "p/x", "a")
	s.sh("jarfs mount mnt --child 'lib/*'; cp a.jar $'lib/a\\n.jar'")
	s.awaitWarning("as it was until this is mended")
	s.want("cat mnt/p/x", "z")
	s.refused("jarfs conflicts --mount mnt --check", "out of date")
	s.follow(step{"mv lib/a*.jar lib/a.jar", "p/x", "a"})
	s.sh("jarfs conflicts --mount mnt --check")
}

func TestAnEmptiedClassPathIsNotTheWorkingDirectory(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("lib/a.jar", "p/x", "a")
	s.sh("jarfs mount mnt --parent 'lib/*'")
	s.follow(step{"rm lib/a.jar", "p/x", ""})
	s.refused(`here=$PWD; cd "$PROBE"; java "@$here/mnt/.jarfs/args" Probe`, "Could not find or load main class")
	s.sh("jarfs status mnt; jarfs conflicts --mount mnt")
}

func TestAJobRightAfterABuildGetsItsJars(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, v := range []string{"0", "1", "2", "3"} {
		s.jar("v"+v+"/app-"+v+".jar", "v", v)
	}
	s.sh(`ln -s v0 current; jarfs mount mnt --parent "$PROBE:current/*"`)
	s.want("ln -sfn v1 current; jarfs run mnt -- java Probe 'resource v'", "1")
	s.want("ln -sfn v2 current; java @mnt/.jarfs/args Probe 'resource v'", "2")
	s.want("ln -sfn v3 current; grep -o 'app-.' mnt/.jarfs/classpath", "app-3")
}

// Each look at the status would rescan if the layers seemed to have changed.
func TestOddLayersComeToRest(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("a.jar", "META-INF/MANIFEST.MF", "Class-Path: conf/\n")
	s.jar("b.jar", "p/x", "b")
	s.jar("z.jar", "p/x", "z")
	s.sh("touch conf; ln -s b.jar/ slash.jar; cat a.jar b.jar > joined.jar; ln -s z.jar link.jar; jarfs mount mnt --parent a.jar:joined.jar:link.jar:slash.jar")
	if first, second := s.status().Indexed, s.status().Indexed; !first.Equal(second) {
		t.Errorf("nothing has changed, and it was scanned at %s and at %s", first, second)
	}
	s.want("chmod g+w joined.jar; grep -c joined.jar mnt/.jarfs/classpath; cat mnt/p/x", "1\nb")
	s.want("rm joined.jar; ln -sfn mnt/app.jar link.jar; grep -c z.jar mnt/.jarfs/classpath || :", "0")
	s.follow(step{"ln -sfn z.jar link.jar", "p/x", "z"})
}
