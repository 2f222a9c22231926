package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"syscall"
	"time"

	"github.com/moby/sys/mountinfo"

	"jarfs/integration/cluster"
)

// remounted is a copy of what the library has, and the mount has not.
const remounted = "`cp` into a new mount"

// copying compares cp into a mount with cp into rclone's, on the same HDFS.
func (b *bench) copying() {
	const w = workload("Spark's jars")
	jars, failed, tried := b.sparkJars(), 0, 0
	ours := uploader{"`cp` into a mount", func() { b.copyIn(jars) }}
	version, _, _ := strings.Cut(b.exec("rclone", "version"), "\n")
	peer := uploader{"`rclone mount` " + strings.TrimPrefix(version, "rclone "), func() {
		failed, tried = failed+b.copyIntoRclone(jars), tried+len(jars)
	}}
	b.onHDFS(func(_ *cluster.Cluster, library string) {
		for range b.rounds {
			b.startAfresh(library)
			b.inNewMount(library, func() { b.timeTwice(ours, w) })
			b.inNewMount(library, func() { b.time(remounted+w.unchanged(), ours.run) })
			b.startAfresh(library)
			b.inRcloneMount(library, func() { b.timeTwice(peer, w) })
		}
	})
	if failed > 0 {
		name := fmt.Sprintf("%s, which failed %d of %d copies", peer.name, failed, tried)
		for _, state := range w.states() {
			b.samples[name+state] = b.samples[peer.name+state]
		}
		peer.name = name
	}
	b.compare(ours, peer, w.fresh())
	b.compare(ours, peer, w.unchanged())
	b.compare(uploader{name: remounted}, peer, w.unchanged())
}

// copyIntoRclone returns how many copies failed. An old rclone gives up on a file if the NameNode has
// yet to hear of its last block. That spares it a wait, and it is not made to copy the file again.
func (b *bench) copyIntoRclone(jars []string) (failed int) {
	b.do(func() error {
		cmd := exec.CommandContext(b.ctx, "cp", append([]string{"-t", b.path("rclone")}, jars...)...)
		cmd.Env = append(os.Environ(), "LC_ALL=C")
		out, err := cmd.CombinedOutput()
		failed = strings.Count(string(out), "failed to close")
		if err != nil && (failed == 0 || failed > len(jars)/2 || failed != strings.Count(string(out), "\n")) {
			return fmt.Errorf("cp into rclone's mount: %w\n%s", err, out)
		}
		return nil
	})
	return failed
}

func (b *bench) inRcloneMount(library string, work func()) {
	b.do(func() error {
		at, urlErr := url.Parse(library)
		me, userErr := user.Current()
		if err := errors.Join(urlErr, userErr, os.MkdirAll(b.path("rclone"), 0o755)); err != nil {
			return err
		}
		var log strings.Builder
		cmd := exec.Command("rclone", "mount", ":hdfs:"+at.Path, b.path("rclone"), "--vfs-cache-mode", "off",
			"--hdfs-namenode", at.Host, "--hdfs-username", me.Username, "--config", os.DevNull)
		cmd.Stderr = &log
		if err := cmd.Start(); err != nil {
			return err
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for mounted := false; !mounted && b.ctx.Err() == nil; mounted, _ = mountinfo.Mounted(b.path("rclone")) {
			select {
			case err := <-ended:
				return errors.Join(fmt.Errorf("rclone did not mount:\n%s", &log), err)
			case <-time.After(10 * time.Millisecond):
			}
		}
		work()
		_ = cmd.Process.Signal(syscall.SIGTERM)                                  // on which it unmounts, unless it has ended
		if err := <-ended; err != nil && !errors.As(err, new(*exec.ExitError)) { // its status is the signal's
			return errors.Join(b.err, err)
		}
		return b.err
	})
}
