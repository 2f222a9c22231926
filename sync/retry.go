package sync

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"
)

// retry repeats attempt while the store is unavailable, for up to the timeout after it first was.
func (l *Library) retry(ctx context.Context, attempt func() error) error {
	var since time.Time
	for pause := newBackOff(time.Second); ; {
		err := attempt()
		if !errors.Is(err, ErrUnavailable) || errors.Is(err, errStalled) {
			return l.wrap(err)
		}
		if since.IsZero() {
			since = time.Now()
		}
		left := l.timeout - time.Since(since)
		if left <= 0 || sleep(ctx, min(left, pause.NextBackOff())) != nil {
			return l.wrap(err)
		}
	}
}

func (l *Library) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("library %s: %w", l, err)
}

// tidy removes what a failure has left, if the store answers soon: it must not double the wait.
// What stays is harmless, and Collect takes it in time.
func (l *Library) tidy(ctx context.Context, names ...string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), l.waits.Tidy)
	defer cancel()
	for _, name := range names {
		_ = l.store.removeAll(ctx, name)
	}
}

// Parallel calls work for each number below n, several at a time, and returns the first error.
// That error cancels the calls that are running, and the others are not made.
func Parallel(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := range n {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return work(ctx, i)
		})
	}
	return group.Wait()
}

func newBackOff(longest time.Duration) backoff.BackOff {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 5*time.Millisecond, longest
	return pause
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
