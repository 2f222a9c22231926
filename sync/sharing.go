package sync

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
)

const privateMode = 0o600

// makeDirs makes directories under workDir. Whoever may write the library must be able to take its
// slots, and to clear them, so they are as writable as it is.
func (l *Library) makeDirs(ctx context.Context, dirs ...string) error {
	root, err := l.root(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		root.Mine, err = true, l.store.mkdirAll(ctx, ".", 0o755)
	}
	if err != nil {
		return err
	}
	shared := root.Mode & 0o022
	for _, dir := range dirs {
		if err := l.store.mkdirAll(ctx, dir, 0o755|shared); err != nil {
			return err
		}
		// A superuser's directories would lock the library's owner out.
		for ; dir != "." && shared == 0 && !root.Mine; dir = path.Dir(dir) {
			if err := l.store.chown(ctx, dir, root.Owner); errors.Is(err, ErrUnavailable) {
				return err
			}
		}
	}
	return nil
}

// checkSticky returns an error that matches fs.ErrPermission if the library is sticky, and so leaves
// the jar that info describes to its owner. That spares a transfer which could only be thrown away.
func (l *Library) checkSticky(ctx context.Context, name string, info Info) error {
	if info.Mine {
		return nil
	}
	root, err := l.root(ctx)
	if err != nil || root.Mode&fs.ModeSticky == 0 || root.Mine {
		return err
	}
	// This changes nothing, and only a superuser, or the owner under another name, may do it.
	if err := l.store.chown(ctx, name, info.Owner); errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("the library is sticky, and the name is user %q's; choose another: %w", info.Owner, err)
	}
	return nil
}

// makePrivate is for a copy that was uploaded before its content became a secret. To replace it
// would fail its owner's jobs too.
func (l *Library) makePrivate(ctx context.Context, name string) error {
	err := l.store.chmod(ctx, name, privateMode)
	if err != nil && !errors.Is(err, ErrUnavailable) {
		err = fmt.Errorf("others can read %s, which has the same bytes; have its owner remove it with 'jarfs library rm': %w", name, err)
	}
	return fenced(err)
}
