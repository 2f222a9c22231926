package sync

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A Pin is a copy of a jar that never changes, since its path has its digest.
type Pin struct {
	MD5  Digest
	Name string
}

// Path returns where the library has p.
func (p Pin) Path() string { return path.Join(pinnedDir, p.MD5.String(), p.Name) }

// ParsePin takes a path that ends as Pin.Path does.
func ParsePin(file string) (p Pin, ok bool) {
	p.Name = path.Base(file)
	ok = p.MD5.UnmarshalText([]byte(path.Base(path.Dir(file)))) == nil
	return p, ok && strings.HasSuffix("/"+file, "/"+p.Path())
}

// A pinList is the text by which a Run tells Collect what it hands out.
type pinList string

const listHeader = "jarfs pins 1\n"

func listOf(pins []Pin) pinList {
	lines := make([]string, len(pins))
	for i, p := range pins {
		lines[i] = p.Path() + "\n"
	}
	slices.Sort(lines)
	return pinList(listHeader + strings.Join(slices.Compact(lines), ""))
}

// receipt is where the list goes when its run has ended. Runs of the same jars share one file, so
// that a job which runs every minute does not fill the NameNode.
func (list pinList) receipt() string {
	return path.Join(usedDir, fmt.Sprintf("%.16x", sha256.Sum256([]byte(list))))
}

func (list pinList) paths() []string {
	return slices.Collect(strings.FieldsFuncSeq(strings.TrimPrefix(string(list), listHeader), func(r rune) bool { return r == '\n' }))
}

// readList returns "" for a file that is not there.
func (l *Library) readList(ctx context.Context, name string) (pinList, error) {
	var text strings.Builder
	err := l.store.read(ctx, name, &text)
	list := pinList(text.String())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		err = fmt.Errorf("%s says which pins are in use, and can't be read; if it is lost, remove it: %w", name, err)
	case !strings.HasPrefix(text.String(), listHeader) || path.Dir(name) == usedDir && list.receipt() != name:
		err = fmt.Errorf("%s is damaged, or a newer jarfs wrote it; use that one, or remove the file", name)
	}
	return list, err
}

// ClosedAncestor returns a directory on the way to the pins that others may not enter, or "".
// With one, YARN fetches a jar once for each user of a node, and not once for all.
func (l *Library) ClosedAncestor(ctx context.Context) (dir string, mode fs.FileMode) {
	for name := pinnedDir; l.URL(name).Path != dir; name = path.Join(name, "..") {
		dir = l.URL(name).Path
		if info, err := l.store.stat(ctx, name); err == nil && info.Mode&0o001 == 0 {
			return dir, info.Mode.Perm()
		}
	}
	return "", 0
}
