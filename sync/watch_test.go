package sync

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A slowStore moves a byte after each pause.
type slowStore struct {
	Store
	pause time.Duration
}

func (s slowStore) copy(ctx context.Context, w io.Writer, r io.Reader) error {
	for {
		if err := sleep(ctx, s.pause); err != nil {
			return err
		}
		if n, _ := io.CopyN(w, r, 1); n == 0 {
			return nil
		}
	}
}

func (s slowStore) Write(ctx context.Context, _ string, r io.Reader, _ int64, _ fs.FileMode) error {
	return s.copy(ctx, io.Discard, r)
}

func (s slowStore) Read(ctx context.Context, name string, w io.Writer) error {
	return s.copy(ctx, w, strings.NewReader(name))
}

func TestPromise6TheTimeoutIsForProgressAndNotForTheWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const text = "many bytes"
		for pause, want := range map[time.Duration]error{29 * time.Second: nil, 31 * time.Second: ErrUnavailable} {
			w := watched{slowStore{pause: pause}, 30 * time.Second}
			readErr, writeErr := w.read(t.Context(), text, io.Discard), w.write(t.Context(), "", strings.NewReader(text), int64(len(text)), 0o644)
			if !errors.Is(readErr, want) || !errors.Is(writeErr, want) {
				t.Errorf("a byte every %s: got %v and %v", pause, readErr, writeErr)
			}
		}
	})
}
