package sync

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// A stamp is what a jar's own inode says of it. A sidecar can't prove anything, since a writer
// that is not jarfs can leave it beside other bytes. A stamp can: it holds only while the jar is
// still the version that it names.
type stamp struct {
	md5     Digest
	jar     string // the jar's Version
	sidecar string // the Version of a sidecar that is known to be true, or noSidecar
}

const (
	stampFormat = "1"
	noSidecar   = "-"
)

func (s stamp) String() string {
	return strings.Join([]string{stampFormat, s.md5.String(), s.jar, s.sidecar}, " ")
}

// parseStamp accepts only a stamp of that version of the jar.
func parseStamp(text, version string) (s stamp, ok bool) {
	fields := strings.Split(text, " ")
	if len(fields) != 4 || fields[0] != stampFormat || fields[2] != version || s.md5.UnmarshalText([]byte(fields[1])) != nil {
		return stamp{}, false
	}
	s.jar, s.sidecar = fields[2], fields[3]
	return s, true
}

// stampOf returns the stamp that holds for the file which info describes, if there is one.
func (l *Library) stampOf(ctx context.Context, name string, info Info) (s stamp, ok bool, err error) {
	if s, ok = l.memory.recall(info.Version); ok {
		return s, true, nil
	}
	text, err := l.store.stamp(ctx, name)
	if errors.Is(err, ErrUnavailable) {
		return s, false, err
	}
	s, ok = parseStamp(text, info.Version) // any other error only means that there is no evidence
	return s, ok, nil
}

// tryStamp lets a refusal pass: without a stamp the next comparison is slower, and just as right.
func (l *Library) tryStamp(ctx context.Context, name string, s stamp) error {
	err := l.store.setStamp(ctx, name, s.String())
	if errors.Is(err, ErrUnavailable) {
		return err
	}
	if _, known := l.memory.recall(s.jar); known || err != nil && !errors.Is(err, errors.ErrUnsupported) {
		l.memory.keep(s)
	}
	return nil
}

// A memory is a local directory for the stamps that the store refuses: on another user's jar, or on
// a cluster without xattrs. Without it such a jar would be downloaded for every comparison.
// The empty memory keeps nothing.
type memory string

// WithMemory returns a library that keeps under dir the digests which it can't leave in the store.
// The directory is a cache, and may be removed at any time.
func (l *Library) WithMemory(dir string) *Library {
	if l.URL(".").Host == "" {
		return l // a local file's Version proves nothing
	}
	with := *l
	with.memory = memory(filepath.Join(dir, fmt.Sprintf("%.8x", sha256.Sum256([]byte(l.URL(".").Host)))))
	return &with
}

func (m memory) recall(version string) (stamp, bool) {
	if m == "" {
		return stamp{}, false
	}
	text, _ := os.ReadFile(filepath.Join(string(m), version))
	return parseStamp(string(text), version)
}

func (m memory) keep(s stamp) {
	if m != "" && os.MkdirAll(string(m), 0o700) == nil {
		_ = renameio.WriteFile(filepath.Join(string(m), s.jar), []byte(s.String()), 0o600) // it is only a cache
	}
}
