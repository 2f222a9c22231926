package workspace

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"jarfs/internal/source"
	"jarfs/resolve/jar"
)

// permits says what the permissions on disk let every user read. It remembers the directories that it
// has seen, so it is for one moment, and for one goroutine.
type permits struct {
	fence string // the mount, which the server must not touch
	root  string // a class directory or "". In it, a directory must also let everybody list it.
	given bool   // the way to root does not count, and what is hidden in it is private

	dirs map[string]string // the real path of each that lets everybody in, or else ""
}

// A reached file is one to which the directories on the way let everybody through.
type reached struct {
	path string // without links
	info fs.FileInfo
}

// reads reports whether everybody may read the file or directory at an absolute, clean path.
func (p *permits) reads(path string) (reached, bool) {
	file, ok := p.reach(path)
	if ok && file.info.IsDir() {
		return file, p.enter(path) != ""
	}
	return file, ok && file.allows(unix.R_OK)
}

func (p *permits) reach(path string) (file reached, ok bool) {
	if file.path = path; path != "/" && (path != p.root || !p.given) {
		dir, name := p.enter(filepath.Dir(path)), filepath.Base(path)
		file.path = filepath.Join(dir, name)
		if dir == "" || file.path == p.fence || p.given && source.IsWithin(dir, p.root) && name[0] == '.' {
			return file, false
		}
	}
	var err error
	if file.info, err = os.Lstat(file.path); err != nil || file.info.Mode().Type() != fs.ModeSymlink {
		return file, err == nil
	}
	target, err := jar.Options{Fence: p.fence}.RealPath(file.path)
	if err != nil {
		return file, false
	}
	return p.reach(target)
}

func (p *permits) enter(path string) string {
	if resolved, known := p.dirs[path]; known {
		return resolved
	} else if p.dirs == nil {
		p.dirs = map[string]string{}
	}
	p.dirs[path] = ""
	dir, ok := p.reach(path)
	need, inRoot := fs.FileMode(unix.X_OK), source.IsWithin(dir.path, p.root)
	if inRoot {
		need |= unix.R_OK
	}
	if ok && dir.allows(need) && (inRoot && p.given || !onFUSE(dir.path)) {
		p.dirs[path] = dir.path
	}
	return p.dirs[path]
}

// allows reports whether the group, the others and all whom an ACL names have those bits.
func (f reached) allows(need fs.FileMode) bool {
	if mode := f.info.Mode(); mode&(mode>>3)&need != need {
		return false
	}
	const header, entry, permissions = 4, 8, 2
	var acl [header + 64*entry]byte
	n, err := unix.Lgetxattr(f.path, "system.posix_acl_access", acl[:])
	if err != nil {
		return errors.Is(err, unix.ENODATA) || errors.Is(err, unix.ENOTSUP)
	}
	for e := range slices.Chunk(acl[header:max(header, n)], entry) {
		if fs.FileMode(binary.LittleEndian.Uint16(e[permissions:]))&need != need {
			return false
		}
	}
	return true
}

// onFUSE is for an encrypted home or sshfs, which keeps other users out whatever the modes say.
func onFUSE(dir string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(dir, &disk) != nil || disk.Type == unix.FUSE_SUPER_MAGIC
}
