package integration

import (
	"encoding/binary"
	"io"
	"net"
	"regexp"
	"strings"
	"sync"

	"jarfs/integration/cluster"
)

// A relay stands before the NameNode, counts the calls, and can lose one or its answer.
type relay struct {
	url string

	mu    sync.Mutex
	calls map[string]int
	fate  func(method string) fate // called for one request at a time
}

// A fate is what becomes of a call. The zero fate lets it pass.
type fate struct {
	lost, answerLost bool
	then             func() // before the connection is cut
}

func (s *site) newRelay(c *cluster.Cluster) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.Cleanup(func() { _ = listener.Close() })
	r := &relay{url: "hdfs://" + listener.Addr().String(), calls: map[string]int{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(client, strings.TrimPrefix(c.URL, "hdfs://"))
		}
	}()
	return r
}

// take returns the number of calls of each method since the last take.
func (r *relay) take() map[string]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := r.calls
	r.calls = map[string]int{}
	return calls
}

func (r *relay) decide(f func(method string) fate) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fate = f
}

var rpcMethod = regexp.MustCompile(`(?s)\n.([a-zA-Z]+2?)\x12.org\.apache\.hadoop\.hdfs\.protocol\.ClientProtocol`)

func (r *relay) serve(client net.Conn, address string) {
	server, err := net.Dial("tcp", address)
	defer func() { _ = client.Close() }()
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	const greeting = 7 // bytes, and then a frame that gets no answer
	if _, err := io.CopyN(server, client, greeting); err != nil || !pass(server, readFrame(client)) {
		return
	}
	for {
		request := readFrame(client)
		match := rpcMethod.FindSubmatch(request)
		if match == nil {
			return
		}
		var f fate
		r.mu.Lock()
		if r.calls[string(match[1])]++; r.fate != nil {
			f = r.fate(string(match[1]))
		}
		r.mu.Unlock()
		if f.lost || !pass(server, request) {
			return
		}
		answer := readFrame(server)
		if f.then != nil {
			f.then()
		}
		if f.answerLost || !pass(client, answer) {
			return
		}
	}
}

// readFrame returns nil when the connection has ended.
func readFrame(conn net.Conn) []byte {
	frame := make([]byte, 4)
	if _, err := io.ReadFull(conn, frame); err != nil {
		return nil
	}
	frame = append(frame, make([]byte, binary.BigEndian.Uint32(frame))...)
	if _, err := io.ReadFull(conn, frame[4:]); err != nil {
		return nil
	}
	return frame
}

func pass(conn net.Conn, frame []byte) bool {
	_, err := conn.Write(frame)
	return err == nil && frame != nil
}
