package source

import (
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxListFile = 16 << 20

// readList returns the lines of an @FILE that are not comments. It may be a pipe.
func readList(file string) (string, error) {
	in, err := os.Open(file)
	if err != nil {
		return "", fmt.Errorf("reading the class path: %w", err)
	}
	defer in.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxListFile+1))
	if err != nil {
		return "", fmt.Errorf("reading the class path: %w", err)
	} else if len(text) > maxListFile {
		return "", fmt.Errorf("%q is over the limit of %d MiB for an @FILE; use wildcards in it", file, maxListFile>>20)
	}
	var kept strings.Builder
	for line := range lines(string(text)) {
		switch {
		case strings.Contains(line, "\x00"):
			return "", fmt.Errorf("%q is not a list of paths; save it as UTF-8 text, or if it is a jar, leave out the @", file)
		case line[0] == '-':
			return "", fmt.Errorf("%q has the JVM option %.20q; an @FILE holds only the class path, without quotes", file, line)
		case line[0] != '#':
			kept.WriteString(line + "\n")
		}
	}
	return kept.String(), nil
}

var (
	// colour is what Maven prints even into a pipe, and even with -q.
	colour  = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	logLine = regexp.MustCompile(`^(?:\[(?:INFO|WARN|WARNING|ERROR|DEBUG)\]|(?:WARNING|ERROR|DEBUG|SLF4J):)(?:\s|$)`)
	// assignment is Maven's -Dmdep.outputFilterFile, or a line of a script.
	assignment = regexp.MustCompile(`^(?:export\s+)?[\w.]*(?i:class_?path)\s*=`)
)

func uncoloured(text string) string {
	if !strings.Contains(text, "\x1b") || exists(strings.TrimSuffix(text, "*")) {
		return text
	}
	return colour.ReplaceAllString(text, "")
}

// lines yields those that are not blank, without their padding.
func lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			// Files that were joined have a byte-order mark in the middle.
			if line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")); line != "" && !yield(line) {
				return
			}
		}
	}
}

// checkLine refuses a line that has more than entries. To skip that as a missing file would lose
// the jar next to it, or join the class paths of several modules.
func checkLine(line string) error {
	switch line = uncoloured(line); {
	case logLine.MatchString(line):
		return fmt.Errorf("%.40q is a line of a log; with Maven, add -Dmdep.outputFile=cp.txt and give @cp.txt, and with another tool leave out its stderr", line)
	case assignment.MatchString(line):
		return fmt.Errorf("%q is no part of a class path; give only what follows it, without quotes", assignment.FindString(line))
	}
	return nil
}
