package fs

import (
	"encoding/binary"
	"errors"

	"bazil.org/fuse"
	"golang.org/x/sys/unix"
)

// A channel is the descriptor through which bazil talks to the kernel. It is for the two things that
// cost too much through bazil: waiting for a request, and sending pages.
type channel int

// findChannel returns that of the one mount that this process serves. bazil keeps it private.
func findChannel() (channel, error) {
	var device unix.Stat_t
	var limit unix.Rlimit
	if err := errors.Join(unix.Stat("/dev/fuse", &device), unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)); err != nil {
		return 0, err
	}
	for fd := 0; uint64(fd) < limit.Cur; fd++ {
		var file unix.Stat_t
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		inherited := flags&unix.FD_CLOEXEC == 0
		if err == nil && !inherited && unix.Fstat(fd, &file) == nil && file.Mode&unix.S_IFMT == unix.S_IFCHR && file.Rdev == device.Rdev {
			return channel(fd), nil
		}
	}
	return 0, errors.New("the descriptor of /dev/fuse can't be found")
}

// storeHeader is the length of struct fuse_out_header and struct fuse_notify_store_out.
const storeHeader = 40

// store is bazil's NotifyStore at offset 0, for a message that has room for its header before the bytes.
func (c channel) store(id fuse.NodeID, message []byte) error {
	const notifyStore = 4
	clear(message[:storeHeader])
	binary.NativeEndian.PutUint32(message[0:], uint32(len(message)))
	binary.NativeEndian.PutUint32(message[4:], notifyStore)
	binary.NativeEndian.PutUint64(message[16:], uint64(id))
	binary.NativeEndian.PutUint32(message[32:], uint32(len(message)-storeHeader))
	_, err := unix.Write(int(c), message)
	if errors.Is(err, unix.ENOENT) {
		return fuse.ErrNotCached
	}
	return err
}
