package digest

import (
	"fmt"
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// settle ends the writes that have already moved a file's ctime and could go on changing its
// bytes. It reports whether it could.
func settle(file *os.File) bool {
	// A descriptor of our own, since a seek moves the offset.
	own, err := os.Open(fmt.Sprintf("/proc/self/fd/%d", file.Fd()))
	if err != nil {
		return false
	}
	defer own.Close()
	// A write moves the ctime first, and then holds the inode's lock until it is done. This seek waits for the lock.
	_, err = own.Seek(0, unix.SEEK_HOLE)
	return err == nil && writeBack(own)
}

// writeBack cleans the file's pages, so that the next store through a mapping faults, which moves the
// ctime. Unlike fsync, FIEMAP fails where there is no disk to write to, as in an overlay on tmpfs or
// FUSE, is not ignored by a volatile overlay, and does not wait for the journal.
func writeBack(file *os.File) bool {
	const fsIocFiemap, fiemapFlagSync = 0xc020660b, 1
	request := struct {
		_, length      uint64
		flags, _, _, _ uint32
	}{length: math.MaxInt64, flags: fiemapFlagSync}
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, file.Fd(), fsIocFiemap, uintptr(unsafe.Pointer(&request)))
	return errno == 0
}
