package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"jarfs/resolve/jar"
)

var errLure = errors.New("--allow-other does not follow it")

// checkLure keeps a user who may write where the class path looks from having us show everybody a file
// that is not theirs to read. They could lead us to it by a link, or by the manifest of by, which may be nil.
func (o *opener) checkLure(path, resolved string, by *jar.Archive) error {
	guides, end := o.options.Links(path)
	if end != resolved {
		return fmt.Errorf("a link in %q has just changed, so %w; try again", path, errLure)
	}
	if by != nil {
		guides = append(guides, jar.Owned{Path: by.Path(), Owner: by.Owner()})
	}
	for _, guide := range guides {
		if guide.Owner != 0 && guide.Owner != os.Getuid() && !canRead(guide.Owner, resolved) {
			return fmt.Errorf("%q is user %d's, who may not read %q, so %w; remove it, or take it over with chown -h", guide.Path, guide.Owner, resolved, errLure)
		}
	}
	return nil
}

// canRead goes by the modes, and knows only the groups in /etc/group.
func canRead(uid int, resolved string) bool {
	var groups []string
	if account, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		groups, _ = account.GroupIds() // fewer groups only refuse more
	}
	need := fs.FileMode(0o4)
	for path := resolved; path != "/"; path, need = filepath.Dir(path), 0o1 {
		info, err := os.Lstat(path)
		if err != nil {
			return false
		}
		switch stat := info.Sys().(*syscall.Stat_t); {
		case int(stat.Uid) == uid && path == resolved:
			return true
		case int(stat.Uid) == uid:
			continue
		case slices.Contains(groups, strconv.Itoa(int(stat.Gid))):
			need <<= 3
		}
		if info.Mode()&need == 0 {
			return false
		}
	}
	return true
}
