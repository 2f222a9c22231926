package fs

import (
	"errors"
	"log/slog"
	"path"
	"slices"

	"bazil.org/fuse"

	"jarfs/internal/workspace"
)

// A guest is any user but the owner, on a mount that allows others. The modes that we show keep most of
// them from writing, but not root. And all users share the kernel's names and pages. So what a guest
// may do is decided at each change and each open, which always reach us.

func (s *Server) readerOf(r fuse.Request) workspace.Reader {
	return workspace.Reader{Thread: r.Hdr().Pid, Guest: s.shared && r.Hdr().Uid != s.uid}
}

// admitChange lets a guest use a file that the owner has opened, as in `sudo cat a.jar > mnt/a.jar`.
func (s *Server) admitChange(request fuse.Request) error {
	switch request.(type) {
	case *fuse.CreateRequest, *fuse.SetattrRequest, *fuse.RemoveRequest, *fuse.RenameRequest,
		*fuse.MkdirRequest, *fuse.MknodRequest, *fuse.SymlinkRequest, *fuse.LinkRequest:
		if s.readerOf(request).Guest {
			return errDenied
		}
	}
	return nil
}

// admitOpen is for a guest.
func (s *Server) admitOpen(r *fuse.OpenRequest, n node) (err error) {
	if !r.Flags.IsReadOnly() {
		return errDenied
	}
	switch n := n.(type) {
	case dirNode, stagedFile, sharedJar:
	case entryFile:
		err = s.ws.CheckShared(n.Entry)
	case mergedFile:
		err = s.ws.CheckShared(n.file.Sources()...)
	case reportFile:
		if !n.report.ForGuests {
			return errStale
		}
	case nil:
		return errStale
	default:
		return errDenied
	}
	if errors.Is(err, workspace.ErrPrivate) {
		s.logOnce("read refused", err, slog.Int("uid", int(r.Uid)))
		return errDenied
	}
	return err
}

// A guestDir is a directory as a guest lists it. The kernel caches no such listing.
type guestDir struct{ dirNode }

func (d guestDir) children(s *Server) []child {
	children := d.dirNode.children(s)
	sharing := s.ws.Sharing()
	var dir string
	switch d := d.dirNode.(type) {
	case rootDir:
	case treeDir:
		dir = string(d)
	case sharedDir:
		dir = d.inTree()
	default:
		return children
	}
	return slices.DeleteFunc(children, func(c child) bool {
		switch c.node.(type) {
		case draftFile:
			return true
		case reportDir, reportFile, stagedFile:
			return false
		}
		return !sharing.Shows(path.Join(dir, c.name))
	})
}
