package integration

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"jarfs/internal/jartest"
)

func TestFSOnARealMount(t *testing.T) {
	s := newSite(t)
	s.jar("parent.jar", "p/a", "a", "p/q/empty", "", "void/", "", "META-INF/services/S", "one", "top é", "top")
	s.jar("app.jar", "p/a", "hidden", "app/b", "b", "META-INF/services/S", "two")
	s.sh("jarfs mount mnt --parent parent.jar; cp app.jar mnt/; cp app.jar mnt/app.jar.part")
	s.must(fstest.TestFS(os.DirFS(s.path("mnt")), "p/a", "p/q/empty", "void", "top é", "app/b", "META-INF/services/S",
		"app.jar", "app.jar.part", ".jarfs.jar", ".jarfs/args", ".jarfs/classpath", ".jarfs/index", ".jarfs/status",
		".jarfs/mount.json", ".jarfs/jars/0002-app.jar"))
}

func TestUnixTools(t *testing.T) {
	s := newSite(t)
	big := jartest.Noise(1, 5<<20+3)
	files := []string{"p/a.txt", "a needle\n", "p/big", big, "p/q/" + strings.Repeat("n", 255), "long"}
	for i := range 3000 { // a listing of many pages
		files = append(files, fmt.Sprint("many/", i), fmt.Sprint(i))
	}
	s.jar("parent.jar", files...)
	jartest.Write(t, s.path("classes/c/D.class"), []byte("loose needle"))
	const mount = "jarfs mount mnt --parent parent.jar --child classes"
	s.sh(mount + "; unzip -q parent.jar -d want; cp -r classes/c want/")

	s.want("cp -r mnt copy; diff -r -x '.jarfs*' want copy", "")
	s.want("ls -lR mnt/p mnt/many | grep -c '^-rw-r--r--'", "3003")
	s.want("grep -r needle mnt | sort", "mnt/c/D.class:loose needle\nmnt/p/a.txt:a needle")
	s.want("stat -c '%s %F' mnt/p/big mnt/p", fmt.Sprintf("%d regular file\n0 directory", len(big)))
	s.want("tail -c 1000 mnt/p/big | cmp - <(tail -c 1000 want/p/big)", "")
	s.want("df --output=fstype,size mnt | tail -n 1 | xargs", "fuse.jarfs "+s.sh("df --output=size . | tail -n 1"))

	// find takes the first from the listing, and stat the second from a look-up.
	const listed, looked = "find mnt -mindepth 1 -printf '%i %p\n'", "find mnt -mindepth 1 -print0 | xargs -0 stat -c '%i %n'"
	inodes := s.sh(listed)
	s.want(looked, inodes)
	s.want(listed+" | cut -d ' ' -f 1 | sort | uniq -d", "")
	s.want("jarfs unmount mnt; "+mount+"; "+looked, inodes)

	file, err := os.Open(s.path("mnt/p/big"))
	s.must(err)
	defer file.Close()
	for _, flags := range []int{syscall.MAP_SHARED, syscall.MAP_PRIVATE} {
		mapped, err := syscall.Mmap(int(file.Fd()), 0, len(big), syscall.PROT_READ, flags)
		s.must(err)
		if mapped[len(big)-1] != big[len(big)-1] || string(mapped) != big {
			t.Error("mmap gave other bytes")
		}
		s.must(syscall.Munmap(mapped))
	}
}

func TestTheTreeIsReadOnly(t *testing.T) {
	s := newSite(t)
	s.mountBase("")
	for _, script := range []string{
		"echo x > mnt/p/base", "rm mnt/p/base", "cp base.jar mnt/p/", "mv mnt/p mnt/q.jar", "chmod 600 mnt/p/base",
		"rmdir mnt/p", "mkdir mnt/p/q", "rm -f mnt/.jarfs.jar", "cp base.jar mnt/a.jar; mv mnt/a.jar mnt/.jarfs.jar", "mv mnt/a.jar mnt/p/",
	} {
		s.refused(script, "Read-only file system")
	}
	s.refused("mkdir mnt/dir.jar", "not permitted")
	s.wantFailure("dir.jar", "only plain files")
	s.refused("ln -s base.jar mnt/link.jar", "not permitted")
	s.want("cat mnt/p/base", "base")

	s.sh("jarfs unmount mnt; jarfs mount mnt --parent base.jar --read-only --library other; cmp base.jar mnt/a.jar")
	s.refused("cp base.jar mnt/b.jar", "Read-only file system")
	s.refused("rm -f mnt/a.jar", "Read-only file system")
	s.sh("jarfs unmount mnt; test ! -e other")
}

// With its server stopped, a mount can answer only from the kernel's caches, and close only without a FLUSH.
func TestWhatIsCachedNeedsNoRoundTrip(t *testing.T) {
	s := newSite(t)
	s.jar("a.jar", "p/large", strings.Repeat("x", 200_000)+"\n") // too large to be pushed at its open
	s.sh("jarfs mount mnt --parent a.jar")
	pid := s.status().Pid
	jartest.Write(t, s.path("script"), fmt.Appendf(nil, `
		look() { stat -c %%s mnt/p/large; test ! -e mnt/p/missing; }
		cat mnt/p/large > first; look
		exec 3< mnt/p/large
		kill -STOP %d
		look; head -n 1 <&3 | cmp first -; exec 3<&-`, pid))
	s.withoutServer(pid, func() { s.want("bash -eu script", "200001\n200001") })
}

func TestPromise1TheSameWinnerInEveryView(t *testing.T) {
	s := newSite(t)
	for _, who := range []string{"parent", "child", "staged"} {
		// The provider class has a name of its own in each jar, and Shared has the same in all.
		for _, class := range []string{who, "Shared"} {
			jartest.Write(t, s.path(who+"/"+class+".java"), fmt.Appendf(nil,
				`package p; public class %s implements Runnable { public void run() {} public String toString() { return "%s"; } }`, class, who))
		}
		jartest.Write(t, s.path(who+"/META-INF/services/java.lang.Runnable"), []byte("p."+who))
		s.sh(fmt.Sprintf("javac -d %s %[1]s/*.java", who))
	}
	const odd = `odd é "%20#\ +,.zip`
	s.jar("outer/z.jar", "a", "outer z", "b", "outer z")
	s.jar("outer/y.jar", "a", "outer y")
	s.jar(odd, "b", "odd", "c", "odd")
	s.sh(`echo -n child > child/c; echo -n child > child/d; echo -n staged > staged/d; echo -n staged > staged/e
		(cd parent; jar cf ../parent.jar .); (cd staged; jar cf ../0.jar .)
		jarfs mount mnt --parent 'outer/*' --parent "parent.jar:$PROBE" --child '` + odd + `' --child child
		cp 0.jar mnt/`)
	s.wantInEveryView("'class p.Shared' 'class p.staged' services 'resource '{a,b,c,d,e,f}",
		"parent", "staged", "[parent, child, staged]", "outer y", "outer z", "odd", "child", "staged", "absent")
	s.want("ls -f mnt/.jarfs/jars | tail -n +3",
		"0001-y.jar\n0002-z.jar\n0003-parent.jar\n0004-probe.jar\n0005-"+odd+".jar\n0006-child.jar\n0007-0.jar")
}

func TestIndex(t *testing.T) {
	s := newSite(t)
	s.jar("a.jar", "p/x", "", "META-INF/services/S", "a", "forged\n\tline", "", ".jarfs/status", "forged", ".jarfs.jar", "forged", "../up", "")
	s.jar("b.jar", "p/x", "", "p/y", "", "META-INF/services/S", "b")
	s.sh("jarfs mount mnt --parent a.jar --child b.jar")
	s.want("cat mnt/.jarfs/index", strings.ReplaceAll(
		"META-INF/services/S\tDIR/a.jar\tDIR/b.jar\n\"forged\\n\\tline\"\tDIR/a.jar\np/x\tDIR/a.jar\np/y\tDIR/b.jar", "DIR", s.dir))
	s.want("ls -Ab mnt; grep -L forged mnt/.jarfs/status mnt/.jarfs.jar || true",
		".jarfs\n.jarfs.jar\nMETA-INF\nforged\\n\\tline\np\nmnt/.jarfs/status\nmnt/.jarfs.jar")
}

func TestPromise2ADamagedEntryIsAnError(t *testing.T) {
	s := newSite(t)
	jar := jartest.Stored("bad", "right bytes", "good", "good", "big", "right bytes"+jartest.Noise(1, 3<<20))
	jartest.Write(t, s.path("a.jar"), bytes.ReplaceAll(jar, []byte("right bytes"), []byte("wrong bytes")))
	s.sh("jarfs mount mnt --parent a.jar")
	s.refused("cat mnt/bad", "Input/output error")
	s.refused("head -c 5 mnt/big", "Input/output error")
	s.want("cat mnt/good", "good")
	s.sh("grep -q 'bad.* in .*a.jar.*CRC' " + s.status().Log)
}

func TestPromise2AnOpenFileKeepsItsBytes(t *testing.T) {
	s := newSite(t)
	s.mountBase("")
	s.jar("old.jar", "app/data", jartest.Noise(1, 2<<20))
	s.jar("new.jar", "app/data", jartest.Noise(2, 1<<20))
	for _, replace := range []string{"cp new.jar mnt/app.jar", "cat new.jar > mnt/app.jar", "rsync -a new.jar mnt/app.jar", "rm mnt/app.jar"} {
		s.sh(`cp old.jar mnt/app.jar; cat mnt/.jarfs/classpath > classpath
			exec 3< mnt/app.jar 4< mnt/app/data 5< mnt/.jarfs/classpath
			` + replace + `
			cmp old.jar - <&3; cmp <(unzip -p old.jar) - <&4; cmp classpath - <&5`)
	}
}

// The server inflates a file at its look-up if the last one was then opened, and has one buffer for that.
func TestPromise2FilesThatAreLookedUpAheadKeepTheirOwnBytes(t *testing.T) {
	s := newSite(t)
	jar := jartest.Stored("p/a", "a", "p/b", "bbb", "p/c", "cc", "p/d", "dddd", "p/bad", "right bytes", "p/e", "e", "p/f", "ff", "p/empty", "")
	jartest.Write(t, s.path("a.jar"), bytes.ReplaceAll(jar, []byte("right bytes"), []byte("wrong bytes")))
	s.sh("jarfs mount mnt --parent a.jar")
	s.want("cd mnt/p; cat a; test -e b; test -e c; cat c b", "accbbb")
	s.want("cd mnt/p; cat e; test -e d; cat empty; test -e bad; cat d f", "eddddff")
	s.refused("cat mnt/p/bad", "Input/output error")
}

func TestASmallFileIsPushedAtItsOpen(t *testing.T) {
	s := newSite(t)
	s.jar("a.jar", "p/small", strings.Repeat("x", 100_000)+"\n")
	s.sh("jarfs mount mnt --parent a.jar")
	pid := s.status().Pid
	jartest.Write(t, s.path("script"), fmt.Appendf(nil, "exec 3< mnt/p/small; kill -STOP %d; head -n 1 <&3 | wc -c", pid))
	s.withoutServer(pid, func() { s.want("bash -eu script", "100001") })
}

func TestACachedListingFollowsStaging(t *testing.T) {
	s := newSite(t)
	var files []string
	for i := range 3000 { // more than one getdents takes
		files = append(files, fmt.Sprint("p/q/", i), "")
	}
	s.jar("parent.jar", files...)
	s.jar("app.jar", "p/q/0-a-name-that-shifts-all-the-others", "", "p/r/new", "")
	const list = "ls mnt/p; ls mnt/p/q | wc -l"
	s.want("jarfs mount mnt --parent parent.jar; "+list, "q\n3000")
	s.want(list, "q\n3000")

	cached, err := os.Open(s.path("mnt/p/q"))
	s.must(err)
	defer cached.Close()
	pid := s.status().Pid
	s.withoutServer(pid, func() {
		s.must(syscall.Kill(pid, syscall.SIGSTOP))
		if names, err := cached.Readdirnames(0); len(names) != 3000 {
			t.Errorf("the kernel has %d names: %v", len(names), err)
		}
	})

	dir, err := os.Open(s.path("mnt/p/q"))
	s.must(err)
	defer dir.Close()
	before, err := dir.Readdirnames(10)
	s.must(err)
	s.want("cp app.jar mnt/; "+list, "q\nr\n3001")
	after, err := dir.Readdirnames(0)
	if s.must(err); len(before)+len(after) != 3000 {
		t.Errorf("a listing that was begun before the copy has %d names", len(before)+len(after))
	}
	s.want(list, "q\nr\n3001")
	s.want("rm mnt/app.jar; "+list, "q\n3000")
}

func TestALargeIndexIsTheSameFromAnyPlace(t *testing.T) {
	s := newSite(t)
	var files []string
	var want strings.Builder
	for i := range 20_000 {
		name := fmt.Sprintf("p/%0200d", i)
		files = append(files, name, "")
		fmt.Fprintf(&want, "%s\t%s\n", name, s.path("a.jar"))
	}
	jartest.Write(t, s.path("a.jar"), jartest.Stored(files...))
	jartest.Write(t, s.path("want"), []byte(want.String()))
	const mount = "jarfs mount mnt --parent a.jar; "
	s.sh(mount + "cmp want mnt/.jarfs/index; jarfs unmount mnt")
	s.sh(mount + "tac mnt/.jarfs/index | tac | cmp want -")
}
