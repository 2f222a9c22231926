package hdfs

import (
	"errors"
	"net"
	"regexp"
	"slices"
	"strings"
)

// The client can't sign or encrypt its requests. A NameNode that is set to integrity or privacy does not
// object: it protects its replies, and takes requests as they come. So it is for us to refuse.
var errRPCProtection = refusal{
	"hadoop.rpc.protection asks for integrity or privacy, and jarfs can't protect its requests to the NameNode; " +
		`use a local library, or have the cluster allow "authentication" too`,
	errors.ErrUnsupported,
}

var offeredLevels = regexp.MustCompile(`qop="([^"]*)"`)

// A guardedConn ends the handshake with such a NameNode, for when our configuration does not tell of it.
type guardedConn struct {
	net.Conn
	greeting []byte // what the NameNode has said so far, up to the levels that it offers
	checked  bool
}

func (c *guardedConn) Read(p []byte) (int, error) {
	const longestGreeting = 4096
	n, err := c.Conn.Read(p)
	if !c.checked {
		c.greeting = append(c.greeting, p[:n]...)
		m := offeredLevels.FindSubmatch(c.greeting)
		if m != nil && !slices.Contains(strings.Split(string(m[1]), ","), "auth") {
			return 0, errRPCProtection
		}
		c.checked = m != nil || len(c.greeting) > longestGreeting
	}
	return n, err
}
