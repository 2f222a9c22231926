// Package fs is the FUSE server: requests in, errno out.
//
// It speaks to bazil.org/fuse request by request, because that library's own fs package can't have
// the kernel cache a miss, and a class loader misses more often than it hits.
package fs

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"bazil.org/fuse"
	lru "github.com/hashicorp/golang-lru/v2"

	"jarfs/internal/workspace"
)

// A Server shows a workspace at a mount point.
//
// A process can have only one, and must never touch the mount itself: Go's poller can deadlock on it.
type Server struct {
	conn    *fuse.Conn
	channel channel
	device  string
	ws      *workspace.Workspace
	log     *slog.Logger
	logged  *lru.Cache[string, time.Time] // when each recent cause was

	uid, gid uint32
	shared   bool // other users get in
	started  time.Time
	mounted  uint64 // the edition of the first view

	nodes     nodeTable
	handles   handleTable
	rewrites  rewrites
	preloader preloader
	slow      sync.WaitGroup
	ended     atomic.Bool
	handedOff bool // the loop has given its last request to a goroutine
}

// Mount attaches ws to its mount point, and starts it. Requests wait until Serve is called.
func Mount(ws *workspace.Workspace, log *slog.Logger) (*Server, error) {
	conn, err := attach(ws.Config())
	if err != nil {
		return nil, err
	}
	channel, err := findChannel()
	if err != nil {
		return nil, errors.Join(err, Unmount(ws.Config().Mount, true), conn.Close())
	}
	s := &Server{conn: conn, channel: channel, ws: ws, log: log, uid: uint32(os.Getuid()), gid: uint32(os.Getgid()), started: time.Now()}
	s.shared = ws.Config().AllowOther
	s.logged, _ = lru.New[string, time.Time](recentCauses) // the size is valid
	s.device, _ = deviceAt(ws.Config().Mount)              // without /proc, only Detach is lost
	s.mounted = ws.Snapshot().View.Edition()
	s.nodes.known = map[fuse.NodeID]known{fuse.RootID: {node: rootDir{}, lookups: 1}}
	s.handles.open = map[fuse.HandleID]handle{}
	s.rewrites.byThread = map[uint32]*rewriteNode{}
	ws.Start(s.invalidate)
	return s, nil
}

// Serve answers requests until the filesystem is unmounted.
//
// There is one read loop. With more, the kernel wakes them in turn, and a JVM that loads its classes
// one by one pays for each wake-up.
func (s *Server) Serve() error {
	err := s.loop()
	s.ended.Store(true)
	s.slow.Wait()
	return errors.Join(err, s.conn.Close())
}

func (s *Server) loop() error {
	waiter := lingerer{channel: s.channel}
	lingers := runtime.GOMAXPROCS(0) > 1 // or nothing else could run meanwhile
	for {
		request, err := s.conn.ReadRequest()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, syscall.ECONNABORTED):
			return nil // the mount went while a request was being read, such as the release of its last open file
		case errors.Is(err, syscall.EINTR), errors.Is(err, syscall.ENOENT): // ENOENT: its sender was killed
		case err != nil:
			return err
		default:
			s.handedOff = false
			if s.dispatch(request); lingers && !s.handedOff { // or the goroutine needs this thread's place
				waiter.linger()
			}
		}
	}
}

// dispatch answers in the read loop whatever can't block. Handing a request to a goroutine costs
// about as much as answering it.
func (s *Server) dispatch(request fuse.Request) {
	switch r := request.(type) {
	case *fuse.LookupRequest:
		s.lookup(r)
	case *fuse.GetattrRequest:
		answer(r, s.getattr(r))
	case *fuse.ReadlinkRequest:
		answer(r, s.readlink(r))
	case *fuse.OpenRequest:
		n := s.nodes.get(r.Node)
		_, generated := n.(reportFile)
		_, summed := n.(sharedJar)
		s.run(r, generated || summed || !r.Flags.IsReadOnly(), func() error { return s.open(r, n) })
	case *fuse.ReadRequest:
		h := s.handles.get(r.Handle)
		s.run(r, h.slow, func() error { return s.read(r, h) })
	case *fuse.ReleaseRequest:
		h := s.handles.remove(r.Handle)
		s.run(r, h.draft != nil || h.slow, func() error { return s.release(r, h) })
	case *fuse.ForgetRequest:
		s.nodes.forget(r.Node, r.N)
		r.Respond()
	case *fuse.BatchForgetRequest:
		for _, item := range r.Forget {
			s.nodes.forget(item.NodeID, item.N)
		}
		r.Respond()
	case *fuse.InterruptRequest:
		r.Respond() // a close can't be tried again, so uploads end only by their own deadline
	case *fuse.DestroyRequest:
		r.Respond()
	default:
		s.run(r, true, func() error { return s.change(r) })
	}
}

// change is dispatch for the requests that may wait for a disk or the library.
func (s *Server) change(request fuse.Request) error {
	if err := s.admitChange(request); err != nil {
		return err
	}
	switch r := request.(type) {
	case *fuse.CreateRequest:
		return s.create(r)
	case *fuse.WriteRequest:
		return s.write(r)
	case *fuse.SetattrRequest:
		return s.setattr(r)
	case *fuse.FlushRequest:
		return s.flush(r.Handle, (*workspace.Draft).Flush, r.Respond)
	case *fuse.FsyncRequest:
		return s.flush(r.Handle, (*workspace.Draft).Sync, r.Respond)
	case *fuse.RemoveRequest:
		return s.remove(r)
	case *fuse.RenameRequest:
		return s.rename(r)
	case *fuse.StatfsRequest:
		return s.statfs(r)
	case *fuse.MkdirRequest:
		return s.refuse(r.Node, r.Name)
	case *fuse.MknodRequest:
		return s.refuse(r.Node, r.Name)
	case *fuse.SymlinkRequest:
		return s.refuse(r.Node, r.NewName)
	case *fuse.LinkRequest:
		return s.refuse(r.Node, r.NewName)
	}
	// The kernel stops asking, and tells callers that xattrs, fallocate and the like are not supported.
	return errUnsupported
}

// run calls handler, which either responds or returns an error.
func (s *Server) run(r fuse.Request, slow bool, handler func() error) {
	if slow {
		s.handedOff = true
		s.slow.Go(func() { answer(r, handler()) })
	} else {
		answer(r, handler())
	}
}

func answer(r fuse.Request, err error) {
	if err != nil {
		r.RespondError(errno(err))
	}
}
