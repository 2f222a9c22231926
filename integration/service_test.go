package integration

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	jarfuse "jarfs/fs"
	"jarfs/internal/jartest"
)

// A service is `mount -f`, as systemd runs it.
type service struct {
	*site
	server  *exec.Cmd
	manager *net.UnixConn
}

func (s *site) startService(flags string) service {
	s.Helper()
	// The name is abstract, since a path under the site could be too long.
	address := &net.UnixAddr{Name: "@jarfs-test-" + sumOf(s.dir), Net: "unixgram"}
	manager, err := net.ListenUnixgram(address.Net, address)
	s.must(err)
	s.jar("base.jar", "p/base", "base")
	v := service{s, s.command("NOTIFY_SOCKET=" + address.Name + " exec jarfs mount -f mnt --parent base.jar " + flags + " 2> log"), manager}
	s.must(v.server.Start())
	s.Cleanup(func() { _, _, _ = v.server.Process.Kill(), v.server.Wait(), manager.Close() })
	v.hear("READY=1")
	s.want("cat mnt/p/base", "base")
	return v
}

func (v service) hear(want string) {
	v.Helper()
	v.must(v.manager.SetReadDeadline(time.Now().Add(time.Minute)))
	message := make([]byte, 100)
	if n, err := v.manager.Read(message); err != nil || string(message[:n]) != want {
		v.Fatalf("systemd heard %q (%v), want %s\n%s", message[:max(n, 0)], err, want, v.sh("cat log"))
	}
}

func (v service) terminate() { v.must(v.server.Process.Signal(syscall.SIGTERM)) }

// wantEnd waits for the server, and checks that it has left a plain, empty directory.
func (v service) wantEnd(status int) {
	v.Helper()
	_ = v.server.Wait() // its status is what counts
	state, err := jarfuse.Inspect(v.path("mnt"))
	if got := v.server.ProcessState.ExitCode(); got != status || state != jarfuse.Unmounted || err != nil {
		v.Fatalf("exit status %d, state %d (%v)\n%s", got, state, err, v.sh("cat log"))
	}
	v.want("ls -A mnt", "")
}

// holdUploads returns a library on HDFS whose first upload waits, once held is closed, until release is called.
func (s *site) holdUploads() (url string, w witness, held chan struct{}, release func()) {
	c, lib := s.hdfs()
	r, held, released := s.newRelay(c), make(chan struct{}), make(chan struct{})
	reached, release := sync.OnceFunc(func() { close(held) }), sync.OnceFunc(func() { close(released) })
	s.Cleanup(release)
	r.decide(func(method string) (f fate) {
		if method == "create" {
			f.then = func() { reached(); <-released }
		}
		return f
	})
	return r.url + lib + " --timeout 2m", s.witness(c, lib), held, release
}

func (s *site) awaitClosed(what string, c chan struct{}) {
	s.Helper()
	select {
	case <-c:
	case <-time.After(time.Minute):
		s.Fatal("still waiting for " + what)
	}
}

func TestTheFirstSignalDrains(t *testing.T) {
	for name, upload := range map[string]string{"a copy": "cp app.jar mnt/", "a pending jar": ""} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.jar("app.jar", "a", "a")
			if upload == "" {
				s.mountBase("")
				s.sh("cp app.jar mnt/; jarfs unmount mnt")
			}
			library, w, held, release := s.holdUploads()
			v := s.startService("--library " + library)
			copying := s.command(upload)
			s.must(copying.Start())
			s.awaitClosed("the upload", held)
			v.terminate()
			v.hear("STOPPING=1")
			s.want("cat mnt/p/base; echo; grep -c ^uploading mnt/.jarfs/status", "base\n1")
			release()
			s.must(copying.Wait())
			v.wantEnd(0)
			w.wantPublished(string(jartest.Deflated("a", "a")))
		})
	}
}

func TestTheSecondSignalForces(t *testing.T) {
	s := newSite(t)
	s.jar("app.jar", "a", "a")
	library, w, held, _ := s.holdUploads()
	v := s.startService("--library " + library)
	copying := s.command("cp app.jar mnt/")
	s.must(copying.Start())
	s.awaitClosed("the upload", held)
	v.terminate()
	v.hear("STOPPING=1")
	v.terminate()
	v.wantEnd(128 + int(syscall.SIGTERM))
	if copying.Wait() == nil {
		t.Error("the copy exited 0")
	}
	if content, err := w.read("app.jar"); content != "" || err != nil {
		t.Errorf("the library has %d bytes (%v)", len(content), err)
	}
	s.mountBase("--library lib")
	s.sh("cp app.jar mnt/")
}

func TestSystemdHearsOfAnUnmount(t *testing.T) {
	v := newSite(t).startService("")
	v.sh("jarfs unmount mnt")
	v.hear("STOPPING=1")
	v.wantEnd(0)
}

func TestTheLogHasALineForEachErrorAndUpload(t *testing.T) {
	s := newSite(t)
	const forged = "x\ntime=2020 level=INFO msg=uploaded \x1b[2J"
	jar := jartest.Stored("bad", "right bytes", forged, "right bytes")
	jartest.Write(t, s.path("a.jar"), bytes.ReplaceAll(jar, []byte("right bytes"), []byte("wrong bytes")))
	s.jar("app.jar", "a", "a")
	s.env = append(s.env, "FORGED="+forged)
	s.sh("jarfs mount mnt --parent a.jar --library lib")
	status, seen := s.status(), 0
	for _, step := range []struct{ script, line string }{
		{"cp app.jar mnt/", `INFO msg=uploaded jar=app.jar md5=[0-9a-f]{32} library=/.*/lib`},
		{"rsync -I app.jar mnt/", `INFO msg=unchanged jar=app.jar `},
		{"for i in {1..50}; do cat mnt/bad && exit 1; done; true", `ERROR msg="read failed" cause=.*bad.* in .*a.jar.*CRC`},
		{`! cat "mnt/$FORGED"`, `ERROR msg="read failed" .*CRC`},
		{`! cp app.jar "mnt/$FORGED.jar"`, `ERROR msg=failed jar="x\\n`},
		{"head -c 50 app.jar > half; ! cp half mnt/app.jar", `ERROR msg=failed jar=app.jar cause="not a whole jar`},
		{"! cp half mnt/app.jar", `ERROR msg=failed jar=app.jar cause="not a whole jar`},
		{"cd " + status.State + "; rm state.json; mkdir -p state.json/x; cd -; ! rm mnt/app.jar", `ERROR msg="still staged" jar=app.jar cause=.*state.json`},
		{"rm -r lib " + status.State + "/state.json; touch lib; ! cp app.jar mnt/b.jar", `ERROR msg=failed jar=b.jar cause=.*not a directory`},
	} {
		s.sh(step.script)
		log, err := os.ReadFile(status.Log)
		s.must(err)
		if !regexp.MustCompile(`^time=\S+ level=`+step.line+`[^\n\x1b]*\n$`).Match(log[seen:]) || bytes.ContainsRune(log, '\x1b') {
			t.Errorf("%s has logged:\n%s", step.script, log[seen:])
		}
		seen = len(log)
	}
}

func TestTheLogIsBoundedAndGetsACrash(t *testing.T) {
	s := newSite(t)
	s.mountBase("--state state")
	status := s.status()
	for _, name := range []string{"a.jar", "b.jar"} {
		s.want("truncate -s 8M state/jarfs.log; cp base.jar mnt/"+name+"; wc -l < state/jarfs.log; stat -c %a state/jarfs.log*", "1\n600\n600")
	}
	s.want("rm state/jarfs.log; cp base.jar mnt/c.jar; grep -c c.jar "+status.Log, "1")

	// The runtime writes to stderr for this signal as it does for a panic.
	s.sh(fmt.Sprint("kill -QUIT ", status.Pid))
	s.awaitState(jarfuse.Dead)
	if log := s.sh("cat " + status.Log); !strings.Contains(log, "goroutine ") {
		t.Errorf("the log is %q", log)
	}
}
