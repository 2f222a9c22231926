package jar

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Owned is a file, and the user who owns it.
type Owned struct {
	Path  string
	Owner int
}

// Owner returns the user who owned the jar or class directory when it was indexed.
func (a *Archive) Owner() int { return int(a.info.Sys().(*syscall.Stat_t).Uid) }

// Links returns the links that RealPath goes through, and where they lead, or "".
func (o Options) Links(path string) (links []Owned, resolved string) {
	resolved, _ = o.follow(path, func(path string) (string, error) {
		target, owner, err := readOwnedLink(path)
		if err == nil {
			links = append(links, Owned{path, owner})
		}
		return target, err
	})
	return links, resolved
}

// readOwnedLink takes both from one inode, whatever is renamed meanwhile.
func readOwnedLink(path string) (target string, owner int, err error) {
	if _, err := os.Readlink(path); err != nil {
		return "", 0, err
	}
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	var buffer [unix.PathMax]byte
	n, err := unix.Readlinkat(fd, "", buffer[:])
	if err = errors.Join(err, unix.Fstat(fd, &stat)); err != nil {
		return "", 0, &fs.PathError{Op: "readlink", Path: path, Err: err}
	}
	return string(buffer[:n]), int(stat.Uid), nil
}

// checkDirect fails if file was opened through a link.
func checkDirect(file *os.File) error {
	path, err := os.Readlink(fmt.Sprint("/proc/self/fd/", file.Fd()))
	if err == nil && path != file.Name() {
		err = errChanged
	}
	return err
}
