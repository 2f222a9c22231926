package cluster

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A Process is a JVM that runs Cluster.java. It is not safe for concurrent use.
type Process struct {
	cmd      *exec.Cmd
	commands io.Writer // its standard input, so that it never outlives us
	replies  *bufio.Scanner
	log      string
	ended    chan struct{}
}

// loopback replaces the defaults that have 0.0.0.0.
var loopback = []string{
	"dfs.namenode.http-address=127.0.0.1:0", "dfs.datanode.address=127.0.0.1:0", "dfs.datanode.ipc.address=127.0.0.1:0",
	"dfs.datanode.http.address=127.0.0.1:0", "dfs.datanode.hostname=127.0.0.1",
}

// spawn starts a process that keeps its data and its log under name, and has no server yet.
func (c *Cluster) spawn(name string, settings ...string) (*Process, error) {
	p := &Process{cmd: c.java(c.path("Cluster.java")), log: c.path(name + ".log"), ended: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.cmd.Stderr = log
	if p.commands, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.replies, c.processes = bufio.NewScanner(stdout), append(c.processes, p)
	go func() { _ = p.cmd.Wait(); close(p.ended) }()
	// Small blocks, so that an ordinary jar has several.
	return p, p.set(loopback, []string{"hadoop.tmp.dir=" + c.path(name), "dfs.blocksize=8m", "dfs.namenode.safemode.extension=0"}, settings)
}

// Run gives the process a command of Cluster.java, and returns its output. Among them are Hadoop's
// tools "fs", "dfsadmin" and "ec", which run as the superuser and without the cost of a new JVM.
func (p *Process) Run(command ...string) (string, error) {
	defer time.AfterFunc(2*time.Minute, p.Kill).Stop()
	_, _ = fmt.Fprintln(p.commands, strings.Join(command, "\t")) // if it has ended, its log says why
	var output []string
	for p.replies.Scan() {
		if p.replies.Text() == "done" {
			return strings.TrimSpace(strings.Join(output, "\n")), nil
		}
		output = append(output, p.replies.Text())
	}
	log, _ := os.ReadFile(p.log)
	return "", fmt.Errorf("HDFS failed at %q:\n%s\n%s", command, strings.Join(output, "\n"), log)
}

// script runs commands whose words have no spaces.
func (p *Process) script(commands ...string) error {
	for _, command := range commands {
		if _, err := p.Run(strings.Fields(command)...); err != nil {
			return err
		}
	}
	return nil
}

func (p *Process) set(settings ...[]string) error {
	_, err := p.Run(append([]string{"set"}, slices.Concat(settings...)...)...)
	return err
}

// Pid returns the id of the process.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Ended is closed when the process ends.
func (p *Process) Ended() <-chan struct{} { return p.ended }

// Freeze makes its servers hang, with their sockets open, until thaw is called.
func (p *Process) Freeze() (thaw func() error, err error) {
	return func() error { return p.cmd.Process.Signal(syscall.SIGCONT) }, p.cmd.Process.Signal(syscall.SIGSTOP)
}

// Kill ends the process as a crash would.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.ended
}
