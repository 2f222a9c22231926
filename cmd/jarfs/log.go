package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// logLimit is the size at which the log becomes NAME.1, in place of the one before.
const logLimit = 8 << 20

// A logFile is our stderr, so that it gets a panic too, and our caller's is let go. Until it is opened,
// or if it has no path, that stays the caller's. Its writes come one at a time, from a slog handler.
type logFile struct {
	path   string
	opened bool
}

func (l *logFile) open() error {
	if l.path == "" {
		return nil
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	l.opened = true
	return unix.Dup3(int(file.Fd()), unix.Stderr, 0)
}

// Write also starts a new file if somebody has taken the old one away.
func (l *logFile) Write(line []byte) (int, error) {
	if l.opened {
		named, err := os.Stat(l.path)
		if err == nil && named.Size() >= logLimit {
			err = os.Rename(l.path, l.path+".1")
			named = nil
		}
		if ours, _ := os.Stderr.Stat(); err != nil || !os.SameFile(named, ours) {
			_ = l.open() // or else the line goes to the old one
		}
	}
	return os.Stderr.Write(line)
}
