package workspace

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// spareFile has the text before the last, or part of the next. Nothing reads it.
const spareFile = stateFile + ".spare"

// replaceState makes text the content of state.json, atomically and durably.
//
// It writes over the spare, and has the two change names. A new file each time would take several
// times as long, to make one inode and its blocks and to free another.
func (d *stateDir) replaceState(text []byte) (err error) {
	spare, state := d.join(spareFile), d.join(stateFile)
	if !d.spareIsFree || !hasOneName(spare) {
		// The disk may still know it as state.json, or a backup by a link.
		if err := os.Remove(spare); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	defer func() { d.spareIsFree = err == nil }()
	file, err := os.OpenFile(spare, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Truncate(int64(len(text))), file.Sync(), file.Close()); err != nil {
		return err
	}
	if unix.Renameat2(unix.AT_FDCWD, spare, unix.AT_FDCWD, state, unix.RENAME_EXCHANGE) != nil {
		if err := os.Rename(spare, state); err != nil { // the first time, and on NFS
			return err
		}
	}
	return syncDir(d.path)
}

func hasOneName(path string) bool {
	var stat unix.Stat_t
	return unix.Lstat(path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG && stat.Nlink == 1
}
