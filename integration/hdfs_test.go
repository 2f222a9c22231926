package integration

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"jarfs/internal/jartest"
)

func TestHDFSListensOnLoopbackOnly(t *testing.T) {
	s := newSite(t)
	c, _ := s.hdfs()
	s.wantOnLoopback(c.Pid())
}

func TestPromise5OnHDFSAsHadoopSeesIt(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	s.jar("1.jar", "v", jartest.Noise(1, 20<<20))
	s.jar("2.jar", "v", jartest.Noise(2, 20<<20))
	s.mountBase("--library hdfs://" + lib)
	const facts = "%Y %a %b"

	s.sh("cp 1.jar mnt/app.jar")
	s.wantStaged("app.jar uploaded")
	before := s.run(c.Shell("-stat", facts, lib+"/app.jar", lib+"/app.jar.md5"))
	s.sh("cp 1.jar mnt/app.jar; rsync -a 1.jar mnt/app.jar")
	s.wantStaged("app.jar unchanged")
	if after := s.run(c.Shell("-stat", facts, lib+"/app.jar", lib+"/app.jar.md5")); after != before || strings.Count(after, " 644 ") != 2 {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}

	// Somebody else puts a jar there and leaves our sidecar, which now lies.
	s.run(c.Shell("-put", "-f", "-d", "2.jar", lib+"/app.jar"))
	s.sh("cp 1.jar mnt/app.jar")
	s.wantStaged("app.jar uploaded")

	s.run(c.Shell("-put", "2.jar", lib+"/theirs.jar")) // in three blocks
	s.sh(`cp 2.jar mnt/theirs.jar; rsync base.jar 'mnt/a b#%2é.jar'`)
	s.wantStaged("app.jar uploaded", "theirs.jar unchanged", "a b#%2é.jar uploaded")

	s.run(c.Shell("-get", lib, "got"))
	s.want(`cmp 1.jar got/app.jar; cmp 2.jar got/theirs.jar; cmp base.jar 'got/a b#%2é.jar'; find got/.jarfs -type f
		for jar in got/*.jar; do md5sum < "$jar" | head -c 32 | cmp - "$jar.md5"; done`, "")
}

// refusingAddress is bound and never listened on, so that no other test's server can take it.
func (s *site) refusingAddress() string {
	s.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	s.must(err)
	s.Cleanup(func() { _ = syscall.Close(socket) })
	s.must(syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	address, err := syscall.Getsockname(socket)
	s.must(err)
	return fmt.Sprint("127.0.0.1:", address.(*syscall.SockaddrInet4).Port)
}

func TestALibraryThatIsDownFailsTheCopy(t *testing.T) {
	s := newSite(t)
	s.jar("new.jar", "p/new", "new")
	s.mountBase("")
	s.sh("cp base.jar mnt/app.jar; jarfs unmount mnt")
	s.mountBase("--timeout 2s --library hdfs://" + s.refusingAddress() + "/lib")
	s.await("a warning", func() bool { return strings.Contains(fmt.Sprint(s.status().Warnings), "connection refused") })

	s.refused("cp new.jar mnt/app.jar", "Host is down")
	s.refused("rsync new.jar mnt/rsync.jar", "Host is down")
	s.sh(`curl -sS "file://$PWD/new.jar" > mnt/curl.jar || true`)
	s.want("cmp base.jar mnt/app.jar; ls mnt mnt/p | xargs", "mnt: app.jar p mnt/p: base")

	s.sh("jarfs unmount mnt")
	s.mountBase("--library lib")
	for _, name := range []string{"app.jar", "rsync.jar", "curl.jar"} {
		kept := s.wantFailure(name, "connection refused")
		s.sh(fmt.Sprintf("cp %s mnt/; cmp new.jar lib/%s", kept, name))
	}
	s.sh("! grep failed mnt/.jarfs/status")
}

func TestALibraryThatRefusesFailsTheCopy(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	s.jar("new.jar", "p/new", "new")
	s.mountBase("--library hdfs://" + lib)
	s.sh("cp base.jar mnt/app.jar")
	s.run(c.Admin("-setSpaceQuota", "1m", lib))
	s.refused("cp new.jar mnt/app.jar", "Disk quota exceeded")
	s.wantFailure("app.jar", "quota of "+lib)

	s.sh("jarfs unmount mnt; HADOOP_USER_NAME=guest jarfs mount mnt --parent base.jar")
	s.refused("cp new.jar mnt/app.jar", "Permission denied")
	s.sh("cmp base.jar mnt/app.jar; cmp new.jar " + s.wantFailure("app.jar", `permission denied for HDFS user "guest"`))

	// To copy what the library has already, it is enough to be able to read it.
	s.run(c.Shell("-rm", lib+"/app.jar.md5"))
	s.sh("cp base.jar mnt/app.jar")
	s.wantStaged("app.jar unchanged")
}

func TestPromise6WhileHDFSHangs(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	s.jar("new.jar", "p/new", "new")
	s.mountBase("--library hdfs://" + lib)
	s.sh("cp base.jar mnt/app.jar; jarfs unmount mnt")
	thaw, err := c.Freeze()
	s.must(err)
	defer func() { s.must(thaw()) }()

	s.mountBase("--timeout 500ms")
	s.refused("cp new.jar mnt/app.jar", "Host is down")
	s.wantFailure("app.jar", "no progress for 500ms")
	s.sh("jarfs unmount mnt")

	// These copies can end only after the thaw, and so after the reads.
	s.mountBase("--timeout 2m")
	copies := s.command("cp new.jar mnt/app.jar & rsync new.jar mnt/rsync.jar; wait $!")
	s.must(copies.Start())
	s.await("both uploads", func() bool { return len(s.status().Uploading) == 2 })
	s.want("cmp base.jar mnt/app.jar; ls -lR mnt > listing; test ! -e mnt/missing; cat mnt/p/base", "base")

	unmount := s.command("jarfs unmount mnt 2> said")
	s.must(unmount.Start())
	s.await("unmount to name the upload", func() bool { _, err := s.try(`grep 'upload of "app.jar"' said`); return err == nil })
	s.must(thaw())
	s.must(copies.Wait())
	s.must(unmount.Wait())
	s.run(c.Shell("-get", lib, "got"))
	s.sh("cmp new.jar got/app.jar; cmp new.jar got/rsync.jar")
}
