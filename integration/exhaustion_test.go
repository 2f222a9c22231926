package integration

import (
	"crypto/md5"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"jarfs/integration/cluster"
	"jarfs/internal/jartest"
	jarsync "jarfs/sync"
)

// A witness reads a library on HDFS, and knows nothing of how it is written.
type witness struct {
	*site
	store jarsync.Store
}

func (s *site) witness(c *cluster.Cluster, dir string) witness {
	s.Helper()
	return witness{s, s.openStore(strings.TrimPrefix(c.URL, "hdfs://")+dir, 0)}
}

func sumOf(content string) string { return fmt.Sprintf("%x", md5.Sum([]byte(content))) }

// read returns "" for a file that is not there.
func (w witness) read(name string) (string, error) {
	var content strings.Builder
	if err := w.store.Read(w.Context(), name, &content); !errors.Is(err, fs.ErrNotExist) {
		return content.String(), err
	}
	return "", nil
}

func (w witness) version(name string) string {
	w.Helper()
	info, err := w.store.Stat(w.Context(), name)
	w.must(err)
	return info.Version
}

// look checks that app.jar is one of jars, and that its sidecar is true or absent. It sees nothing if
// the jar is replaced meanwhile, since HDFS then takes the blocks away.
func (w witness) look(jars ...string) (version, content, sidecar string, seen bool) {
	w.Helper()
	version = w.version("app.jar")
	content, err := w.read("app.jar")
	sidecar, sidecarErr := w.read("app.jar.md5")
	if w.version("app.jar") != version || sidecarErr != nil {
		return "", "", "", false
	}
	if err != nil || !slices.Contains(jars, content) || sidecar != "" && sidecar != sumOf(content) {
		w.Errorf("the jar has %d bytes and the MD5 %s (%v), and its sidecar says %q", len(content), sumOf(content), err, sidecar)
	}
	return version, content, sidecar, true
}

func (w witness) wantPublished(jar string) {
	w.Helper()
	if _, _, sidecar, _ := w.look(jar); sidecar != sumOf(jar) {
		w.Errorf("the sidecar says %q", sidecar)
	}
}

// Each request that changes HDFS is lost in turn, then its answer, and then the process that made it.
// Among them are a file's close, which is "complete", and the renames.
func TestPromise4EveryRequestOfPrepareFails(t *testing.T) {
	for _, way := range []string{"lost", "answer lost", "killed"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			everyRequestFails(newSite(t), way)
		})
	}
}

func TestAReadThatLosesTheNameNodeIsNotAnEmptyFile(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	relay := s.newRelay(c)
	s.jar("app.jar", "a", "a")
	library := " --library " + relay.url + lib
	s.sh("jarfs push app.jar" + library + "; jarfs prepare --child app.jar" + library)
	for _, command := range []string{"jarfs library verify", "jarfs library gc --unused-for 1d"} {
		want := s.sh(command + library)
		for n, reached := 1, true; reached; n++ {
			relay.take()
			relay.decide(func(method string) fate {
				return fate{answerLost: method == "getBlockLocations" && relay.calls[method] == n}
			})
			s.want(command+library, want)
			if reached = relay.take()["getBlockLocations"] >= n; n == 1 && !reached {
				t.Errorf("%s has read nothing", command)
			}
		}
		relay.decide(nil)
	}
}

func everyRequestFails(s *site, way string) {
	c, lib := s.hdfs()
	relay, w := s.newRelay(c), s.witness(c, lib)
	jarFor := func(n int) string { return string(jartest.Stored("v", fmt.Sprintf("%03d", n))) }
	pinOf := func(jar string) string { return ".jarfs/pinned/" + sumOf(jar) + "/app.jar" }
	prepare := func(timeout string) *exec.Cmd {
		return s.command("exec jarfs prepare --child app.jar --library " + relay.url + lib + " --timeout " + timeout)
	}
	jartest.Write(s, s.path("app.jar"), []byte(jarFor(0)))
	s.run(prepare("30s"))

	// try reports whether there was an nth request of that method.
	version := 0
	try := func(method string, n int) (reached bool) {
		version++
		old, jar := jarFor(version-1), jarFor(version)
		oldPin := w.version(pinOf(old))
		jartest.Write(s, s.path("app.jar"), []byte(jar))
		cmd, seen, started := prepare("30s"), 0, make(chan struct{})
		relay.decide(func(called string) fate {
			if called != method {
				return fate{}
			} else if seen++; seen != n {
				return fate{}
			} else if way == "killed" {
				return fate{answerLost: true, then: func() { <-started; _ = cmd.Process.Kill() }}
			}
			return fate{lost: way == "lost", answerLost: true}
		})
		s.must(cmd.Start())
		close(started)
		err := cmd.Wait()
		relay.decide(nil)

		if reached = seen >= n; reached && way == "killed" {
			w.look(old, jar)
			if pinned, _ := w.read(pinOf(jar)); pinned != "" && pinned != jar {
				s.Errorf("%s %d: part of a pin", method, n)
			}
			// The shorter the timeout, the sooner a dead writer loses its slot.
			if err = prepare("1s").Run(); err != nil {
				err = prepare("30s").Run()
			}
		}
		w.wantPublished(jar)
		if pinned, _ := w.read(pinOf(jar)); err != nil || pinned != jar || w.version(pinOf(old)) != oldPin {
			s.Fatalf("%s %d: %v; the pin has %d bytes", method, n, err, len(pinned))
		}
		return reached
	}
	for _, method := range []string{"mkdirs", "create", "addBlock", "updateBlockForPipeline", "complete", "setXAttr", "rename2", "delete"} {
		n := 1
		for try(method, n) {
			n++
		}
		if n == 1 {
			s.Errorf("there was no %s", method)
		}
	}
}

func TestPromise4EightProcessesRace(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	w := s.witness(c, lib)
	var jars []string
	for i := range 10 {
		jars = append(jars, string(jartest.Stored("v", jartest.Noise(byte(i), 300<<10))))
		jartest.Write(t, s.path(fmt.Sprintf("%d/app.jar", i)), []byte(jars[i]))
	}
	push := func(i int) string { return fmt.Sprintf("jarfs push --library hdfs://%s %d/app.jar", lib, i) }
	s.sh(push(8))

	// race returns the versions that the reader saw, and how many writers replaced the jar.
	race := func(jar func(writer int) int) (versions map[string]bool, replaced int) {
		var writers sync.WaitGroup
		said := make([]string, 8)
		for i := range said {
			writers.Go(func() { said[i], _ = s.try(push(jar(i))) })
		}
		done := make(chan struct{})
		go func() { writers.Wait(); close(done) }()
		versions = map[string]bool{}
		for running := true; running; {
			select {
			case <-done:
				running = false
			default:
			}
			if version, _, _, seen := w.look(jars...); seen {
				versions[version] = true
			}
		}
		for _, line := range said {
			if line == "replaced   app.jar" {
				replaced++
			} else if line != "unchanged  app.jar" {
				t.Errorf("a writer said %q", line)
			}
		}
		return versions, replaced
	}
	for range 3 {
		if _, replaced := race(func(writer int) int { return writer }); replaced != 8 {
			t.Errorf("eight different jars replaced it %d times", replaced)
		}
		_, winner, _, _ := w.look(jars[:8]...)
		w.wantPublished(winner)

		before := w.version("app.jar")
		versions, replaced := race(func(int) int { return 9 })
		if delete(versions, before); replaced != 1 || len(versions) != 1 {
			t.Errorf("eight of one jar replaced it %d times, with %q", replaced, slices.Collect(maps.Keys(versions)))
		}
		w.wantPublished(jars[9])
	}
}

func TestPromise5WhatAnUnchangedJarCosts(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	relay, w := s.newRelay(c), s.witness(c, lib)
	jar := string(jartest.Stored("v", jartest.Noise(1, 4<<20)))
	jartest.Write(t, s.path("app.jar"), []byte(jar))
	s.env = append(s.env, "JARFS_LIBRARY="+relay.url+lib)
	pin := strings.TrimPrefix(s.sh("jarfs prepare --child app.jar"), relay.url+lib+"/")
	versions := func() string { return w.version("app.jar") + w.version("app.jar.md5") + w.version(pin) }
	before := versions()
	calls := func(script string) map[string]int {
		relay.take()
		s.sh(script)
		calls := relay.take()
		delete(calls, "renewLease")
		delete(calls, "getServerDefaults") // once a connection
		return calls
	}

	// No byte can move without an addBlock or a getBlockLocations.
	if got := fmt.Sprint(calls("jarfs push app.jar")); got != "map[getFileInfo:2 getXAttrs:1]" {
		t.Errorf("push took %s", got)
	}
	if got := calls("jarfs prepare --child app.jar"); got["addBlock"] != 2 || got["getBlockLocations"] > 0 {
		t.Errorf("prepare, which writes its list of pins twice, took %v", got)
	}
	s.mountBase("")
	if got := calls("cp app.jar mnt/"); got["addBlock"]+got["getBlockLocations"] > 0 || got["getXAttrs"] != 1 {
		t.Errorf("cp took %v", got)
	}
	if after := versions(); after != before {
		t.Errorf("the versions were %s, and are %s", before, after)
	}

	// Other bytes of the same name, length, inode and time.
	for i, command := range []string{"jarfs push app.jar", "jarfs prepare --child app.jar", "cp -p app.jar mnt/"} {
		jar = string(jartest.Stored("v", jartest.Noise(byte(2+i), 4<<20)))
		jartest.Write(t, s.path("new"), []byte(jar))
		s.sh("touch -r app.jar new; cp -p new app.jar; " + command)
		w.wantPublished(jar)
	}
}
