package fs

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A lingerer waits for the next request in the way that costs its sender least. Waking the server
// takes longer than most answers do, and the sender waits through it.
//
// For a program that does little between requests, such as tar or find, it spins. For a JVM it must
// not: on two cores that takes more from the compiler's threads than it gives to the class loader.
type lingerer struct {
	channel channel
	pace    pace
}

const (
	shortPause = 100 * time.Microsecond // and so the longest spin
	nap        = 2 * time.Millisecond   // after which the thread sleeps in the usual way
)

// A pace rises with each short pause between requests, and falls faster with each long one. A JVM makes
// a long one for each class, and one or two short ones.
type pace int

const (
	briskPace, topPace = 32, 64
	longPausePenalty   = 6
)

func (p pace) after(pause time.Duration) pace {
	if pause < shortPause {
		return min(p+1, topPace)
	}
	return max(p-longPausePenalty, 0)
}

// linger returns when there is a request, or once none is likely soon.
func (l *lingerer) linger() {
	start, over := time.Now(), false
	for l.pace >= briskPace && !over && time.Since(start) < shortPause {
		if over = l.poll(0); !over {
			_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // to the sender, if it is on this core
		}
	}
	if !over {
		l.poll(nap)
	}
	l.pace = l.pace.after(time.Since(start))
}

// poll hides its wait from Go's scheduler, which would hand the thread's place to another, and need more
// wake-ups to get it back. The signal by which the collector stops a thread ends the wait.
func (l *lingerer) poll(timeout time.Duration) (over bool) {
	fd, limit := unix.PollFd{Fd: int32(l.channel), Events: unix.POLLIN}, unix.NsecToTimespec(int64(timeout))
	n, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&fd)), 1, uintptr(unsafe.Pointer(&limit)), 0, 0, 0)
	return n > 0 || errno != 0 // the read that follows meets any real error
}
