package fs

import (
	"context"
	"log/slog"
	"time"
)

const (
	// quietTime is how long one cause is not logged again. The kernel asks twice for a page that fails,
	// and a reader may ask for ever.
	quietTime = time.Minute
	// recentCauses is how many are remembered for that.
	recentCauses = 1024
)

// readError logs why a read failed, since the reader learns only EIO.
func (s *Server) readError(err error) error {
	s.logOnce("read failed", err)
	return errIO
}

func (s *Server) logOnce(message string, cause error, more ...slog.Attr) {
	text, now := cause.Error(), time.Now()
	if last, seen, _ := s.logged.PeekOrAdd(text, now); seen {
		if now.Sub(last) < quietTime {
			return
		}
		s.logged.Add(text, now)
	}
	s.log.LogAttrs(context.Background(), slog.LevelError, message, append(more, slog.String("cause", text))...)
}
