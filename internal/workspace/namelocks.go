package workspace

import (
	"errors"
	"sync"
	"time"

	jarsync "jarfs/sync"
)

// nameLocks is a mutex for each name.
type nameLocks struct {
	mu   sync.Mutex
	held map[string]chan struct{}

	lastErr error // of the last upload under any of them
	lastEnd time.Time
}

// ended records how an upload went, for those that wait behind it.
func (l *nameLocks) ended(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastErr, l.lastEnd = err, time.Now()
}

// outageAfter returns the error of the last upload, if that gave up on the library after t.
func (l *nameLocks) outageAfter(t time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lastEnd.After(t) && errors.Is(l.lastErr, jarsync.ErrUnavailable) {
		return l.lastErr
	}
	return nil
}

func (l *nameLocks) lock(name string) (unlock func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.held[name] != nil {
		released := l.held[name]
		l.mu.Unlock()
		<-released
		l.mu.Lock()
	}
	l.held[name] = make(chan struct{})
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		close(l.held[name])
		delete(l.held, name)
	}
}
