package digest

import (
	"crypto/sha256"
	"encoding/binary"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// An identity is one state of one file, on one mount, in one boot.
type identity struct {
	// Device and inode numbers are used again by the next filesystem, and one that is not mounted
	// can be changed with no trace.
	Boot         [36]byte
	Mount        uint64 // never used again since Linux 6.8
	Filesystem   unix.Fsid
	Major, Minor uint32

	Inode, Size             uint64
	Born, Modified, Changed unix.StatxTimestamp
}

var bootID = sync.OnceValue(func() []byte {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without it nothing has an identity
	return id
})

// identify fails for a file that could change and keep its identity.
func identify(file *os.File) (id identity, ok bool) {
	const needed = unix.STATX_TYPE | unix.STATX_INO | unix.STATX_SIZE | unix.STATX_MTIME | unix.STATX_CTIME
	var fs unix.Statfs_t
	var st unix.Statx_t
	fd := int(file.Fd())
	if unix.Fstatfs(fd, &fs) != nil ||
		unix.Statx(fd, "", unix.AT_EMPTY_PATH, needed|unix.STATX_BTIME|unix.STATX_MNT_ID_UNIQUE, &st) != nil ||
		st.Mask&needed != needed || st.Mode&unix.S_IFMT != unix.S_IFREG {
		return id, false
	}
	id = identity{
		Mount: st.Mnt_id, Filesystem: fs.Fsid, Major: st.Dev_major, Minor: st.Dev_minor,
		Inode: st.Ino, Size: st.Size, Born: st.Btime, Modified: st.Mtime, Changed: st.Ctime,
	}
	// A whole second is the mark of coarse timestamps, or of an image that was built with a fixed time.
	return id, copy(id.Boot[:], bootID()) == len(id.Boot) && st.Ctime.Nsec != 0 &&
		keepsCtime(uint32(fs.Type), st.Mask&unix.STATX_MNT_ID_UNIQUE != 0)
}

// keepsCtime reports whether this kernel itself moves a file's ctime for every kind of write. FUSE
// and NFS report what they are told, and tmpfs misses writes through a mapping.
func keepsCtime(filesystem uint32, uniqueMount bool) bool {
	switch filesystem {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC:
		return true
	case unix.OVERLAYFS_SUPER_MAGIC:
		// Nothing else tells two overlays apart. That the layer is on a disk is left to settle.
		return uniqueMount
	}
	return false
}

// olderThan goes by the clock that the kernel stamps files with, which is up to a tick behind.
func (id identity) olderThan(age time.Duration) bool {
	var now unix.Timespec
	return unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) == nil &&
		time.Unix(now.Unix()).Sub(time.Unix(id.Changed.Sec, int64(id.Changed.Nsec))) > age
}

func (id identity) key() key {
	fields, _ := binary.Append(nil, binary.LittleEndian, id) // they all have a fixed size
	return sha256.Sum256(fields)
}
