package main

import (
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"
)

// escape spells as Go does all that could end a line or steer a terminal. Our own messages quote the
// names in them, but those of the system and of libraries don't.
func escape(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		piece := text[:size]
		if !strconv.IsPrint(r) || r == utf8.RuneError {
			piece = strings.Trim(strconv.Quote(piece), `"`)
		}
		out.WriteString(piece)
		text = text[size:]
	}
	return out.String()
}

// harmless keeps the lines of a message, and indents all but the first, so that none can pass for another message.
func harmless(message string) string {
	lines := strings.Split(strings.TrimRight(message, "\n"), "\n")
	for i, line := range lines {
		if lines[i] = escape(strings.TrimLeft(line, " \t")); i > 0 && line != "" {
			lines[i] = "  " + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

// describe is err.Error(), without the line breaks of the paths that were typed or that the system names.
func describe(err error) string {
	text, paths := err.Error(), append(pathsIn(err), os.Getenv("JARFS_LIBRARY"))
	for _, arg := range os.Args {
		_, value, _ := strings.Cut(arg, "=")
		paths = append(paths, arg, value)
	}
	for _, path := range paths {
		if strings.Contains(strings.TrimSpace(path), "\n") {
			text = strings.ReplaceAll(text, path, escape(path))
		}
	}
	return text
}

func pathsIn(err error) (paths []string) {
	switch err := err.(type) { //nolint:errorlint // It visits every error of the tree, and not the first of a type.
	case *fs.PathError:
		return append(pathsIn(err.Err), err.Path)
	case *os.LinkError:
		return []string{err.Old, err.New}
	case interface{ Unwrap() error }:
		return pathsIn(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, err := range err.Unwrap() {
			paths = append(paths, pathsIn(err)...)
		}
	}
	return paths
}
