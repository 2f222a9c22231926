package hdfs

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	gohdfs "github.com/colinmarc/hdfs/v2"

	jarsync "jarfs/sync"
)

// connect asks all the NameNodes at once, and keeps the one that answers as the active one. The client
// would ask them in turn, and never get past one that hangs.
func (c *config) connect(ctx context.Context) (*session, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	active, failed := make(chan *session), make(chan error, len(c.nameNodes))
	for _, address := range c.nameNodes {
		go func() { // also because nothing can cut a wait for the KDC short
			s := newSession(c.patience())
			stop := context.AfterFunc(ctx, s.cut)
			if err := c.open(s, address); err != nil {
				failed <- err
			} else if stop() {
				select {
				case active <- s:
					return
				case <-ctx.Done():
				}
			}
			s.close()
		}()
	}

	var failures []string
	var refused error
	for range c.nameNodes {
		select {
		case s := <-active:
			return s, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case err := <-failed:
			if !errors.Is(err, jarsync.ErrUnavailable) {
				refused = err
			}
			failures = append(failures, strings.TrimPrefix(err.Error(), jarsync.ErrUnavailable.Error()+": "))
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case refused != nil:
		return nil, refused
	}
	slices.Sort(failures)
	return nil, fmt.Errorf("%w: %s", jarsync.ErrUnavailable, strings.Join(slices.Compact(failures), "; "))
}

// open gives s a client of one NameNode, and fails unless that is active.
func (c *config) open(s *session, address string) (err error) {
	options := c.client
	options.Addresses, options.NamenodeDialFunc, options.DatanodeDialFunc = []string{address}, s.dialNameNode, s.dialDataNode
	if len(c.nameNodes) > 1 {
		options.NamenodeReadTimeout, options.NamenodeWriteTimeout = c.patience(), c.patience()
	}
	if c.kerberos != nil {
		if options.KerberosClient, options.KerberosServicePrincipleName, err = c.kerberos.login(address); err != nil {
			return err
		}
		defer options.KerberosClient.Destroy() // only the handshake needs it
		options.NamenodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := s.dialNameNode(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &guardedConn{Conn: conn}, nil
		}
	}
	if s.Client, err = gohdfs.NewClient(options); err == nil {
		s.defaults, err = s.ServerDefaults() // a standby refuses this
	}
	return translateHandshake(err, address)
}
