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

func stateOfInfo(info fs.FileInfo) FileState { return stateOfStat(info.Sys().(*syscall.Stat_t)) }

func stateOfStat(s *syscall.Stat_t) FileState {
	return FileState{s.Dev, s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano()}
}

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
	return StateOf(a.path) == stateOfInfo(a.info)
}

func stateOfFile(file *os.File) (FileState, error) {
	info, err := file.Stat()
	if err != nil {
		return FileState{}, err
	}
	return stateOfInfo(info), nil
}
