package integration

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"jarfs/internal/jartest"
)

// screen returns all that a script shows on a terminal.
func (s *site) screen(script string) string {
	s.Helper()
	cmd := s.command(script)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	s.must(err)
	defer terminal.Close()
	text, _ := io.ReadAll(terminal) // it ends in EIO
	if err := cmd.Wait(); err != nil {
		s.Fatalf("%s: %v\n%s", script, err, text)
	}
	return strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))
}

func TestColourIsOnlyForATerminalThatWantsIt(t *testing.T) {
	s := newSite(t)
	for name, class := range map[string]string{"a": "A", "b": "A", "c": "C", "job": "C"} {
		s.jar(name+".jar", class+".class", jartest.Class(class, name))
	}
	const conflicts = "jarfs conflicts --parent a.jar:b.jar:c.jar --child job.jar"
	plain := s.sh(conflicts)
	failing, rest, _ := strings.Cut(plain, "\n")
	if !strings.Contains(failing, "hides job.jar") || !strings.Contains(rest, "hides b.jar") || strings.Contains(plain, "\x1b") {
		t.Fatalf("the report is %q", plain)
	}
	coloured := "\x1b[31m" + failing + "\x1b[0m\n" + rest
	for script, want := range map[string]string{
		"TERM=xterm " + conflicts:             coloured,
		"TERM=xterm NO_COLOR= " + conflicts:   coloured,
		"TERM=xterm NO_COLOR=1 " + conflicts:  plain,
		"TERM=dumb " + conflicts:              plain,
		"TERM=xterm " + conflicts + " | cat":  plain,
		"TERM=xterm " + conflicts + " --json": s.sh(conflicts + " --json"),
	} {
		if got := s.screen(script); got != want {
			t.Errorf("%s shows %q, want %q", script, got, want)
		}
	}
}

func TestADumbTerminalGetsLinesAndNoBar(t *testing.T) {
	s := newSite(t)
	s.sh(`jar cf probe.jar -C "$PROBE" .; jarfs mount mnt --parent probe.jar`)
	if got := s.screen("TERM=dumb jarfs warm mnt -- java Probe"); strings.ContainsAny(got, "\x1b\r") || strings.Count(got, "jarfs: ") < 2 {
		t.Errorf("the terminal shows %q", got)
	}
}
