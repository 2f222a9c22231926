package integration

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/sync/local"
)

// A crash is a mount whose server is killed again and again, each time in a copy over a jar of another name.
type crash struct {
	*site
	library witness
	flags   string
	pid     int               // of the server, which is our child
	staged  map[string]string // the content of each jar that must be there
}

func newCrash(s *site, library witness, flags string) *crash {
	s.jar("base.jar", "p/base", "base")
	c := &crash{site: s, library: library, flags: flags, staged: map[string]string{}}
	c.mount()
	return c
}

// mount returns the warnings.
func (c *crash) mount() string {
	c.Helper()
	c.pid = c.startServer("--parent base.jar " + c.flags)
	return strings.Join(c.status().Warnings, "\n")
}

// startServer mounts, with the state in state and the log in log. The caller must reap the process.
func (s *site) startServer(flags string) (pid int) {
	s.Helper()
	server := s.command("GODEBUG=gctrace=1 exec jarfs mount -f mnt --state state " + flags + " 2>> log")
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.must(server.Start())
	pid = server.Process.Pid
	s.must(server.Process.Release()) // a tracer must do its own waiting
	s.await("the mount", func() bool { _, err := os.ReadFile(s.path("mnt/.jarfs/status")); return err == nil })
	return pid
}

func (s *site) reap(pid int) {
	s.Helper()
	_, err := syscall.Wait4(pid, nil, 0, nil)
	s.must(err)
}

func (s *site) stopServer(pid int) {
	s.Helper()
	s.sh("jarfs unmount mnt")
	s.reap(pid)
	s.sh("! grep -A60 -E 'DATA RACE|panic:|fatal error:|invalidating' log")
}

// A change replaces a jar's content with another. Each returns only when the server has answered, or is dead.
type change struct {
	prepare, run func(jar, content string) error
	handedOver   bool // the writer has let go of the content before the change, so it must not be lost
}

func writeFile(path, content string) error { return os.WriteFile(path, []byte(content), 0o644) }

var changes = map[string]change{
	"copy": {run: writeFile},
	"rename of a temporary name": {
		prepare:    func(jar, content string) error { return writeFile(jar+".part", content) },
		run:        func(jar, _ string) error { return os.Rename(jar+".part", jar) },
		handedOver: true,
	},
	"rename of a jar": {
		prepare:    func(jar, content string) error { return writeFile(jar+".jar", content) },
		run:        func(jar, _ string) error { return os.Rename(jar+".jar", jar) },
		handedOver: true,
	},
}

// round makes a change to a new name, and mounts again. Before the change, arm sets up the kill.
// After it, finish ends the server if it still runs.
func (c *crash) round(n int, ch change, arm func(), finish func()) {
	c.Helper()
	name, entry := fmt.Sprint(n, ".jar"), fmt.Sprint("p/", n)
	jar := c.path("mnt/" + name)
	old := string(jartest.Stored(entry, "old"))
	content := string(jartest.Stored(entry, "new", "noise", jartest.Noise(1, 200_000)))
	c.must(writeFile(jar, old))
	if ch.prepare != nil {
		c.must(ch.prepare(jar, content))
	}
	arm()
	err := ch.run(jar, content)
	finish()

	left := c.leftovers(c.mount())
	read := func(name string) string {
		content, err := os.ReadFile(c.path("mnt/" + name))
		if !errors.Is(err, fs.ErrNotExist) {
			c.must(err)
		}
		return string(content)
	}
	shown, source := read(name), read(name+".jar")
	published, readErr := c.library.read(name)
	sidecar, sidecarErr := c.library.read(name + ".md5")
	c.must(errors.Join(readErr, sidecarErr))
	reported := slices.ContainsFunc(left, func(b []byte) bool { return string(b) == content })
	for fault, found := range map[string]bool{
		"the mount has neither jar":                 shown != old && shown != content,
		"the library has neither jar":               published != old && published != content,
		"the sidecar lies":                          sidecar != "" && sidecar != sumOf(published),
		"the tree is not that of the jar":           read(entry) != map[string]string{old: "old", content: "new"}[shown],
		"the jar is staged, and is not published":   shown == content && (published != content || sidecar == ""),
		"the change was acknowledged, and is gone":  err == nil && (shown != content || source != ""),
		"the new jar is neither there nor reported": (ch.handedOver || published == content) && shown != content && source != content && !reported,
	} {
		if found {
			c.Errorf("after kill %d, %s; the change gave %v", n, fault, err)
		}
	}
	for name, content := range c.staged {
		if read(name) != content {
			c.Errorf("after kill %d, %s is lost", n, name)
		}
	}
	c.staged[name] = shown
}

// copyAllAgain must get past any slot that a killed server has held.
func (c *crash) copyAllAgain() {
	c.Helper()
	c.sh(`for jar in mnt/[0-9]*.jar; do cp base.jar $jar & pids+=($!); done; for pid in "${pids[@]}"; do wait $pid; done`)
	base, err := os.ReadFile(c.path("base.jar"))
	c.must(err)
	for name := range c.staged {
		jar, _ := c.library.read(name)
		if sidecar, _ := c.library.read(name + ".md5"); jar != string(base) || sidecar != sumOf(jar) {
			c.Errorf("%s is not published", name)
		}
	}
}

func TestPromise7AKillAtEveryDiskCall(t *testing.T) {
	for name, ch := range changes {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			c := newCrash(s, witness{s, local.Store(s.path("lib"))}, "--library lib")
			for n, more := 1, true; more; n++ {
				var reached func() bool
				c.round(n, ch, func() { reached = c.killAtDiskCall(c.pid, n) }, func() {
					_ = syscall.Kill(c.pid, syscall.SIGKILL) // it has mostly ended
					more = reached()
				})
			}
			if t.Log(len(c.staged), "kills"); len(c.staged) < 15 {
				t.Error("that is too few")
			}

			// After a week, the next mount has cleared up.
			s.sh("echo part > mnt/last.jar.part")
			c.stopServer(c.pid)
			c.mount()
			c.stopServer(c.pid)
			s.sh("find state lib -exec touch -h -d '8 days ago' {} +")
			c.mount()
			want := []string{"state/jarfs.lock", "state/state.json"}
			for _, j := range c.status().Staged {
				want = append(want, strings.TrimPrefix(j.Path, s.dir+"/"))
			}
			slices.Sort(want)
			const find = "find state lib/.jarfs ! -type d -o -empty ! -path 'state/spool' ! -path 'state/leftover' ! -path 'lib/.jarfs/tmp' ! -path 'lib/.jarfs/slot*' | LC_ALL=C sort"
			defer func() {
				if t.Failed() {
					t.Log(s.try(find + " | grep -v '^state/jars/.*jar$'"))
				}
			}()
			s.await("only the staged jars to be left", func() bool { out, _ := s.try(find); return out == strings.Join(want, "\n") })
			c.copyAllAgain()
			c.stopServer(c.pid)
		})
	}
}

// The server is killed once the NameNode has done each call that changes something, and before it hears so.
func TestPromise7AKillAtEveryCallToHDFS(t *testing.T) {
	s := newSite(t)
	cluster, lib := s.hdfs()
	relay := s.newRelay(cluster)
	c := newCrash(s, s.witness(cluster, lib), "--library "+relay.url+lib)
	for n, more := 1, true; more; n++ {
		var calls atomic.Int64
		pid := c.pid
		kill := func() { _ = syscall.Kill(pid, syscall.SIGKILL) } // it is not reaped yet
		c.round(n, changes["copy"], func() {
			relay.decide(func(method string) fate {
				if !strings.HasPrefix(method, "get") && method != "renewLease" && calls.Add(1) == int64(n) {
					return fate{answerLost: true, then: kill}
				}
				return fate{}
			})
		}, func() {
			relay.decide(nil)
			kill()
			c.reap(pid)
			more = calls.Load() >= int64(n)
		})
	}
	if t.Log(len(c.staged), "kills"); len(c.staged) < 10 {
		t.Error("that is too few")
	}
	c.copyAllAgain()
	c.stopServer(c.pid)
}
