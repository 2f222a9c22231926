package fs

import (
	"errors"
	"io"
	"sync"
	"syscall"

	"bazil.org/fuse"
)

const (
	// maxTransfer is the most that one READ or WRITE carries.
	maxTransfer = 128 << 10

	// openNoFlush is FOPEN_NOFLUSH, which bazil has no name for. It spares each close a round trip.
	openNoFlush fuse.OpenResponseFlags = 1 << 5
)

func (s *Server) lookup(r *fuse.LookupRequest) {
	dir, ok := s.nodes.get(r.Node).(dirNode)
	if !ok {
		r.RespondError(errStale)
		return
	}
	reader := s.readerOf(r)
	if s.asksDisk(dir, r.Name) {
		s.run(r, true, func() error {
			n, cache := dir.child(s, r.Name, reader)
			_, err := s.found(r, n, cache)
			return err
		})
		return
	}
	n, cache := dir.child(s, r.Name, reader)
	_, generated := n.(reportFile) // its size takes work
	s.run(r, generated, func() error {
		id, err := s.found(r, n, cache)
		if f, ok := isSmall(n); ok && err == nil {
			s.preloader.found(id, f)
		}
		return err
	})
}

// asksDisk reports whether a name rests on the present state or the permissions of the entries.
func (s *Server) asksDisk(dir dirNode, name string) bool {
	switch dir.(type) {
	case reportDir:
		return startsJobs(name)
	case linkDir, sharedDir, guestDir:
		return s.shared
	}
	return false
}

// found answers a look-up with n, or with a miss if that is nil.
func (s *Server) found(r *fuse.LookupRequest, n node, cache bool) (_ fuse.NodeID, err error) {
	var entry fuse.LookupResponse // with node 0, a miss
	if n != nil {
		entry, err = s.enter(n)
	} else if !cache {
		err = errMissing
	}
	if err != nil {
		return 0, err
	}
	if cache {
		entry.EntryValid = forever
		if r.Node == fuse.RootID {
			entry.Attr.Valid = 0 // the directory may go, and be invalidated, before the kernel has this answer
		}
	}
	r.Respond(&entry)
	return entry.Node, nil
}

// enter counts a look-up of n, which the caller must then send to the kernel.
func (s *Server) enter(n node) (fuse.LookupResponse, error) {
	id := n.identity()
	attr, err := s.describe(n, id)
	if err == nil {
		s.nodes.remember(id.id, n)
	}
	return fuse.LookupResponse{Node: id.id, Attr: attr}, err
}

func (s *Server) attrOf(id fuse.NodeID) (fuse.Attr, error) {
	n := s.nodes.get(id)
	if n == nil {
		return fuse.Attr{}, errStale
	}
	return s.describe(n, n.identity())
}

func (s *Server) getattr(r *fuse.GetattrRequest) error {
	attr, err := s.attrOf(r.Node)
	if err == nil {
		r.Respond(&fuse.GetattrResponse{Attr: attr})
	}
	return err
}

func (s *Server) readlink(r *fuse.ReadlinkRequest) error {
	l, ok := s.nodes.get(r.Node).(link)
	if !ok {
		return errStale
	}
	r.Respond(l.Target)
	return nil
}

func (s *Server) open(r *fuse.OpenRequest, n node) (err error) {
	guest := s.readerOf(r).Guest
	if guest {
		if err := s.admitOpen(r, n); err != nil {
			return err
		}
	}
	var h handle
	switch n := n.(type) {
	case dirNode:
		if guest {
			n = guestDir{n}
		}
		h.listing, h.slow = s.openListing(n), s.asksDisk(n, "")
	case fileNode:
		if r.Flags.IsReadOnly() {
			h, err = n.open(s)
		} else {
			h, err = s.openForWrite(n, r)
		}
	default:
		err = errStale
	}
	if err != nil {
		return err
	}
	if f, ok := isSmall(n); ok && !h.writer && s.nodes.firstOpen(r.Node) {
		s.notified(s.preloader.push(s.channel, r.Node, f))
	}
	response := s.opened(h)
	r.Respond(&response)
	return nil
}

func (s *Server) opened(h handle) fuse.OpenResponse {
	response := fuse.OpenResponse{Handle: s.handles.add(h)}
	switch {
	case h.draft != nil:
		// No page cache: that saves a copy, and rules out a writable mmap, whose pages could arrive
		// after the close that stages the jar.
		response.Flags = fuse.OpenDirectIO
	case h.direct:
		response.Flags = fuse.OpenDirectIO | openNoFlush
	case h.listing == nil:
		response.Flags = fuse.OpenKeepCache | openNoFlush
	case h.listing.isFixed():
		response.Flags = fuse.OpenKeepCache | fuse.OpenCacheDir
	}
	return response
}

var buffers = sync.Pool{New: func() any { return new([maxTransfer]byte) }} //nolint:forbidigo // The signature is sync.Pool's.

func (s *Server) read(r *fuse.ReadRequest, h handle) error {
	if h.listing != nil {
		r.Respond(&fuse.ReadResponse{Data: h.listing.read(s, r.Offset, r.Size)})
		return nil
	}
	pooled := buffers.Get().(*[maxTransfer]byte)
	defer buffers.Put(pooled)
	buffer := pooled[:]
	if r.Size > maxTransfer { // on a machine with large pages; a short answer would mean the end of the file
		buffer = make([]byte, r.Size)
	}
	n, err := h.content.ReadAt(buffer[:r.Size], r.Offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return s.readError(err)
	}
	r.Respond(&fuse.ReadResponse{Data: buffer[:n]})
	return nil
}

func (s *Server) release(r *fuse.ReleaseRequest, h handle) error {
	if h.content != nil {
		if err := h.content.Close(); err != nil {
			return err
		}
	}
	r.Respond()
	return nil
}

// statfs reports the disk that copies are spooled to, since that is the one that can fill up.
func (s *Server) statfs(r *fuse.StatfsRequest) error {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(s.ws.Config().StateDir, &disk); err != nil {
		return s.readError(err)
	}
	r.Respond(&fuse.StatfsResponse{
		Blocks: disk.Blocks, Bfree: disk.Bfree, Bavail: disk.Bavail, Files: disk.Files, Ffree: disk.Ffree,
		Bsize: uint32(disk.Bsize), Frsize: uint32(disk.Frsize), Namelen: syscall.NAME_MAX,
	})
	return nil
}
