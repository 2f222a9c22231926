// Package source turns what users type, class paths and library URLs, into local files and stores.
package source

import (
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"unicode/utf8"
)

// scheme matches the start of a URL, to where a ':' would again separate entries. Other schemes need
// their "//", since lib:/opt/a.jar is two entries.
var scheme = regexp.MustCompile(`^(?i:[a-z][a-z0-9+.-]*://[^/,\n]*|(file|local|hdfs|viewfs):/)`)

const (
	maxPatterns = 100_000
	// maxEntry has room for the longest path with every byte escaped.
	maxEntry = 4 * syscall.PathMax
)

// Parse splits class-path text into absolute patterns and hdfs: URLs, and reads each @FILE.
// An empty entry is nothing, and not the working directory that the JVM would take it for.
func Parse(texts ...string) ([]string, error) {
	var p parser
	if err := p.addText(strings.Join(texts, "\n"), ""); err != nil {
		return nil, err
	} else if p.patterns == nil {
		return nil, errors.New("the class path is empty")
	}
	return p.patterns, nil
}

type parser struct{ patterns []string }

// addText takes the text of an @FILE, or with a file of "" that of the command line.
func (p *parser) addText(text, file string) error {
	for line := range lines(text) {
		if err := checkLine(line); err != nil {
			return err
		}
		for entry := range split(line) {
			if err := p.add(entry, file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parser) add(entry, from string) error {
	file, isList := strings.CutPrefix(entry, "@")
	switch {
	case len(entry) >= maxEntry:
		return fmt.Errorf("%.40q… is over the limit of %d bytes for an entry; join entries with ':'", entry, maxEntry)
	case len(p.patterns) == maxPatterns:
		return fmt.Errorf("the class path is over the limit of %d entries; use wildcards", maxPatterns)
	case !isList || exists(entry):
		pattern, err := patternOf(entry)
		p.patterns = append(p.patterns, pattern)
		return err
	case from != "":
		return fmt.Errorf("%q has %q, and an @FILE can't name another; give both, joined by ':'", from, entry)
	}
	text, err := readList(ExpandHome(file))
	if err != nil {
		return err
	}
	return p.addText(text, file)
}

// joinedOtherwise matches jars that Windows, echo or a manifest has made a list of.
var joinedOtherwise = regexp.MustCompile(`(?i)(?:\.jar|/\*)(?:;|\s+\S*(?:/|\.jar))`)

// patternOf refuses an entry that names nothing only because it is written as for another program.
func patternOf(entry string) (path string, err error) {
	if path = entry; !onHDFS.MatchString(entry) {
		if path, err = localPath(entry); err != nil {
			return "", err
		}
	}
	switch rest := missingPart(path); {
	case strings.Contains(rest, "**") || strings.Contains(rest, "{"):
		return "", fmt.Errorf("%q is not there, and jarfs does not expand ** or {…}; list the entries, or use * for each level", entry)
	case rest == "" || onHDFS.MatchString(entry) || matchesAny(path):
	case strings.Contains(rest, " #") || variable.MatchString(entry):
		return "", fmt.Errorf("%.200q is not there; leave out the NAME= before an entry, and put a comment on a line of its own", entry)
	case joinedOtherwise.MatchString(rest):
		return "", fmt.Errorf("%.200q is not there; join entries with ':', and not with ';' or spaces", entry)
	case !utf8.ValidString(rest):
		return "", fmt.Errorf("%q is not there, and is not UTF-8; save the class path in that encoding", entry)
	case strings.Trim(entry, `"'`) != entry:
		return "", fmt.Errorf("%q is not there; leave out the quotes that are part of it", entry)
	}
	return path, nil
}

var variable = regexp.MustCompile(`^(?:export\s+)?[A-Z_]+=`)

func matchesAny(pattern string) bool {
	_, err := disk.expand(pattern)
	return isGlob(pattern) && err == nil
}

// missingPart returns what follows the last element of an absolute path that exists, or all of a URL.
func missingPart(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if exists(path) {
		return ""
	}
	there := 0
	for i := 1; i < len(path); i++ {
		if path[i] != '/' {
			continue
		} else if !exists(path[:i]) {
			break
		}
		there = i
	}
	return path[there:]
}

func split(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			if line = strings.TrimLeft(line, ":, \t"); line == "" {
				return
			}
			end := entryEnd(line[:min(len(line), maxEntry)])
			if entry := strings.TrimSpace(uncoloured(line[:end])); entry != "" && !yield(entry) {
				return
			}
			line = line[end:]
		}
	}
}

// entryEnd takes a comma for a separator, as Spark does, unless it is part of a path that exists.
func entryEnd(text string) int {
	const maxCommas = 8 // of one path in a list with commas; each costs a look at the disk
	end := len(text)
	skip := len(scheme.FindString(text))
	if i := strings.IndexByte(text[skip:], ':'); i >= 0 {
		end = skip + i
	}
	first := strings.IndexByte(text[:end], ',')
	if first < 0 || end < maxEntry && names(text[:end]) {
		return end
	}
	for i, commas := first, 0; i < end && commas <= maxCommas; i++ {
		if text[i] != ',' {
			continue
		} else if commas++; names(text[:i]) {
			return i
		}
	}
	return first
}

// names reports whether entry is a file, an @FILE or a wildcard that is really there.
func names(entry string) bool {
	path, err := localPath(strings.TrimPrefix(strings.TrimSpace(entry), "@"))
	if err != nil || len(path) > syscall.PathMax {
		return false
	}
	dir, base := filepath.Split(path)
	return exists(path) || isGlob(base) && !strings.Contains(base, ",") && exists(dir)
}

// localPath returns the absolute path of a path or a file: URL.
func localPath(entry string) (string, error) {
	if !scheme.MatchString(entry) {
		return Absolute(ExpandHome(entry))
	}
	kind, rest, _ := strings.Cut(entry, ":")
	if !strings.EqualFold(kind, "file") && !strings.EqualFold(kind, "local") {
		return "", fmt.Errorf("%q is not on this machine or on HDFS; fetch it, and name the local copy", entry)
	}
	if afterSlashes, ok := strings.CutPrefix(rest, "//"); ok {
		if rest = strings.TrimPrefix(afterSlashes, "localhost"); !filepath.IsAbs(rest) {
			return "", fmt.Errorf("%q names a host; a local URL is written file:///PATH", entry)
		}
	}
	// Scripts glue "file:" to a path without escaping it.
	if path, err := url.PathUnescape(rest); err == nil && !exists(rest) {
		rest = path
	}
	return Absolute(rest)
}

// Absolute differs from filepath.Abs on "link/..", which the kernel and the JVM take to be the
// parent of the link's target. The working directory itself may be known by a link.
func Absolute(path string) (string, error) {
	if !filepath.IsAbs(path) {
		wd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = wd + "/" + path
	}
	if i := strings.LastIndex(path+"/", "/../"); i >= 0 {
		end := i + len("/..")
		if dir, err := filepath.EvalSymlinks(path[:end]); err == nil {
			path = dir + path[end:]
		}
	}
	return filepath.Clean(path), nil
}

// IsWithin reports whether path is dir or below it, by their text. Nothing is within "".
func IsWithin(path, dir string) bool {
	return dir != "" && strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// ExpandHome does what the shell leaves undone inside the quotes that a wildcard needs.
func ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return home + "/" + rest
		}
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
