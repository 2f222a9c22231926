package hdfs

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	gohdfs "github.com/colinmarc/hdfs/v2"
)

// A session is a client of one NameNode, and its sockets. The client takes no context, so closing the
// sockets is the only way to end a call.
type session struct {
	*gohdfs.Client
	defaults gohdfs.ServerDefaults
	born     time.Time

	alive    context.Context
	cut      context.CancelFunc
	dialed   atomic.Bool
	patience atomic.Int64 // how long a DataNode may be silent, as a time.Duration
}

func newSession(patience time.Duration) *session {
	s := &session{born: time.Now()}
	s.alive, s.cut = context.WithCancel(context.Background())
	s.setPatience(patience)
	return s
}

func (s *session) setPatience(d time.Duration) { s.patience.Store(int64(d)) }
func (s *session) deadline() time.Time         { return time.Now().Add(time.Duration(s.patience.Load())) }

func (s *session) close() {
	s.cut()
	if s.Client != nil {
		_ = s.Close() // its socket is closed already
	}
}

// dialNameNode works once. The client would dial again by itself, with credentials that are gone.
func (s *session) dialNameNode(_ context.Context, network, address string) (net.Conn, error) {
	if s.dialed.Swap(true) {
		return nil, errors.New("the connection was lost")
	}
	return s.dial(network, address)
}

func (s *session) dialDataNode(_ context.Context, network, address string) (net.Conn, error) {
	conn, err := s.dial(network, address)
	if err != nil {
		return nil, err
	}
	return impatientConn{conn, s.deadline}, nil
}

func (s *session) dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Deadline: s.deadline()}).DialContext(s.alive, network, address)
	if err != nil {
		return nil, err
	}
	return sessionConn{conn, context.AfterFunc(s.alive, func() { _ = conn.Close() })}, nil
}

type sessionConn struct {
	net.Conn
	forget func() bool
}

func (c sessionConn) Close() error {
	c.forget()
	return c.Conn.Close()
}

// An impatientConn has a deadline for each read and write. The client's own is for a whole file.
type impatientConn struct {
	net.Conn
	deadline func() time.Time
}

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(c.deadline()) // if it fails, so does the read
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(c.deadline())
	return c.Conn.Write(p)
}
