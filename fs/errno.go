package fs

import (
	"errors"
	iofs "io/fs"
	"syscall"

	"bazil.org/fuse"

	"jarfs/internal/workspace"
	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

const (
	errDenied      = fuse.Errno(syscall.EACCES)
	errIO          = fuse.Errno(syscall.EIO)
	errMissing     = fuse.Errno(syscall.ENOENT)
	errReadOnly    = fuse.Errno(syscall.EROFS)
	errRefused     = fuse.Errno(syscall.EPERM)
	errStale       = fuse.Errno(syscall.ESTALE) // the kernel looks the name up again, and retries once
	errUnsupported = fuse.Errno(syscall.ENOSYS)
)

// errnos are tried in order. A program shows the user only the errno, so each is the one whose
// text comes closest. The status has the whole cause.
var errnos = []struct {
	err   error
	errno syscall.Errno
}{
	{jarsync.ErrUnavailable, syscall.EHOSTDOWN},
	{workspace.ErrNotJarName, syscall.EPERM},
	{workspace.ErrNotOurs, syscall.EROFS},
	{workspace.ErrUnfinished, syscall.EBUSY},
	{workspace.ErrGone, syscall.ESTALE},
	{jar.ErrCorrupt, syscall.EINVAL},
	{jar.ErrSkipped, syscall.EINVAL},
	{jar.ErrTooLarge, syscall.EINVAL},
	{iofs.ErrInvalid, syscall.EINVAL},
	{iofs.ErrPermission, syscall.EACCES},
	{errors.ErrUnsupported, syscall.ENOTSUP},
	{syscall.ENOSPC, syscall.ENOSPC},
	{syscall.EDQUOT, syscall.EDQUOT},
	{syscall.EFBIG, syscall.EFBIG},
}

func errno(err error) fuse.Errno {
	if errno, ok := errors.AsType[fuse.Errno](err); ok {
		return errno
	}
	for _, e := range errnos {
		if errors.Is(err, e.err) {
			return fuse.Errno(e.errno)
		}
	}
	return errIO
}
