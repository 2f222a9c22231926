package fs

import (
	iofs "io/fs"
	"path"
	"strconv"

	"bazil.org/fuse"

	"jarfs/internal/workspace"
	"jarfs/resolve"
)

const linkDirName = "jars"

// reportDir is .jarfs. The kernel caches none of its files' names, so they are never out of date.
type reportDir struct{}

func (reportDir) identity() identity                { return identify(hash("reports"), dirMode) }
func (reportDir) attr(s *Server) (fuse.Attr, error) { return fixedAttr(0, s.started), nil }
func (reportDir) parent() node                      { return rootDir{} }

func (reportDir) child(s *Server, name string, reader workspace.Reader) (node, bool) {
	switch {
	case name == linkDirName:
		return linkDir{}, true
	case name == path.Base(workspace.SharedDir) && s.shared:
		return sharedDir("."), true
	case startsJobs(name):
		s.ws.CatchUp()
	}
	return s.findReport(path.Join(resolve.ReportDir, name), reader), false
}

// startsJobs reports whether a JVM or a command takes the chain from that file.
func startsJobs(name string) bool {
	return name == "classpath" || name == path.Base(workspace.ArgFile) || name == path.Base(workspace.StatusJSON)
}

func (reportDir) children(s *Server) []child {
	children := []child{{linkDirName, linkDir{}}}
	if s.shared {
		children = append(children, child{path.Base(workspace.SharedDir), sharedDir(".")})
	}
	for _, r := range s.ws.Snapshot().Reports() {
		if path.Dir(r.Path) == resolve.ReportDir {
			children = append(children, child{path.Base(r.Path), reportFile{r}})
		}
	}
	return children
}

func (s *Server) findReport(path string, reader workspace.Reader) node {
	if r := s.ws.FindReport(s.ws.Snapshot(), path, reader); r != nil {
		return reportFile{r}
	}
	return nil
}

type reportFile struct{ report *workspace.Report }

// identity makes each edition a node of its own, under the one inode number.
func (f reportFile) identity() identity {
	id := identify(hash("report", f.report.Path), 0o444)
	id.id = serialID(f.report.Serial)
	return id
}

func serialID(serial uint64) fuse.NodeID {
	return identify(hash("serial", strconv.FormatUint(serial, 10)), 0).id
}

// attr gives a costly report the size of a page until it is opened, as sysfs does, so that `ls -l`
// and `find` don't generate it. With a size of 0, tar and the like would not open it.
func (f reportFile) attr(s *Server) (fuse.Attr, error) {
	if f.report.Costly && !f.report.Sized() {
		return fuse.Attr{Size: 4096, Mtime: f.report.Time}, nil
	}
	size, err := f.report.Size()
	if err != nil {
		return fuse.Attr{}, s.readError(err)
	}
	return fixedAttr(size, f.report.Time), nil
}

func (f reportFile) open(s *Server) (handle, error) {
	if _, err := f.report.Size(); err != nil { // from now on fstat tells the truth
		return handle{}, s.readError(err)
	}
	return handle{content: &stream{write: f.report.Generate}, slow: true, direct: f.report.Costly}, nil
}

// linkDir is .jarfs/jars.
type linkDir struct{}

func (linkDir) identity() identity                { return identify(hash("links"), dirMode) }
func (linkDir) attr(s *Server) (fuse.Attr, error) { return fixedAttr(0, s.started), nil }
func (linkDir) parent() node                      { return reportDir{} }

func (linkDir) child(s *Server, name string, _ workspace.Reader) (node, bool) {
	if l, ok := s.ws.FindLink(name); ok {
		return link(l), false
	}
	return nil, false
}

// children are in lookup order. The JVM's wildcard goes by the listing, and not by the numbers.
func (linkDir) children(s *Server) []child {
	var children []child
	for _, l := range s.ws.Links() {
		children = append(children, child{l.Name, link(l)})
	}
	return children
}

type link workspace.Link

func (l link) identity() identity {
	return identify(hash("link", l.Name, l.Target), iofs.ModeSymlink|0o777)
}

func (l link) attr(s *Server) (fuse.Attr, error) {
	return fixedAttr(int64(len(l.Target)), s.started), nil
}
