// Package source turns what users type, class paths and library URLs, into local files and stores.
package source

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// scheme matches the start of a URL, to where a ':' would again separate entries. Other schemes need
// their "//", since lib:/opt/a.jar is two entries.
var scheme = regexp.MustCompile(`^(?i:[a-z][a-z0-9+.-]*://[^/,\n]*|(file|local|hdfs|viewfs):/)`)

// Parse splits class-path text into absolute patterns and hdfs: URLs, and reads each @FILE.
// An empty entry is nothing, and not the working directory that the JVM would take it for.
func Parse(texts ...string) ([]string, error) {
	var patterns []string
	for _, entry := range split(strings.Join(texts, "\n")) {
		entries := []string{entry}
		if file, ok := strings.CutPrefix(entry, "@"); ok && !exists(entry) {
			var err error
			if entries, err = readList(ExpandHome(file)); err != nil {
				return nil, err
			}
		}
		for _, entry := range entries {
			path, err := entry, error(nil)
			if !onHDFS.MatchString(entry) {
				path, err = localPath(entry)
			}
			if err != nil {
				return nil, err
			}
			if rest := missingPart(path); strings.Contains(rest, "**") || strings.Contains(rest, "{") {
				return nil, fmt.Errorf("%q is not there, and jarfs does not expand ** or {…}; list the entries, or use * for each level", entry)
			}
			patterns = append(patterns, path)
		}
	}
	if patterns == nil {
		return nil, errors.New("the class path is empty")
	}
	return patterns, nil
}

// missingPart returns what follows the last element of an absolute path that exists, or all of a URL.
func missingPart(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	dir := path
	for dir != "/" && !exists(dir) {
		dir = filepath.Dir(dir)
	}
	return path[len(dir):]
}

func readList(file string) ([]string, error) {
	raw, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("reading the class path: %w", err)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, fmt.Errorf("reading the class path in %s: %w", file, err)
	}
	var entries []string
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "-") {
			return nil, fmt.Errorf("%s has the JVM option %.20q; an @FILE holds only the class path, without quotes", file, line)
		}
		if !strings.HasPrefix(line, "#") {
			entries = append(entries, split(line)...)
		}
	}
	return entries, nil
}

func split(text string) []string {
	var entries []string
	for {
		if text = strings.TrimLeft(text, ":, \t\r\n"); text == "" {
			return entries
		}
		end := entryEnd(text)
		entries = append(entries, strings.TrimSpace(text[:end]))
		text = text[end:]
	}
}

// entryEnd takes a comma for a separator, as Spark does, unless it is part of a path that exists.
func entryEnd(text string) int {
	end := len(text)
	skip := len(scheme.FindString(text))
	if i := strings.IndexAny(text[skip:], ":\n"); i >= 0 {
		end = skip + i
	}
	first := strings.IndexByte(text[:end], ',')
	if first < 0 || names(text[:end]) {
		return end
	}
	for i := first; i < min(end, syscall.PathMax); i++ {
		if text[i] == ',' && names(text[:i]) {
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
