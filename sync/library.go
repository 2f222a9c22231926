// Package sync keeps jars in a shared library directory, and sends one only when it differs.
//
// The layout is that of Kite's JobClasspathHelper: NAME.jar, and NAME.jar.md5 beside it.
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
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cenkalti/backoff/v5"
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
}

// A Result says what publishing a jar did.
type Result string

// The results of Publish.
const (
	Uploaded  Result = "uploaded"
	Unchanged Result = "unchanged"
)

// maxName leaves room for the sidecar's suffix in the 255 bytes that HDFS and Linux allow.
const maxName = 255 - len(sidecarSuffix)

// CheckName returns an error that matches fs.ErrInvalid if no library can hold a jar of that name.
func CheckName(name string) error {
	switch {
	case len(name) > maxName:
		return fmt.Errorf("%w: the name is over %d bytes long; shorten it", fs.ErrInvalid, maxName)
	case name == "" || name == "." || name == ".." || name == workDir:
		return fmt.Errorf("%w: the name is reserved; choose another", fs.ErrInvalid)
	case strings.ContainsAny(name, ":/"):
		return fmt.Errorf("%w: neither HDFS nor a class path can hold a name with ':' or '/'; rename the jar", fs.ErrInvalid)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%w: the name has control characters or is not UTF-8; rename the jar", fs.ErrInvalid)
	}
	return nil
}

// A Library publishes jars to a Store. It is safe for concurrent use, also by many processes.
type Library struct {
	store   watched
	timeout time.Duration
}

// NewLibrary returns the library in store. Work that makes no progress for timeout fails with
// ErrUnavailable.
func NewLibrary(store Store, timeout time.Duration) *Library {
	return &Library{watched{store, timeout}, timeout}
}

// String returns the library's URL.
func (l *Library) String() string { return l.store.store.String() }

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

// retry repeats attempt while the store is unavailable, for up to the timeout after it first was.
func (l *Library) retry(ctx context.Context, attempt func() error) error {
	var since time.Time
	for pause := newBackOff(time.Second); ; {
		err := attempt()
		if !errors.Is(err, ErrUnavailable) || errors.Is(err, errStalled) {
			return l.wrap(err)
		}
		if since.IsZero() {
			since = time.Now()
		}
		left := l.timeout - time.Since(since)
		if left <= 0 || sleep(ctx, min(left, pause.NextBackOff())) != nil {
			return l.wrap(err)
		}
	}
}

func (l *Library) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("library %s: %w", l, err)
}

func newBackOff(longest time.Duration) backoff.BackOff {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 5*time.Millisecond, longest
	return pause
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
