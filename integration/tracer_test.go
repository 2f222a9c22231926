package integration

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// diskCalls are the system calls that change a file or a directory, or that follow one that does.
var diskCalls = []uint64{
	unix.SYS_PWRITE64, unix.SYS_FTRUNCATE, unix.SYS_FCHMOD, unix.SYS_FSYNC, unix.SYS_UTIMENSAT,
	unix.SYS_MKDIRAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_UNLINKAT, unix.SYS_SYMLINKAT, unix.SYS_LINKAT,
}

// killAtDiskCall traces a child that leads a process group, and kills it as it begins its nth disk call.
// strace can't, as it counts each thread's calls apart. Once the child has ended, for whatever reason,
// and is reaped, reached says whether it came that far.
func (s *site) killAtDiskCall(pid, n int) (reached func() bool) {
	s.Helper()
	attached, ended := make(chan error), make(chan error, 1)
	go func() {
		runtime.LockOSThread() // the tracer is a thread, and this one ends with the goroutine
		err := seize(pid)
		attached <- err
		for err == nil {
			var status unix.WaitStatus
			var thread int
			if thread, err = unix.Wait4(-pid, &status, unix.WALL, nil); errors.Is(err, unix.EINTR) {
				err = nil
			} else if err == nil && status.Stopped() {
				pass := status.StopSignal()
				if pass == unix.SIGTRAP|0x80 && beginsDiskCall(thread) {
					if n--; n == 0 {
						err = unix.Kill(pid, unix.SIGKILL)
					}
				}
				if pass&^0x80 == unix.SIGTRAP {
					pass = 0
				}
				_ = unix.PtraceSyscall(thread, int(pass)) // it may have been killed
			}
		}
		ended <- err
	}()
	s.must(<-attached)
	return func() bool {
		if err := <-ended; !errors.Is(err, unix.ECHILD) {
			s.Fatal(err)
		}
		return n <= 0
	}
}

// seize attaches to every thread, and has each stop once. Those that they start are attached by the kernel.
func seize(pid int) error {
	seen := map[string]bool{}
	for more := true; more; {
		threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
		if err != nil {
			return err
		}
		more = false
		for _, entry := range threads {
			if thread, _ := strconv.Atoi(entry.Name()); !seen[entry.Name()] {
				seen[entry.Name()], more = true, true
				const options = unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_EXITKILL
				_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_SEIZE, uintptr(thread), 0, options, 0, 0)
				// Any thread but the first may have ended, or be attached already.
				if err := unix.PtraceInterrupt(thread); thread == pid && err != nil {
					return fmt.Errorf("tracing the server: %w", errors.Join(errno, err))
				}
			}
		}
	}
	return nil
}

func beginsDiskCall(thread int) bool {
	var info [32]byte // struct ptrace_syscall_info, as far as the number of the call
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), uintptr(len(info)), uintptr(unsafe.Pointer(&info)), 0, 0)
	return errno == 0 && info[0] == unix.PTRACE_SYSCALL_INFO_ENTRY && slices.Contains(diskCalls, binary.NativeEndian.Uint64(info[24:]))
}
