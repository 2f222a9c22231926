package integration

import (
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"jarfs/integration/cluster"
)

// yarn starts a YARN of the site's own beside the shared HDFS, and returns that and a new library's URL.
// The test fails if one of the site's processes listens beyond loopback or outlives it,
// or if one of the listeners, which are main classes, is never seen to listen.
func (s *site) yarn(listeners ...string) (*cluster.Yarn, string) {
	s.Helper()
	c, lib := s.hdfs()
	y, err := c.StartYarn(s.path("cluster"))
	s.must(err)
	s.env = append(s.env, y.Env...)
	watched := make(chan string)
	go func() { watched <- s.watchPorts() }()
	s.Cleanup(func() {
		seen := <-watched
		s.must(y.Stop())
		s.await("every container to end", func() bool { return len(s.processes()) == 0 })
		for _, main := range append(listeners, "Yarn.java") {
			if !s.Failed() && !strings.Contains(seen, main) {
				s.Errorf("the ports of %s were not checked", main)
			}
		}
	})
	return y, c.URL + lib
}

// processes maps the id of each process that works in the site to its command line.
func (s *site) processes() map[string]string {
	found := map[string]string{}
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir+"/", s.dir+"/") {
			line, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline")) // it may have ended
			found[filepath.Base(filepath.Dir(link))] = string(line)
		}
	}
	return found
}

var listeningSocket = regexp.MustCompile(`(?m)^LISTEN +\d+ +\d+ +(\S+) .*pid=(\d+),`)

// watchPorts checks the site's listening sockets until the test ends. It returns their owners' command lines.
func (s *site) watchPorts() (owners string) {
	checked := map[string]bool{}
	for ; s.Context().Err() == nil; time.Sleep(250 * time.Millisecond) {
		sockets, err := exec.Command("ss", "-Hltnp").Output()
		if err != nil {
			s.Errorf("ss: %v", err)
			break
		}
		ours := s.processes()
		for _, socket := range listeningSocket.FindAllStringSubmatch(string(sockets), -1) {
			address, owner := socket[1], ours[socket[2]]
			if owner == "" || checked[address] {
				continue
			}
			checked[address] = true
			owners += owner
			if port, err := netip.ParseAddrPort(address); err != nil || !port.Addr().IsLoopback() {
				s.Errorf("%s is open in %q", address, owner)
			}
		}
	}
	return owners
}

// A job is a client of YARN that runs in the background.
type job struct {
	site   *site
	script string
	log    string
	ended  chan struct{}
	err    error // set before ended is closed
}

// submit runs a script, and returns once YARN has its job.
func (s *site) submit(script string) *job {
	s.Helper()
	log, err := os.CreateTemp(s.dir, "job-*.log")
	s.must(err)
	defer log.Close()
	j := &job{site: s, script: script, log: log.Name(), ended: make(chan struct{})}
	client := s.command(script)
	client.Stdout, client.Stderr, client.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	s.must(client.Start())
	go func() { j.err = client.Wait(); close(j.ended) }()
	go func() {
		select {
		case <-j.ended:
			return
		case <-s.Context().Done():
		case <-time.After(8 * time.Minute): // only there to end a test that has failed
		}
		_ = syscall.Kill(-client.Process.Pid, syscall.SIGKILL) // it may have ended meanwhile
	}()

	for !strings.Contains(j.output(), "Submitted application") {
		select {
		case <-j.ended:
			j.fail("a submission")
		case <-time.After(50 * time.Millisecond):
		}
	}
	return j
}

func (j *job) output() string {
	text, err := os.ReadFile(j.log)
	j.site.must(err)
	return string(text)
}

var sighting = regexp.MustCompile(`(?m)^saw .*\n`)

// wantSaw waits for the job, whose Witness must have said just that.
func (j *job) wantSaw(want string) {
	j.site.Helper()
	if <-j.ended; j.err != nil || strings.Join(sighting.FindAllString(j.output(), -1), "") != want {
		j.fail(want)
	}
}

// wantFailure waits for the job, which must fail and say why.
func (j *job) wantFailure(why string) {
	j.site.Helper()
	if <-j.ended; j.err == nil || !regexp.MustCompile(why).MatchString(j.output()) {
		j.fail("a failure with " + why)
	}
}

func (j *job) fail(want string) {
	j.site.Helper()
	containers, _ := j.site.try("tail -n 15 cluster/containers/*/*/{stderr,syslog}")
	j.site.Fatalf("%s: %v\n%s\nwant:\n%s\n\n%s", j.script, j.err, j.output(), want, containers)
}
