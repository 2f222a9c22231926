package fs

import (
	"bazil.org/fuse"

	"jarfs/internal/workspace"
	jarsync "jarfs/sync"
)

func (s *Server) create(r *fuse.CreateRequest) error {
	if r.Node != fuse.RootID {
		return errReadOnly
	}
	d, err := s.ws.Create(r.Name)
	if err != nil {
		return err
	}
	entry, _ := s.enter(draftFile{d}) // a draft's attributes can't fail
	h := draftHandle(d)
	h.writer = true
	r.Respond(&fuse.CreateResponse{LookupResponse: entry, OpenResponse: s.opened(h)})
	return nil
}

// refuse answers a request to make what is not a plain file.
func (s *Server) refuse(dir fuse.NodeID, name string) error {
	if dir != fuse.RootID {
		return errReadOnly
	}
	return s.ws.Refuse(name)
}

func (s *Server) openForWrite(file fileNode, r *fuse.OpenRequest) (h handle, err error) {
	if n, ok := file.(*rewriteNode); ok {
		h, err = s.openRewrite(n)
	} else if name := jarName(file); name != "" {
		s.rewrites.begin(r.Pid, name, file)
		err = errStale
	} else if _, ok := file.(draftFile); ok {
		h, err = file.open(s)
	} else {
		err = errReadOnly
	}
	h.writer = true
	return h, err
}

// jarName returns the name under which a write to file would stage a jar, or "".
func jarName(file node) string {
	var name string
	switch f := file.(type) {
	case stagedFile:
		name = f.jar.Name
	case draftFile:
		name = f.draft.Name()
	case entryFile: // a jar inside a jar, which a staged one may hide
		if f.Name() == f.Base() {
			name = f.Name()
		}
	}
	if !jarsync.IsJar(name) {
		return ""
	}
	return name
}

func (s *Server) openRewrite(n *rewriteNode) (handle, error) {
	if !s.rewrites.end(n) {
		return handle{}, errStale
	}
	d, err := s.ws.Rewrite(n.name)
	if err != nil {
		return handle{}, err
	}
	n.draft.Store(d)
	return draftHandle(d), nil
}

func (s *Server) write(r *fuse.WriteRequest) error {
	n, err := s.handles.get(r.Handle).draft.WriteAt(r.Data, r.Offset)
	if err == nil {
		r.Respond(&fuse.WriteResponse{Size: n})
	}
	return err
}

// flush is also fsync. It is the last moment at which an error reaches the writer.
func (s *Server) flush(id fuse.HandleID, how func(*workspace.Draft) error, respond func()) error {
	if h := s.handles.get(id); h.writer {
		if err := how(h.draft); err != nil {
			return err
		}
	}
	respond()
	return nil
}

// setattr accepts and ignores modes, owners and times on what is copied in, as copy tools insist on
// setting them.
func (s *Server) setattr(r *fuse.SetattrRequest) error {
	var draft *workspace.Draft
	switch n := s.nodes.get(r.Node).(type) {
	case draftFile:
		draft = n.draft
	case *rewriteNode:
		draft = n.draft.Load()
	case stagedFile, rootDir:
	default:
		return errReadOnly
	}
	if r.Valid.Size() {
		if draft == nil {
			return errRefused // truncate(2) has no close at which to stage the result
		}
		if err := draft.Truncate(int64(r.Size)); err != nil {
			return err
		}
	}
	attr, err := s.attrOf(r.Node)
	if err == nil {
		r.Respond(&fuse.SetattrResponse{Attr: attr})
	}
	return err
}

func (s *Server) remove(r *fuse.RemoveRequest) error {
	if r.Node != fuse.RootID || r.Dir {
		return errReadOnly
	}
	err := s.ws.Remove(r.Name)
	if err == nil {
		r.Respond()
	}
	return err
}

func (s *Server) rename(r *fuse.RenameRequest) error {
	if r.Node != fuse.RootID || r.NewDir != fuse.RootID {
		return errReadOnly
	}
	err := s.ws.Rename(r.OldName, r.NewName)
	if err == nil {
		r.Respond()
	}
	return err
}
