package integration

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"jarfs/internal/jartest"
)

// Each tool copies in.jar to mnt/app.jar, and leaves in want.jar what must arrive.
var copyTools = map[string]string{
	"cp":              "cp in.jar mnt/app.jar",
	"cp -p":           "chmod 400 in.jar; cp -p in.jar mnt/app.jar",
	"cp sparse":       "cp --sparse=always in.jar mnt/app.jar",
	"cp --backup":     "cp --backup in.jar mnt/app.jar; rm -f mnt/app.jar~",
	"mv":              "mv in.jar mnt/app.jar",
	"install":         "install -m 755 in.jar mnt/app.jar",
	"rsync":           "rsync -a in.jar mnt/app.jar",
	"rsync --inplace": "rsync -a --inplace in.jar mnt/app.jar",
	"cat":             "cat in.jar > mnt/app.jar",
	"dd":              "dd if=in.jar of=mnt/app.jar bs=7001 conv=fsync status=none",
	"dd notrunc":      "dd if=in.jar of=mnt/app.jar conv=notrunc bs=64k status=none",
	"curl -o":         `curl -sS -o mnt/app.jar "file://$PWD/want.jar"`,
	"part, then mv":   "head -c 999 in.jar > mnt/app.jar.part; tail -c +1000 in.jar >> mnt/app.jar.part; mv mnt/app.jar{.part,}",
	"Files.copy":      `java -cp "$PROBE" Probe 'copy in.jar mnt/app.jar'`,
	"jar cf":          "unzip -qo in.jar -d files; jar cf mnt/app.jar -C files .; cat mnt/app.jar > want.jar",
}

func TestPromise3EveryCopyToolStagesAndPublishes(t *testing.T) {
	for name, script := range copyTools {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.mountBase("--library lib")
			for i, version := range []string{"new", "over an older copy"} {
				s.sh("rm -f in.jar")
				jartest.Write(t, s.path("in.jar"), jartest.Stored(
					"p/version", version, "p/noise", jartest.Noise(byte(i), (i+1)*300_000), "p/zeros", strings.Repeat("\x00", 200_000)))
				s.sh("cat in.jar > want.jar; " + script)
				s.want("cat mnt/p/version", version)
				s.want("cmp want.jar mnt/app.jar; cmp want.jar lib/app.jar; cat lib/app.jar.md5", s.sh("md5sum < want.jar")[:32])
				s.want("ls -A mnt lib | xargs; find lib/.jarfs -type f", "lib: .jarfs app.jar app.jar.md5 mnt: .jarfs .jarfs.jar "+
					map[bool]string{true: "META-INF "}[name == "jar cf"]+"app.jar p")
				s.wantStaged("app.jar uploaded")
				if failed := s.status().Failed; len(failed) > 0 {
					t.Errorf("the status has failures: %+v", failed)
				}
			}
		})
	}
}

func TestPromise3ChangesShowThroughTheKernelsCaches(t *testing.T) {
	s := newSite(t)
	s.mountBase("")
	s.jar("1.jar", "p/a", "1", "p/gone", "1", "p/q/r/deep", "1", "top", "1", "com/x/y", "1", "META-INF/services/S", "one")
	s.jar("2.jar", "p/a", "22", "p/q", "22", "top", "22", "com", "22", "META-INF/services/S", "second")
	s.jar("other.jar", "META-INF/services/S", "other")
	s.sh("cp other.jar mnt/")
	const look = `for f in p/a p/gone p/q p/q/r/deep top com com/x/y META-INF/services/S; do
		if [ -d mnt/$f ]; then echo dir; elif [ -e mnt/$f ]; then echo $(cat mnt/$f); else echo -; fi; done | xargs`
	const none, one, two = "- - - - - - - other", "1 1 dir 1 1 dir 1 other one", "22 - 22 - 22 22 - other second"
	s.want(look, none)
	for range 3 {
		s.want("cp 1.jar mnt/app.jar; "+look, one)
		s.want("cp 2.jar mnt/app.jar; "+look, two)
		s.want("rsync -a 1.jar mnt/app.jar; "+look, one)
		s.want("rsync -a 2.jar mnt/app.jar; "+look, two)
		s.want("install 1.jar mnt/app.jar; "+look, one)
		s.want("rm mnt/app.jar; "+look, none)
	}
}

func TestPromise3NoToolSkipsARebuildOfTheSameSizeAndTime(t *testing.T) {
	s := newSite(t)
	s.mountBase("")
	for i := range 2 {
		jartest.Write(t, s.path(fmt.Sprint(i, ".jar")), jartest.Stored("v", fmt.Sprint(i)))
	}
	for _, tool := range []string{"rsync -a", "rsync -u", "cp -u"} {
		s.want("for i in 0 1 0 1; do cp $i.jar app.jar; "+tool+" app.jar mnt/; cat mnt/v; done", "0101")
	}
	s.want("stat -c %Y mnt/app.jar > before; cp 0.jar mnt/app.jar; stat -c %Y mnt/app.jar | sort -u - before | wc -l", "2")
}

func TestFsyncPassesUntilTheJarIsWhole(t *testing.T) {
	s := newSite(t)
	s.mountBase("--library lib")
	jar := jartest.Deflated("v", "synced")
	file, err := os.Create(s.path("mnt/app.jar"))
	s.must(err)
	defer file.Close()
	for part := range slices.Chunk(jar, 50) {
		_, err := file.Write(part)
		s.must(errors.Join(err, file.Sync()))
	}
	if published, err := os.ReadFile(s.path("lib/app.jar")); !bytes.Equal(published, jar) {
		t.Errorf("the library has %d bytes, %v", len(published), err)
	}
}

// The two builds differ only in their headers, so any mixture of them has the right CRCs.
func TestPromise3AnOverwriteThatStopsStagesNoMixture(t *testing.T) {
	s := newSite(t)
	s.mountBase("--library lib")
	files := map[string]string{"a": jartest.Noise(1, 5000), "b": jartest.Noise(2, 5000)}
	for i, name := range []string{"old.jar", "new.jar"} {
		jartest.Write(t, s.path(name), newEdition(files, zip.Store, time.Unix(1e9+int64(i)*1000, 0)).bytes)
	}
	const stops = "dd if=new.jar bs=1000 count=1 conv=notrunc,fsync of="
	s.sh("cp old.jar mnt/app.jar; cp old.jar mnt/app.jar.part")
	s.refused(stops+"mnt/app.jar", "Invalid argument")
	s.refused(stops+"mnt/app.jar.part; mv mnt/app.jar{.part,}", "cannot move")
	s.sh("cmp old.jar mnt/app.jar; cmp old.jar lib/app.jar")

	// This rsync writes only the first block, and says that it has done by setting the length.
	s.sh("cp old.jar patched.jar; " + stops + "patched.jar; rsync --inplace --no-whole-file patched.jar mnt/app.jar; cmp patched.jar lib/app.jar")
}

func TestTheOrderOfStagedJars(t *testing.T) {
	s := newSite(t)
	s.jar("child/one.jar", "who", "one", "only", "one")
	s.jar("child/two.jar", "who", "two")
	s.jar("in.jar", "who", "staged")
	const flags, order = "--child 'child/one.jar:child/*' --library lib", "ls mnt/.jarfs/jars | cut -c 6- | xargs"
	s.mountBase(flags)

	s.sh("for name in z.jar base.jar A.Jar; do cp in.jar mnt/$name; done")
	s.want(order+"; cat mnt/who", "base.jar one.jar two.jar z.jar base.jar A.Jar.jar\none")
	s.want("cp in.jar mnt/one.jar; test ! -e mnt/only; "+order+"; cat mnt/who", "base.jar one.jar two.jar z.jar base.jar A.Jar.jar\nstaged")
	s.want("rm mnt/one.jar mnt/z.jar; ls lib/z.jar; cat mnt/only", "lib/z.jar\none")

	s.sh("jarfs unmount mnt")
	s.mountBase(flags)
	s.sh("cp in.jar mnt/z.jar; mv mnt/base.jar mnt/moved.jar; cmp in.jar lib/moved.jar")
	s.wantStaged("z.jar unchanged", "A.Jar uploaded", "moved.jar uploaded")
}

func TestWhatIsNotAWholeJarFailsTheCopy(t *testing.T) {
	s := newSite(t)
	s.mountBase("--library lib")
	inner := jartest.Deflated("inner", "inner")
	fat := jartest.Stored("lib/inner.jar", string(inner), "after", "after")
	old := jartest.Stored("p/v", jartest.Noise(1, 5000))
	jartest.Write(t, s.path("old.jar"), old)
	s.sh("cp old.jar mnt/app.jar")
	for _, content := range [][]byte{[]byte("<html>"), old[:len(old)-1], fat[:bytes.Index(fat, inner)+len(inner)]} {
		jartest.Write(t, s.path("bad.jar"), content)
		for _, script := range []string{
			"cp bad.jar mnt/app.jar", "cat bad.jar > mnt/app.jar", "rsync -a bad.jar mnt/app.jar", "cp bad.jar mnt/new.jar",
			"cat bad.jar >> mnt/app.jar",
		} {
			s.refused(script, "Invalid argument")
			s.want("cmp old.jar mnt/app.jar; cmp old.jar lib/app.jar; test ! -e mnt/new.jar; test ! -e lib/new.jar; wc -c < mnt/p/v", "5000")
		}
		s.refused("mv bad.jar mnt/new.jar", "Invalid argument")
		s.sh("test -e bad.jar")
	}
	s.wantFailure("app.jar", "not a whole jar")

	// A writer that does not truncate, and stops early, leaves the old zip directory whole.
	jartest.Write(t, s.path("same-size.jar"), jartest.Stored("p/v", jartest.Noise(2, 5000)))
	s.refused("dd if=same-size.jar of=mnt/app.jar conv=notrunc bs=1000 count=1", "Invalid argument")
	s.wantFailure("app.jar", "not to its end")
	s.refused("dd if=same-size.jar of=mnt/app.jar conv=notrunc bs=1000 skip=1 seek=1", "Invalid argument")
	s.wantFailure("app.jar", "CRC")

	s.sh("touch mnt/app.jar; : > mnt/app.jar; cmp old.jar mnt/app.jar")
	s.await("the empty copy to be reported", func() bool { return strings.Contains(s.sh("jarfs status mnt"), "nothing was written") })

	s.sh("cp old.jar mnt/app.jar; cp old.jar mnt/new.jar; ! grep failed mnt/.jarfs/status")
	s.await("the spool to empty", func() bool { return s.sh("ls "+s.status().State+"/spool") == "" })
}

func TestNamesThatAreRefused(t *testing.T) {
	s := newSite(t)
	s.mountBase("")
	s.refused("cp base.jar mnt/notes.txt", "not permitted")
	s.wantFailure("notes.txt", `only plain files with ".jar" in their name`)
	s.refused("cp base.jar mnt/a:b.jar", "Invalid argument")
	s.wantFailure("a:b.jar", "rename the jar")
	s.refused(`cp base.jar mnt/$'a\nuploaded  forged.jar'`, "Invalid argument")
	s.sh("! grep ^uploaded mnt/.jarfs/status")
	longest := strings.Repeat("n", 247) + ".jar"
	s.refused("cp base.jar mnt/n"+longest, "Invalid argument")
	s.sh("cp base.jar mnt/" + longest)
	s.wantStaged(longest + " uploaded")
}

func TestAJarInsideAJarIsHiddenByAStagedOne(t *testing.T) {
	s := newSite(t)
	s.jar("outer.jar", "inner.jar", "nested")
	s.jar("in.jar", "a", "a")
	s.want("jarfs mount mnt --parent outer.jar; cp in.jar mnt/inner.jar; cmp in.jar mnt/inner.jar; ls mnt; rm mnt/inner.jar; cat mnt/inner.jar",
		"a\ninner.jar\nnested")
}

func TestPromise4NobodySeesPartOfAJar(t *testing.T) {
	s := newSite(t)
	s.mountBase("--library lib")
	s.sh("cp base.jar mnt/old.jar")
	jar := jartest.Deflated("p/new", "new")
	// tee writes, since each process that we start would close, and so flush, a file that we had open.
	writer := s.command("exec tee mnt/old.jar mnt/new.jar")
	in, err := writer.StdinPipe()
	s.must(err)
	s.must(writer.Start())
	_, err = in.Write(jar[:20])
	s.must(err)
	s.await("the first bytes", func() bool { out, _ := s.try("stat -c %s mnt/new.jar"); return out == "20" })

	s.want("cmp base.jar mnt/old.jar; ls mnt lib | xargs", "lib: old.jar old.jar.md5 mnt: old.jar p")
	s.refused("cat mnt/new.jar", "busy")

	_, err = in.Write(jar[20:])
	s.must(errors.Join(err, in.Close(), writer.Wait()))
	s.want("cmp mnt/old.jar mnt/new.jar; cat mnt/p/new", "new")
}

func TestPromise4WritersRaceBesideAReader(t *testing.T) {
	s := newSite(t)
	s.mountBase("--library lib")
	whole := map[string]bool{}
	tools := []string{"cp %s mnt/app.jar", "cp %s mnt/app.jar", "cat %s > mnt/app.jar", "rsync -a %s mnt/app.jar"}
	for i := range tools {
		content := jartest.Noise(byte(i), 200_000+i*50_000)
		jar := jartest.Stored("app/data", content)
		jartest.Write(t, s.path(fmt.Sprint(i, ".jar")), jar)
		whole[string(jar)], whole[content] = true, true
	}
	s.sh("cp 0.jar mnt/app.jar")

	var writers sync.WaitGroup
	for i, tool := range tools {
		writers.Go(func() {
			if out, err := s.try("for _ in {1..25}; do " + fmt.Sprintf(tool, fmt.Sprint(i, ".jar")) + "; done"); err != nil {
				t.Errorf("%s: %v\n%s", tool, err, out)
			}
		})
	}
	done := make(chan struct{})
	go func() { writers.Wait(); close(done) }()
	for reading := true; reading; {
		for _, name := range []string{"mnt/app.jar", "mnt/app/data", "lib/app.jar"} {
			if content, err := os.ReadFile(s.path(name)); !whole[string(content)] {
				t.Errorf("%s: %d bytes, %v", name, len(content), err)
			}
		}
		select {
		case <-done:
			reading = false
		default:
		}
	}
	s.want("cmp mnt/app.jar lib/app.jar; unzip -p lib/app.jar | cmp - mnt/app/data; cat lib/app.jar.md5", s.sh("md5sum < lib/app.jar")[:32])
}

// The small disks are in a mount namespace, so that the test needs no root and can leave nothing behind.
func TestAFullDiskFailsTheCopy(t *testing.T) {
	for _, full := range []string{"state", "lib"} {
		t.Run(full, func(t *testing.T) {
			s := newSite(t)
			s.jar("old.jar", "v", "old")
			s.jar("big.jar", "v", jartest.Noise(1, 2<<20))
			jartest.Write(t, s.path("script"), []byte(`
				mkdir `+full+`; mount -t tmpfs -o size=1m tmpfs `+full+`
				jarfs mount mnt --child "$PROBE" --state state --library lib
				trap 'jarfs unmount mnt' EXIT
				cp old.jar mnt/app.jar
				if cp big.jar mnt/app.jar 2> error; then exit 1; fi
				grep -q 'No space left on device' error
				grep -q 'failed *app.jar.*no space left on device' mnt/.jarfs/status
				cmp old.jar mnt/app.jar; cmp old.jar lib/app.jar; cat mnt/v
				# The failed copy gives its room back, though not before cp has ended.
				for _ in {1..6000}; do cp old.jar mnt/next.jar 2> error && break; sleep 0.01; done
				cmp old.jar lib/next.jar`))
			unshare := "unshare --mount "
			if os.Getuid() != 0 {
				unshare += "--map-root-user "
			}
			s.want(unshare+"bash -eu script", "old")
		})
	}
}
