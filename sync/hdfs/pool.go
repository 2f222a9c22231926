package hdfs

import (
	"context"
	"errors"
	"sync"
	"time"

	jarsync "jarfs/sync"
)

const (
	maxIdle = 16 // eight uploads, of two files each

	// idleLife is short because a client renews its lease every second, in use or not.
	idleLife = 15 * time.Second

	// busyLife ends a client long before its key for the DataNodes expires, which it never fetches
	// again. The next one reads the credentials anew.
	busyLife = 5 * time.Minute
)

// A pool lends each client to one call at a time. A client is not safe for concurrent use, and
// one stuck call would hold up all the others.
type pool struct {
	connect func(context.Context) (*session, error)

	mu     sync.Mutex
	idle   []*session
	expiry *time.Timer
}

func (p *pool) with(ctx context.Context, call func(*session) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s, err := p.take(ctx)
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, s.cut)
	err = translate(call(s), s.User())
	switch wasCut := !stop(); {
	case wasCut:
		s.close()
		if err != nil {
			return context.Cause(ctx)
		}
	case errors.Is(err, jarsync.ErrUnavailable):
		// The idle ones are bound to the same NameNode, which may be the active one no more.
		s.close()
		p.closeIdle()
	default:
		p.give(s)
	}
	return err
}

func (p *pool) take(ctx context.Context) (*session, error) {
	for s := p.pop(); s != nil; s = p.pop() {
		if time.Since(s.born) < busyLife {
			return s, nil
		}
		s.close()
	}
	return p.connect(ctx)
}

func (p *pool) pop() *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	s := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return s
}

func (p *pool) give(s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == maxIdle {
		s.close()
		return
	}
	p.idle = append(p.idle, s)
	if p.expiry == nil {
		p.expiry = time.AfterFunc(idleLife, p.closeIdle)
	}
	p.expiry.Reset(idleLife)
}

func (p *pool) closeIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.idle {
		s.close()
	}
	p.idle = nil
}
