package fs

import "time"

// Drain returns once no copy or upload runs. After one it waits a moment for the next, since the rest
// of `cp *.jar mnt/` would otherwise land in the bare directory, and seem to have arrived.
func (s *Server) Drain() {
	const moment = 500 * time.Millisecond
	var last time.Time
	for ; !s.ended.Load(); time.Sleep(5 * time.Millisecond) {
		if s.handles.writing() || s.ws.Uploading() {
			last = time.Now()
		} else if time.Since(last) > moment {
			return
		}
	}
}

func (t *handleTable) writing() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, h := range t.open {
		if h.writer {
			return true
		}
	}
	return false
}
