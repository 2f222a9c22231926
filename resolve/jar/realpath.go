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
func (o Options) RealPath(path string) (string, error) {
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
		target, err := os.Readlink(next)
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
