// Package sync keeps jars in a shared library directory, and sends one only when it differs.
//
// The layout is that of Kite's JobClasspathHelper: NAME.jar, and NAME.jar.md5 beside it. Jobs are
// handed pinned copies, which never change.
// docs/architecture.md explains the write order, and why it is safe under crashes and races.
package sync

import (
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// What jarfs keeps beside the jars.
const (
	workDir   = ".jarfs"
	tmpDir    = workDir + "/tmp"    // a directory for each upload
	slotDir   = workDir + "/slot"   // a lock for each name
	pinnedDir = workDir + "/pinned" // MD5/NAME
	runsDir   = workDir + "/runs"   // a directory for each Run, and for each round of Collect
	usedDir   = workDir + "/used"   // the lists of the runs that have ended
)

// A Digest is an MD5.
type Digest [md5.Size]byte

// String returns the digest as a sidecar has it: 32 lower-case hex digits.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText implements encoding.TextMarshaler.
func (d Digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("%q is not an MD5", text)
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// A Jar is local content and the name that it is to have in the library.
type Jar struct {
	Name    string
	Content io.ReaderAt
	Size    int64
	MD5     Digest
	Private bool // only its owner is to read the library's copy
	Sealed  bool // nobody can have changed Content since it was hashed, so it is not hashed again as it is sent
}

// A Result says what publishing a jar did.
type Result string

// The results of Publish.
const (
	Uploaded  Result = "uploaded"
	Replaced  Result = "replaced"
	Unchanged Result = "unchanged"
)

// maxName leaves room for the sidecar's suffix in the 255 bytes that HDFS and Linux allow.
const maxName = 255 - len(sidecarSuffix)

// CheckName returns an error that matches fs.ErrInvalid if no library can hold a jar of that name.
func CheckName(name string) error {
	switch {
	case len(name) > maxName:
		return fmt.Errorf("%w: the name is over %d bytes long; shorten it", fs.ErrInvalid, maxName)
	case name == "" || name == "." || name == ".." || name == workDir || name == workDir+".jar": // the last is a mount's class path
		return fmt.Errorf("%w: the name is reserved; choose another", fs.ErrInvalid)
	case strings.ContainsAny(name, ":/"):
		return fmt.Errorf("%w: neither HDFS nor a class path can hold a name with ':' or '/'; rename the jar", fs.ErrInvalid)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%w: the name has control characters or is not UTF-8; rename the jar", fs.ErrInvalid)
	}
	return nil
}

// IsJar reports whether name ends in .jar, in any letter case.
func IsJar(name string) bool { return strings.EqualFold(path.Ext(name), ".jar") }

// A Library publishes jars to a Store. It is safe for concurrent use, also by many processes.
type Library struct {
	store   watched
	timeout time.Duration
	waits   Waits
	memory  memory
}

// Waits decide how long work takes, and never what ends up under a jar's name.
type Waits struct {
	Slot time.Duration // for a writer to leave a name's slot, before it is taken for dead
	Tidy time.Duration // for the store to remove temporary files, before they are left to Collect
}

// NewLibrary returns the library in store. Work that makes no progress for timeout fails with
// ErrUnavailable.
func NewLibrary(store Store, timeout time.Duration) *Library {
	waits := Waits{Slot: min(timeout/2, 5*time.Second), Tidy: min(timeout/4, 2*time.Second)}
	return &Library{store: watched{store, timeout}, timeout: timeout, waits: waits}
}

// WithWaits returns a library with other waits than those that follow from its timeout.
func (l *Library) WithWaits(waits Waits) *Library {
	with := *l
	with.waits = waits
	return &with
}

// String returns the library's URL.
func (l *Library) String() string { return l.store.store.String() }

// URL returns the URL by which a job names a file of the library.
func (l *Library) URL(name string) *url.URL {
	u := l.store.store.URL()
	u.Path = path.Join(u.Path, name)
	return &u
}

// Close closes the store.
func (l *Library) Close() error { return l.store.store.Close() }

// Ping makes one attempt to reach the library. That its directory has yet to be made is no error.
func (l *Library) Ping(ctx context.Context) error {
	_, err := l.root(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return l.wrap(err)
}

func (l *Library) root(ctx context.Context) (Info, error) {
	info, err := l.store.stat(ctx, ".")
	if err == nil && !info.Mode.IsDir() {
		err = errors.New("it is a file, and a library must be a directory")
	}
	return info, err
}

// Publish makes the library hold jar, with a true sidecar. If it fails, the library holds a whole
// jar of that name, the old or the new, or none if it had none. Calling it again is always safe.
func (l *Library) Publish(ctx context.Context, jar Jar) (Result, error) {
	return l.NewUpload(jar).Commit(ctx)
}
