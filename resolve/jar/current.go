package jar

import (
	"os"
	"syscall"
)

// Current reports whether the jar's path still has the file that was indexed, and nothing has written to it.
func (a *Archive) Current() bool {
	info, err := os.Stat(a.path)
	return err == nil && os.SameFile(info, a.info) && info.Size() == a.info.Size() &&
		info.Sys().(*syscall.Stat_t).Ctim == a.info.Sys().(*syscall.Stat_t).Ctim
}
