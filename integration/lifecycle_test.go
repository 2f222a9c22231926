package integration

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	jarfuse "jarfs/fs"
	"jarfs/internal/workspace"
)

func (s *site) awaitState(want jarfuse.State) {
	s.Helper()
	s.await("the mount point's state", func() bool {
		state, err := jarfuse.Inspect(s.path("mnt"))
		return err == nil && state == want
	})
}

// killServer waits for the mount and for the lock on its state, which the kernel lets go of one by one.
func (s *site) killServer() {
	s.Helper()
	status := s.status()
	s.must(syscall.Kill(status.Pid, syscall.SIGKILL))
	s.awaitState(jarfuse.Dead)
	s.must(workspace.AwaitRelease(s.Context(), status.State))
}

func TestPromise7StagedJarsSurviveAKill(t *testing.T) {
	s := newSite(t)
	s.jar("app.jar", "app/a", "a")
	s.mountBase("")
	s.sh("cp app.jar mnt/; cp app.jar mnt/later.jar.part")
	s.killServer()
	s.refused("jarfs status mnt", "mount it again")

	warning := s.sh("jarfs mount mnt --parent base.jar")
	s.want("cmp app.jar mnt/app.jar; cat mnt/app/a", "a")
	_, leftover, _ := strings.Cut(warning, "kept for a week at ")
	s.sh("cmp app.jar " + leftover)

	s.killServer()
	s.want("ln -s mnt link; jarfs unmount link; ls -A mnt", "")
}

func TestPromise7WhatAJobWasHandedNeverChanges(t *testing.T) {
	s := newSite(t)
	s.jar("1.jar", "v", "1")
	s.jar("2.jar", "v", "2")
	s.want(`jarfs mount mnt --parent "$PROBE"; cp 1.jar mnt/app.jar; cp mnt/.jarfs/args .
		cp 2.jar mnt/app.jar; rm mnt/app.jar; jarfs unmount mnt; jarfs mount mnt --parent "$PROBE"
		java @args Probe 'resource v'`, "1")
}

func TestARemountKeepsOrChangesTheLibrary(t *testing.T) {
	s := newSite(t)
	s.mountBase("")
	s.sh("cp base.jar mnt/a.jar; cmp base.jar home/.local/share/jarfs/library/a.jar; jarfs unmount mnt")

	s.mountBase("--library second")
	s.sh("jarfs unmount mnt; cmp base.jar second/a.jar")

	s.env = append(s.env, "JARFS_LIBRARY="+s.path("third"))
	s.mountBase("")
	s.sh("cp base.jar mnt/b.jar; cmp base.jar second/b.jar; test ! -e third")
	s.wantStaged("a.jar uploaded", "b.jar uploaded")

	s.sh("jarfs unmount mnt")
	s.mountBase("--library base.jar")
	s.wantStaged("a.jar pending", "b.jar pending")
}

func TestForeground(t *testing.T) {
	s := newSite(t)
	s.jar("base.jar", "a", "a")
	for _, end := range []func(*exec.Cmd){
		func(*exec.Cmd) { s.sh("jarfs unmount mnt") },
		func(server *exec.Cmd) { s.must(server.Process.Signal(syscall.SIGTERM)) },
	} {
		var log strings.Builder
		server := s.command("exec jarfs mount -f mnt --parent base.jar")
		server.Stderr = &log
		s.must(server.Start())
		s.awaitState(jarfuse.Mounted)
		s.sh("cp base.jar mnt/")
		if pid := s.status().Pid; pid != server.Process.Pid {
			t.Errorf("the status names process %d", pid)
		}
		end(server)
		s.must(server.Wait())
		s.want("ls -A mnt", "")
		if !strings.Contains(log.String(), "jar=base.jar") {
			t.Errorf("the log is %q", &log)
		}
	}
}

func TestABusyMount(t *testing.T) {
	s := newSite(t)
	s.mountBase("")
	var want []string
	for script, use := range map[string]string{
		"exec 3< mnt/p/base": "has " + s.path("mnt/p/base") + " open", "cd mnt/p": "has its working directory in " + s.path("mnt/p"),
	} {
		holder := s.command(script + "; exec sleep 600")
		s.must(holder.Start())
		defer func() { _ = holder.Process.Kill(); _ = holder.Wait() }()
		s.await("the holder", func() bool { return s.sh(fmt.Sprintf("cat /proc/%d/comm", holder.Process.Pid)) == "sleep" })
		want = append(want, fmt.Sprintf("process %d (sleep) %s\n", holder.Process.Pid, use))
	}
	if out, err := s.try("jarfs unmount mnt"); err == nil || !strings.Contains(out, want[0]) || !strings.Contains(out, want[1]) || !strings.Contains(out, "--lazy") {
		t.Errorf("got %v and %s, want %q", err, out, want)
	}
	s.want("exec 3< mnt/p/base; jarfs unmount --lazy mnt; ls -A mnt; cat <&3", "base")
}

func TestALazyUnmountNeedsNoServerAndSparesTheNextMount(t *testing.T) {
	s := newSite(t)
	s.jar("base.jar", "p/base", "base")
	old := s.command("exec jarfs mount -f mnt --parent base.jar --state old 2> log")
	s.must(old.Start())
	defer func() { _ = old.Process.Kill(); _ = old.Wait() }()
	s.awaitState(jarfuse.Mounted)
	s.sh("cp base.jar mnt/") // which makes the kernel want the root's attributes again
	held, err := os.Open(s.path("mnt/p/base"))
	s.must(err)
	defer held.Close()

	s.withoutServer(old.Process.Pid, func() { s.sh(fmt.Sprintf("kill -STOP %d; jarfs unmount --lazy mnt", old.Process.Pid)) })
	s.mountBase("")
	s.must(old.Process.Signal(syscall.SIGTERM))
	s.await("the signal", func() bool { return strings.Contains(s.sh("cat log"), "unmounting") })
	s.must(errors.Join(held.Close(), old.Wait()))
	s.want("cat mnt/p/base", "base")
}

// `$(jarfs mount)` and `jarfs mount | tee` would otherwise never end.
func TestTheServerHoldsNothingOfItsCaller(t *testing.T) {
	s := newSite(t)
	s.want(`timeout 60 bash -c 'jarfs mount mnt --child @<(echo "$PROBE") 2>&1 7>&1 | cat'; ls mnt/Probe.class`, "mnt/Probe.class")
	s.want(fmt.Sprintf("readlink /proc/%d/cwd", s.status().Pid), "/")
}
