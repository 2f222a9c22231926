package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"jarfs/resolve/jar"
)

// checkLure keeps a user who may write where the class path looks from having us show everybody a file
// that is not theirs to read. They could lead us to it by a link, or by the manifest of by, which may be nil.
func (o *opener) checkLure(path, resolved string, by *jar.Archive) error {
	guides := o.options.Links(path)
	if by != nil {
		guides = append(guides, by.Path())
	}
	for _, guide := range guides {
		if user := ownerOf(guide); user != 0 && user != os.Getuid() && !canRead(user, resolved) {
			return fmt.Errorf("user %d owns %q and may not read where that leads, so --allow-other does not follow it", user, guide)
		}
	}
	return nil
}

// ownerOf returns -1 for a file that has gone.
func ownerOf(path string) int {
	info, err := os.Lstat(path)
	if err != nil {
		return -1
	}
	return int(info.Sys().(*syscall.Stat_t).Uid)
}

// canRead goes by what the user owns and by what is open to all, since we don't know their groups.
func canRead(user int, resolved string) bool {
	if ownerOf(resolved) == user {
		return true
	}
	need := fs.FileMode(0o004)
	for path := resolved; path != "/"; path, need = filepath.Dir(path), 0o001 {
		if info, err := os.Stat(path); err != nil || info.Mode()&need == 0 && ownerOf(path) != user {
			return false
		}
	}
	return true
}
