package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"jarfs/internal/workspace"
)

// slowRounds is the most that a row gets if a round of it takes many seconds.
const slowRounds = 3

// shell runs a pipeline, all of whose commands must succeed.
func (b *bench) shell(script string, args ...string) string {
	return b.exec("bash", append([]string{"-eo", "pipefail", "-c", script, "bash"}, args...)...)
}

// readEveryFile goes through a pipe, since tar does not read what it would write to /dev/null.
func (b *bench) readEveryFile() { b.shell("tar -C mnt --exclude '.jarfs*' -cf - . | wc -c") }

func (b *bench) reading() {
	rounds := min(b.rounds, slowRounds)
	ours := fmt.Sprintf("`tar` of every file, on a new mount (%d rounds)", rounds)
	const peer = "`unzip -p` of the jars"
	for range rounds {
		b.mount(b.jars + "/*")
		b.time(ours, b.readEveryFile)
		b.unmount()
		b.time(peer, func() { b.shell(`for jar; do unzip -p "$jar"; done | wc -c`, b.sparkJars()...) })
	}
	b.row(ours, peer)
}

func (b *bench) serverPid() int {
	var status workspace.Status
	text := b.exec(b.jarfs, "status", "--json", "mnt")
	b.do(func() error { return json.Unmarshal([]byte(text), &status) })
	return status.Pid
}

// resident returns a figure of the server's /proc/PID/status, in MiB.
func (b *bench) resident(field string) (mebibytes int) {
	text := b.exec("awk", "/^"+field+`:/ { printf "%d", $2 / 1024 }`, fmt.Sprintf("/proc/%d/status", b.serverPid()))
	b.do(func() (err error) {
		mebibytes, err = strconv.Atoi(text)
		return err
	})
	return mebibytes
}

// idleMemory waits for a new server to return its garbage, which it does after the mount has answered.
func (b *bench) idleMemory() int {
	time.Sleep(300 * time.Millisecond)
	return b.resident("VmRSS")
}

func (b *bench) memory() {
	b.mount(b.jars + "/*")
	idle := b.idleMemory()
	b.readEveryFile()
	peak, after := b.resident("VmHWM"), b.resident("VmRSS")
	files := strings.Count(b.exec("cat", "mnt/.jarfs/index"), "\n")
	b.unmount()
	if b.err == nil {
		fmt.Printf("\n%d jars, %d files. Resident memory: %d MiB after mounting, at most %d MiB (%d more) while `tar` reads every file, and %d MiB just after.\n",
			len(b.sparkJars()), files, idle, peak, peak-idle, after)
	}
}
