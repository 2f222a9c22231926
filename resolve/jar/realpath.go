package jar

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// ErrFenced is wrapped by the error for a path that leads into Options.Fence.
var ErrFenced = errors.New("it is inside the mount point")

// RealPath resolves the links in an absolute path. Unlike filepath.EvalSymlinks it stops short of
// the fence.
func (o Options) RealPath(path string) (string, error) { return o.follow(path, os.Readlink) }

func (o Options) follow(path string, readlink func(string) (string, error)) (string, error) {
	const maxLinks = 40
	fail := func(err error) (string, error) { return "", &fs.PathError{Op: "open", Path: path, Err: err} }
	resolved, links := "/", 0
	for rest := path; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(resolved, element)
		if next == resolved {
			continue
		} else if next == o.Fence {
			return fail(ErrFenced)
		}
		target, err := readlink(next)
		if errors.Is(err, syscall.EINVAL) { // not a link
			resolved = next
			continue
		} else if err != nil {
			return fail(errors.Unwrap(err))
		}
		if links++; links > maxLinks {
			return fail(syscall.ELOOP)
		}
		if rest = target + "/" + rest; filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved, nil
}

// Target returns the real path that an entry of a Class-Path leads to, or "" if the JVM would pass over
// it. The entry must end in a slash just if it is a directory.
func (o Options) Target(entry string) string {
	path, err := o.RealPath(entry)
	if err != nil {
		return ""
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() != strings.HasSuffix(entry, "/") {
		return ""
	}
	return path
}
