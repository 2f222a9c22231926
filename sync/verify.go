package sync

import (
	"cmp"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrMismatch is wrapped by the error for a jar that does not have the digest which is on record for it.
var ErrMismatch = errors.New("mismatch")

// records are what the library says of a jar's digest. Each is nil if there is none.
type records struct {
	proof   *Digest // from a pin's path, or a stamp
	sidecar *Digest // the zero Digest if it has none in it
}

// digits pass over the name in "MD5 (NAME) = DIGEST", which may have a digest in it too.
var digits = regexp.MustCompile(`(?:^MD5 ?\(.*\) ?= )?\b([0-9a-fA-F]{32})\b`)

// parseSidecar takes a digest from any tool, in any letter case. It is zero if there is none.
func parseSidecar(content string) (sum Digest) {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), content) // PowerShell writes UTF-16
	if match := digits.FindStringSubmatch(text); match != nil {
		_ = sum.UnmarshalText([]byte(match[1])) // they are hex digits
	}
	return sum
}

func (l *Library) sidecarOf(ctx context.Context, name string) (*Digest, error) {
	var text strings.Builder
	info, err := l.store.stat(ctx, name+sidecarSuffix)
	if err == nil && info.Size <= longestSidecar && !info.Mode.IsDir() {
		err = l.store.read(ctx, name+sidecarSuffix, &text)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	return new(parseSidecar(text.String())), err
}

func (l *Library) pinOf(name string) *Digest {
	if pin, ok := ParsePin(l.URL(name).Path); ok {
		return &pin.MD5
	}
	return nil
}

func (l *Library) proofOf(ctx context.Context, name string, info Info) (*Digest, error) {
	if pinned := l.pinOf(name); pinned != nil {
		return pinned, nil
	}
	s, ok, err := l.stampOf(ctx, name, info)
	if !ok {
		return nil, err
	}
	return &s.md5, nil
}

// Proven returns a jar's digest if that is certain without reading the jar, and otherwise nil.
func (l *Library) Proven(ctx context.Context, name string) (sum *Digest, err error) {
	if sum = l.pinOf(name); sum != nil {
		return sum, nil
	}
	err = l.retry(ctx, func() error {
		info, err := l.store.stat(ctx, name)
		if err == nil {
			sum, err = l.proofOf(ctx, name, info)
		}
		return err
	})
	return sum, err
}

// Recorded is Proven, or else what the sidecar says.
func (l *Library) Recorded(ctx context.Context, name string) (sum *Digest, err error) {
	if sum, err = l.Proven(ctx, name); sum == nil && err == nil {
		err = l.retry(ctx, func() error { sum, err = l.sidecarOf(ctx, name); return err })
	}
	if sum == nil || *sum == (Digest{}) {
		return nil, err
	}
	return sum, err
}

// inspect copies a jar to w, and returns the stamp that it deserves and the records that it has.
func (l *Library) inspect(ctx context.Context, name string, w io.Writer) (s stamp, r records, err error) {
	before, err := l.store.stat(ctx, name)
	if err != nil {
		return s, r, err
	} else if before.Mode.IsDir() {
		return s, r, fmt.Errorf("%s is a directory; for the jars in it, add /*", l.URL(name).Path)
	}
	sum := md5.New()
	if err = l.store.read(ctx, name, io.MultiWriter(w, sum)); err == nil {
		r.proof, err = l.proofOf(ctx, name, before)
	}
	if err == nil && l.pinOf(name) == nil {
		r.sidecar, err = l.sidecarOf(ctx, name)
	}
	if errors.Is(err, errStalled) {
		return s, r, err
	}
	after, statErr := l.store.stat(ctx, name)
	if statErr == nil && after.Version != before.Version {
		statErr = errReplaced
	}
	return stamp{Digest(sum.Sum(nil)), before.Version, noSidecar}, r, cmp.Or(statErr, err)
}

func (r records) check(sum Digest) error {
	switch {
	case r.proof != nil && *r.proof != sum:
		return fmt.Errorf("%w: its MD5 is %s, and was %s when it was stored", ErrMismatch, sum, r.proof)
	case r.sidecar != nil && *r.sidecar == (Digest{}):
		return fmt.Errorf("%w: its MD5 is %s, and its sidecar has none", ErrMismatch, sum)
	case r.sidecar != nil && *r.sidecar != sum:
		return fmt.Errorf("%w: its MD5 is %s, and its sidecar says %s", ErrMismatch, sum, r.sidecar)
	}
	return nil
}

// Verify hashes a jar, and holds it to every record that the library has of it. It reports whether there is one.
func (l *Library) Verify(ctx context.Context, name string) (sum Digest, recorded bool, err error) {
	var s stamp
	var r records
	if err := l.retry(ctx, func() error { s, r, err = l.inspect(ctx, name, io.Discard); return err }); err != nil {
		return sum, false, err
	}
	return s.md5, r != records{}, r.check(s.md5)
}

// Download makes a jar the content of file, and holds it to the best record that the library has of it.
// From then on it is Proven, if the library has a memory.
func (l *Library) Download(ctx context.Context, name string, file *os.File) (Digest, error) {
	var s stamp
	var r records
	err := l.retry(ctx, func() (err error) {
		if err = file.Truncate(0); err == nil {
			s, r, err = l.inspect(ctx, name, io.NewOffsetWriter(file, 0))
		}
		return err
	})
	if r.proof != nil {
		r.sidecar = nil
	}
	if err = cmp.Or(err, r.check(s.md5)); err == nil && r.proof == nil {
		l.memory.keep(s)
	}
	return s.md5, err
}
