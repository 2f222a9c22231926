package hdfs

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	gohdfs "github.com/colinmarc/hdfs/v2"

	jarsync "jarfs/sync"
)

// idleLife is short because a client renews its lease every second, in use or not.
const idleLife = 15 * time.Second

// A pool lends each client to one call at a time. A client is not safe for concurrent use, and
// one stuck call would hold up all the others.
type pool struct {
	options gohdfs.ClientOptions

	mu     sync.Mutex
	idle   []*session
	expiry *time.Timer
}

func (p *pool) with(ctx context.Context, call func(*gohdfs.Client) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s := p.take()
	stop := context.AfterFunc(ctx, s.cut)
	err := s.connect(p.options)
	if err == nil {
		err = call(s.client)
	}
	err = translate(err, p.options.User)
	switch wasCut := !stop(); {
	case wasCut:
		s.close()
		if err != nil {
			return context.Cause(ctx)
		}
	case errors.Is(err, jarsync.ErrUnavailable):
		// A client shuns a NameNode for 5 s after any failure, and the idle ones have met the same.
		s.close()
		p.closeIdle()
	default:
		p.give(s)
	}
	return err
}

func (p *pool) take() *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return newSession()
	}
	s := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return s
}

func (p *pool) give(s *session) {
	const maxIdle = 8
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

// A session is a client and its sockets. The client takes no context, so closing the sockets is
// the only way to end a call.
type session struct {
	client *gohdfs.Client
	alive  context.Context
	cut    context.CancelFunc
}

func newSession() *session {
	s := &session{}
	s.alive, s.cut = context.WithCancel(context.Background())
	return s
}

func (s *session) connect(options gohdfs.ClientOptions) (err error) {
	if s.client == nil {
		options.NamenodeDialFunc, options.DatanodeDialFunc = s.dial, s.dial
		s.client, err = gohdfs.NewClient(options)
	}
	return err
}

func (s *session) dial(_ context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(s.alive, network, address)
	if err != nil {
		return nil, err
	}
	return sessionConn{conn, context.AfterFunc(s.alive, func() { _ = conn.Close() })}, nil
}

func (s *session) close() {
	s.cut()
	if s.client != nil {
		_ = s.client.Close() // its socket is closed already
	}
}

type sessionConn struct {
	net.Conn
	forget func() bool
}

func (c sessionConn) Close() error {
	c.forget()
	return c.Conn.Close()
}
