package sync

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

const (
	sidecarSuffix  = ".md5"
	longestSidecar = 4096 // a line of md5sum's, which Kite accepts, is far shorter
)

var errReplaced = fmt.Errorf("%w: another writer keeps replacing the jar", ErrUnavailable)

// A gap is what the library lacks of a jar.
type gap int

const (
	lacksNothing gap = iota
	lacksSidecar
	lacksJar
)

// compare also returns what is known of the library's jar, unless the gap is lacksJar.
func (u *Upload) compare(ctx context.Context) (gap, stamp, error) {
	l, jar := u.library, u.jar
	info, err := l.store.stat(ctx, u.target)
	u.there = info
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return lacksJar, stamp{}, nil
	case err != nil:
		return lacksJar, stamp{}, err
	case info.Mode.IsDir():
		return lacksJar, stamp{}, fmt.Errorf("%q is a directory there; remove it, or rename the jar", u.target)
	case info.Size != jar.Size || info.Version == u.differs:
		return lacksJar, stamp{}, nil
	}

	stamped, ok, err := l.stampOf(ctx, u.target, info)
	known := stamped
	if err == nil && !ok {
		known = stamp{jar: info.Version, sidecar: noSidecar}
		known.md5, err = l.hash(ctx, u.target, info)
	}
	// A jar that we may not read, or that has lost a block, is of no use to a job, and is replaced.
	// A pin is not: jobs have been handed it, and the trouble may pass or be ours alone.
	if lost, ok := errors.AsType[unreadable](err); ok && !u.hasSidecar() {
		return lacksJar, stamp{}, fmt.Errorf("%s can't be read; if it is lost, remove it with 'jarfs library rm': %w", u.target, lost.cause)
	} else if ok {
		err = nil
	}
	if err != nil {
		return lacksJar, stamp{}, err
	}
	if known.md5 != jar.MD5 {
		u.differs = info.Version
		return lacksJar, stamp{}, nil
	}

	if jar.Private && info.Mode.Perm()&^privateMode != 0 {
		if err := l.makePrivate(ctx, u.target); err != nil {
			return lacksJar, stamp{}, err
		}
	}

	g := lacksNothing
	if u.hasSidecar() {
		g, err = l.checkSidecar(ctx, jar, &known)
	}
	if err == nil && known != stamped {
		err = l.tryStamp(ctx, u.target, known)
	}
	return g, known, err
}

type unreadable struct{ cause error }

func (u unreadable) Error() string { return u.cause.Error() }

// hash downloads a jar that has no stamp. That is better than uploading it again, since a new
// modification time fails the YARN jobs that were submitted with it.
func (l *Library) hash(ctx context.Context, name string, before Info) (Digest, error) {
	for start, pause := time.Now(), newBackOff(time.Second); ; {
		sum := md5.New()
		readErr := l.store.read(ctx, name, sum)
		if errors.Is(readErr, errStalled) || errors.Is(readErr, errors.ErrUnsupported) {
			return Digest{}, readErr
		}
		switch after, err := l.store.stat(ctx, name); {
		case errors.Is(err, fs.ErrNotExist) || err == nil && after.Version != before.Version:
			return Digest{}, errReplaced
		case err != nil:
			return Digest{}, err
		case readErr == nil:
			return Digest(sum.Sum(nil)), nil
		case !errors.Is(readErr, ErrUnavailable) || time.Since(start) > l.timeout/2:
			return Digest{}, unreadable{readErr}
		}
		if err := sleep(ctx, pause.NextBackOff()); err != nil {
			return Digest{}, err
		}
	}
}

// checkSidecar notes the sidecar's version in known if it is true.
func (l *Library) checkSidecar(ctx context.Context, jar Jar, known *stamp) (gap, error) {
	name := jar.Name + sidecarSuffix
	info, err := l.store.stat(ctx, name)
	if err == nil && info.Version == known.sidecar {
		return lacksNothing, nil
	}
	var text strings.Builder
	if err == nil && info.Size <= longestSidecar {
		err = l.store.read(ctx, name, &text)
	}
	if errors.Is(err, ErrUnavailable) {
		return lacksSidecar, err
	}
	// Kite compares exactly the first 32 bytes, and uploads again if they differ at all.
	if err != nil || !strings.HasPrefix(text.String(), jar.MD5.String()) {
		return lacksSidecar, nil //nolint:nilerr // A sidecar that can't be read is replaced.
	}
	known.sidecar = info.Version
	return lacksNothing, nil
}
