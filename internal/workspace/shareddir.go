package workspace

import (
	"crypto/md5"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"jarfs/resolve"
	jarsync "jarfs/sync"
)

// SharedDir has, as KEY/NAME, the entries that other users can't read where they are. For a copy in the
// state directory KEY is the digest of its bytes, and for any other entry that of its real path.
const SharedDir = resolve.ReportDir + "/shared"

// sharedBit is set on the directory of a copy that a shared class path has named, and so lasts as long
// as the copy does. The bytes of a failed upload never get it. It opens nothing, since jars/ is closed.
const sharedBit fs.FileMode = 0o001

func (d *stateDir) isCopy(path string) bool {
	return filepath.Dir(filepath.Dir(path)) == d.join("jars")
}

func (d *stateDir) markShared(path string) error {
	if !d.isCopy(path) || isMarked(path) {
		return nil
	}
	return os.Chmod(filepath.Dir(path), 0o700|sharedBit)
}

func isMarked(path string) bool {
	info, err := os.Stat(filepath.Dir(path))
	return err == nil && info.Mode()&sharedBit != 0
}

func (w *Workspace) sharedName(resolved string) string {
	key := fmt.Sprintf("%x", md5.Sum([]byte(resolved)))
	if w.dir.isCopy(resolved) {
		key = filepath.Base(filepath.Dir(resolved))
	}
	return path.Join(key, filepath.Base(resolved))
}

// A Shared is what has a name in SharedDir. The zero value is the directory of a KEY.
type Shared struct {
	Jar  string        // a real path
	Node *resolve.Node // of a class directory
}

// FindShared returns what has that path in SharedDir. It may wait for the disk.
func (w *Workspace) FindShared(name string) (Shared, bool) {
	key, rest, _ := strings.Cut(name, "/")
	base, inside, _ := strings.Cut(rest, "/")
	var sum jarsync.Digest
	if err := sum.UnmarshalText([]byte(key)); err != nil || base == "" {
		return Shared{}, err == nil
	}
	if view := w.Sharing().dirs[path.Join(key, base)]; view != nil {
		n, ok := view.Lookup(path.Clean(inside))
		return Shared{Node: &n}, ok
	}
	w.sharer.mu.Lock()
	defer w.sharer.mu.Unlock()
	if j, ok := w.sharer.named[name]; ok {
		return Shared{Jar: j.path}, j.servesIn(w.sharer.last.view)
	}
	kept := w.dir.copyPath(sum, base)
	return Shared{Jar: kept}, inside == "" && isMarked(kept)
}
