package sync

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"
)

// Remove takes a jar and its sidecar out of the library, or else the pin at that Path. It takes a URL
// of either too. The pins of a jar stay.
// If there is no such jar, the error matches fs.ErrNotExist.
func (l *Library) Remove(ctx context.Context, name string) error {
	if u, err := url.Parse(name); err == nil && u.Scheme != "" && u.Host == l.URL(".").Host { // as a job has it
		name = strings.TrimPrefix(u.Path, strings.TrimSuffix(l.URL(".").Path, "/")+"/")
	}
	pin, pinned := ParsePin(name)
	pinned = pinned && pin.Path() == name
	if !pinned && (CheckName(name) != nil || !IsJar(name)) {
		return fmt.Errorf("%q is not the name of a jar or the path of a pin; 'jarfs library ls' shows them", name)
	}
	err := l.retry(ctx, func() error {
		info, err := l.store.stat(ctx, name)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%q: %w; 'jarfs library ls' shows what does", name, fs.ErrNotExist)
		} else if err == nil && info.Mode.IsDir() {
			return fmt.Errorf("%q is a directory there, and not a jar", name)
		}
		return err
	})
	if err != nil {
		return err
	}
	return l.retry(ctx, func() error {
		if pinned {
			return l.store.removeAll(ctx, name)
		}
		err := l.removeInSlot(ctx, name)
		if isFull(err) { // then no writer has room for a slot either
			if err = l.store.removeAll(ctx, name+sidecarSuffix); err == nil {
				err = l.store.removeAll(ctx, name)
			}
		}
		return err
	})
}

// removeInSlot moves the jar into a directory of its own in the slot. That fails once a writer has
// evicted us, so we never remove the jar from beside a new sidecar.
func (l *Library) removeInSlot(ctx context.Context, name string) (err error) {
	token := rand.Text()
	tmp, slot := path.Join(tmpDir, token), path.Join(slotDir, name)
	bin := path.Join(slot, token)
	defer func() {
		if err != nil {
			l.tidy(ctx, tmp, bin)
		}
	}()
	if err := l.makeDirs(ctx, slotDir, path.Join(tmp, token)); err != nil {
		return err
	}
	if err := l.acquire(ctx, tmp, slot); err != nil {
		return fenced(err)
	}
	if err := l.store.removeAll(ctx, name+sidecarSuffix); err != nil {
		return err
	}
	if _, err := l.store.stat(ctx, name); !errors.Is(err, fs.ErrNotExist) {
		if err := l.store.rename(ctx, name, path.Join(bin, token+dataSuffix)); err != nil {
			return fenced(err)
		}
	}
	return l.store.removeAll(ctx, bin)
}
