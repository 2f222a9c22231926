package integration

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"jarfs/internal/jartest"
)

func TestAPackedJarIsReproducible(t *testing.T) {
	s := newSite(t)
	jartest.Write(t, s.path("a/classes/p/C.class"), []byte(jartest.Class("p/C", "packed")))
	s.sh(`echo 1 > a/classes/one; echo 2 > a/classes/two; jarfs prepare --library lib --child a/classes > first
		mkdir -p b/classes; cp -r a/classes/{two,p,one} b/classes; chmod +x b/classes/one; touch -d 2001-01-01 b/classes/two
		TZ=Asia/Tokyo jarfs prepare --library lib --child b/classes | cmp - first`)
	s.want(`java -cp "$PROBE:$(cut -c8- first)" Probe 'fields p.C' 'resource one'; ls lib`, "packed\n1")
}

func TestPromise1AJobGetsTheWinnersOfAChildFirstChain(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"parent", "child"} {
		s.jar(name+".jar", "log/L.class", jartest.Class("log/L", name), "p/C.class", jartest.Class("p/C", name))
	}
	s.want(`jars=$(jarfs prepare --library lib --parent parent.jar --child child.jar --order child-first --protect log. log.L p.C)
		java -cp "$PROBE:$(cut -c8- <<< "$jars" | paste -sd:)" Probe 'fields log.L' 'fields p.C'; ls lib/*.jar`,
		"parent\nchild\nlib/child.jar\nlib/parent.jar")
}

// A waitingJob is a `jarfs prepare` whose command has printed $JARFS_JARS, and waits for a line.
type waitingJob struct {
	*exec.Cmd
	jars  []string
	stdin io.WriteCloser
}

func (s *site) startJob(flags, trap string) waitingJob {
	s.Helper()
	j := waitingJob{Cmd: s.command(fmt.Sprintf(`exec jarfs prepare %s -- bash -c '%s echo "$JARFS_JARS"; read'`, flags, trap))}
	j.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the developer's terminal
	stdout, err := j.StdoutPipe()
	s.must(err)
	j.stdin, err = j.StdinPipe()
	s.must(err)
	s.must(j.Start())
	s.Cleanup(func() { _, _ = j.stdin.Close(), j.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	s.must(err)
	j.jars = strings.Split(strings.ReplaceAll(strings.TrimSpace(line), "file://", ""), ",")
	return j
}

func TestPromise7PackedJarsGoWithTheirOwnRun(t *testing.T) {
	s := newSite(t)
	s.jar("app.jar", "v", "1")
	const flags = "--library lib --child app.jar:classes"
	kept := s.sh("mkdir classes; echo 1 > classes/v; jarfs prepare " + flags + " | tail -1 | cut -c8-")
	other := s.startJob(flags, "")

	for _, c := range []struct {
		signal syscall.Signal
		trap   string
		status int
	}{{syscall.SIGTERM, "", 143}, {syscall.SIGINT, "", 130}, {syscall.SIGHUP, "", 129}, {syscall.SIGUSR1, `trap "exit 9" USR1;`, 9}} {
		j := s.startJob(flags, c.trap)
		s.sh("cmp " + j.jars[1] + " " + other.jars[1])
		s.must(j.Process.Signal(c.signal))
		if _ = j.Wait(); j.ProcessState.ExitCode() != c.status {
			t.Errorf("after %s: %s", c.signal, j.ProcessState)
		}
		s.sh(fmt.Sprintf("test ! -e %s; cmp %s %s", j.jars[1], other.jars[1], kept))
	}

	// However short the age, what a running command has stays.
	s.want("jarfs library gc --library lib --unused-for 0 | sed 's,.*/,,'; cmp app.jar "+other.jars[0]+"; test -e "+other.jars[1], "classes.jar")
	_, err := other.stdin.Write([]byte("\n"))
	s.must(err)
	s.must(other.Wait())
	s.want("ls lib/.jarfs/runs; cmp app.jar "+other.jars[0], "")
}

func TestPromise7CollectingBesideManyJobs(t *testing.T) {
	s := newSite(t)
	for i := range 4 {
		s.jar(fmt.Sprintf("%d/app.jar", i), "v", fmt.Sprint(i%2))
	}
	out := s.sh(`export JARFS_LIBRARY=lib; mkdir lib
		while [ ! -e done ]; do jarfs library gc --unused-for 0; done > removed & gc=$!
		trap 'touch done' EXIT
		for i in 0 1 2 3; do
			for n in $(seq 300); do
				jarfs prepare --child $i/app.jar -- sh -c "cmp $i/app.jar \${JARFS_JARS#file://}"; sleep 0.0$((RANDOM % 10))
				if [ $n -ge 15 -a -s removed ]; then break; fi
			done & jobs+=($!)
		done
		for job in "${jobs[@]}"; do wait $job; done; touch done; wait $gc; wc -l < removed`)
	if out == "0" {
		t.Error("gc never removed a pin")
	}
}

func TestOnATerminal(t *testing.T) {
	s := newSite(t)
	s.jar("app.jar", "v", jartest.Noise(1, 1<<20))
	onTerminal := func(script string, typing func(screen *bufio.Reader, keys io.Writer)) string {
		cmd := s.command(script)
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
		s.must(err)
		defer terminal.Close()
		screen := bufio.NewReader(terminal)
		typing(screen, terminal)
		rest, _ := io.ReadAll(screen) // it ends in EIO
		s.must(cmd.Wait())
		return string(rest)
	}

	// A dead writer's slot holds the upload up, until the bar has been seen.
	s.sh("mkdir -p lib/.jarfs/slot/app.jar; touch lib/.jarfs/slot/app.jar/DEAD.sum")
	rest := onTerminal("jarfs push --library lib app.jar > out", func(screen *bufio.Reader, _ io.Writer) {
		if bar, _ := screen.ReadString('%'); !strings.Contains(bar, "pushing") || !strings.Contains(bar, "/ 1.0 MB") {
			t.Errorf("the terminal shows %q", bar)
		}
		s.sh("rm -f lib/.jarfs/slot/app.jar/DEAD.sum")
	})
	if s.want("cat out", "uploaded   app.jar"); strings.Contains(rest, "uploaded") {
		t.Errorf("the terminal shows %q", rest)
	}

	// The terminal sends a Ctrl-C to the command itself, so jarfs keeps its own SIGINT back.
	const prepare = "jarfs prepare --library lib --child app.jar -- "
	const command = `trap "echo interrupted" INT; trap "exit 0" TERM; kill -INT $PPID; sleep 0.2; kill $PPID; while sleep 0.01; do :; done`
	if rest = onTerminal("exec "+prepare+"bash -c '"+command+"'", func(*bufio.Reader, io.Writer) {}); strings.Contains(rest, "interrupted") {
		t.Errorf("the terminal shows %q", rest)
	}

	// It ends the script around it too.
	rest = onTerminal(`trap 'echo "ended with $?"' INT; bash -c '`+prepare+`sh -c "echo ready; exec sleep 60"; echo next' || true`, func(screen *bufio.Reader, keys io.Writer) {
		for line := ""; !strings.Contains(line, "ready"); {
			var err error
			line, err = screen.ReadString('\n')
			s.must(err)
		}
		_, err := keys.Write([]byte{3})
		s.must(err)
	})
	if strings.Contains(rest, "next") || !strings.Contains(rest, "ended with 130") {
		t.Errorf("the terminal shows %q", rest)
	}
	s.want("ls lib/.jarfs/runs", "")
}
