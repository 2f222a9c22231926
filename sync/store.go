package sync

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"syscall"
	"time"
)

// ErrUnavailable is wrapped by the errors that may pass if the call is made again later.
var ErrUnavailable = errors.New("unavailable")

func isFull(err error) bool { return errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.ENOSPC) }

// A Store is a directory on some filesystem. Names are relative to it, in the form of io/fs,
// and Stat also takes "..", "../.." and so on. It is safe for concurrent use.
//
// A call that fails may still have taken effect. A store does not wait for trouble to pass: it wraps
// ErrUnavailable and leaves that to the Library.
//
// Where they apply, its errors match fs.ErrNotExist, fs.ErrPermission, errors.ErrUnsupported,
// syscall.ENOSPC and syscall.EDQUOT. A call that waits on a network returns when ctx is done.
type Store interface {
	// String returns the directory as a user would type it.
	String() string

	// URL returns the directory as a job must name it.
	URL() url.URL

	Stat(ctx context.Context, name string) (Info, error)

	// List returns what is in a directory, in name order.
	List(ctx context.Context, dir string) ([]Entry, error)

	// Read copies a file to w.
	Read(ctx context.Context, name string, w io.Writer) error

	// Write makes a new file from the size bytes of r, in a directory that exists, with perm whatever the umask.
	// When it returns nil, the file is complete and durable.
	Write(ctx context.Context, name string, r io.Reader, size int64, perm fs.FileMode) error

	// MkdirAll makes the missing directories on the way to dir, with perm whatever the umask.
	MkdirAll(ctx context.Context, dir string, perm fs.FileMode) error

	// Rename is atomic. A file replaces a file. A directory replaces an empty one, and fails
	// against one that is not empty.
	Rename(ctx context.Context, from, to string) error

	// RemoveAll removes a file or a tree. That it is missing is no error.
	RemoveAll(ctx context.Context, name string) error

	// Chown gives a file to the Owner of another. Only a superuser may, unless it is the caller's and stays so.
	Chown(ctx context.Context, name, owner string) error

	// Chmod sets a file's permissions, without changing its Version.
	Chmod(ctx context.Context, name string, perm fs.FileMode) error

	// SetStamp attaches a short text to a file, without changing its Version. The text follows the
	// file through Rename. A store without stamps returns errors.ErrUnsupported.
	SetStamp(ctx context.Context, name, stamp string) error

	// Stamp returns the text that SetStamp attached, or "" if there is none.
	Stamp(ctx context.Context, name string) (string, error)

	io.Closer
}

// Info describes a file in a Store.
type Info struct {
	Size    int64
	Mode    fs.FileMode
	ModTime time.Time // by the store's clock
	Owner   string
	Mine    bool // the caller is the Owner, as far as the store can tell

	// Version changes when the file is replaced or written, and not when it is renamed.
	// It has no spaces.
	Version string
}

// An Entry is a file or a directory in a listing.
type Entry struct {
	Name string // the base name
	Info
}
