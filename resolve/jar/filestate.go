package jar

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// A FileState tells one version of a file or directory from the next. It has the ctime, since copy
// tools and reproducible builds keep the size and the modification time. The zero value is no file.
type FileState struct {
	device, inode           uint64
	size, modified, changed int64
}

// StateOf follows links.
func StateOf(path string) FileState {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return FileState{}
	}
	return stateOfStat(&stat)
}

// StateOfInfo takes the result of a Stat or an Lstat.
func StateOfInfo(info fs.FileInfo) FileState { return stateOfStat(info.Sys().(*syscall.Stat_t)) }

func stateOfStat(s *syscall.Stat_t) FileState {
	return FileState{s.Dev, s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano()}
}

// Alike reports whether two states may be of the same bytes, as they are before and after a chmod.
func (s FileState) Alike(t FileState) bool {
	s.changed = t.changed
	return s == t
}

// State returns that of the jar, or of the top of the class directory, when it was indexed.
func (a *Archive) State() FileState { return StateOfInfo(a.info) }

// IsFile reports whether info is of the very file that an entry of a class directory was indexed from.
func (e Entry) IsFile(info fs.FileInfo) bool { return e.archive.loose[e.Name()] == StateOfInfo(info) }

// Settle waits until any later change must give another state. The kernel's clock moves in ticks, so a
// change right after the last can have the same time. Call it before reading what s is to vouch for.
func (s FileState) Settle() {
	const longestTick = 10 * time.Millisecond
	if age := time.Since(time.Unix(0, s.changed)); age >= 0 {
		time.Sleep(2*longestTick - age)
	}
}

// Current reports whether the path still has what was indexed, and never does again once it has not.
// For a class directory it looks at every file.
func (a *Archive) Current() bool {
	if !a.outdated.Load() && !a.matchesDisk() {
		a.outdated.Store(true) // so that the next to ask need not search for the change again
	}
	return !a.outdated.Load()
}

func (a *Archive) matchesDisk() bool {
	for name, state := range a.loose {
		if StateOf(filepath.Join(a.path, name)) != state {
			return false
		}
	}
	return StateOf(a.path) == a.State()
}

func stateOfFile(file *os.File) (FileState, error) {
	info, err := file.Stat()
	if err != nil {
		return FileState{}, err
	}
	return StateOfInfo(info), nil
}
