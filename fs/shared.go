package fs

import (
	"fmt"
	iofs "io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"bazil.org/fuse"

	"jarfs/internal/workspace"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// A sharedDir is the path of a directory in .jarfs/shared, or "." for that. Only those of a class
// directory list anything, so that find and tar don't meet each jar again.
type sharedDir string

func (d sharedDir) identity() identity              { return identify(hash("shared", string(d)), dirMode) }
func (sharedDir) attr(s *Server) (fuse.Attr, error) { return fixedAttr(0, s.started), nil }

func (d sharedDir) parent() node {
	if d == "." {
		return reportDir{}
	}
	return sharedDir(path.Dir(string(d)))
}

// inTree returns what follows KEY/NAME.
func (d sharedDir) inTree() string {
	if parts := strings.SplitN(string(d), "/", 3); len(parts) == 3 {
		return parts[2]
	}
	return ""
}

func (d sharedDir) child(s *Server, name string, _ workspace.Reader) (node, bool) {
	switch found, ok := s.ws.FindShared(path.Join(string(d), name)); {
	case !ok:
		return nil, false
	case found.Jar != "":
		return findSharedJar(found.Jar, s.ws.Config().Mount), false
	case found.Node != nil:
		return d.nodeOf(name, *found.Node), false
	}
	return sharedDir(name), false
}

func (d sharedDir) children(s *Server) (children []child) {
	if found, _ := s.ws.FindShared(string(d)); found.Node != nil {
		for _, n := range found.Node.Children() {
			children = append(children, child{n.Name(), d.nodeOf(n.Name(), n)})
		}
	}
	return children
}

func (d sharedDir) nodeOf(name string, n resolve.Node) node {
	if n.IsDir() {
		return sharedDir(path.Join(string(d), name))
	}
	return treeNode(n)
}

// A sharedJar is one version of a jar on disk.
type sharedJar struct {
	path string
	info iofs.FileInfo
}

// findSharedJar returns nil if the jar has gone, or a link has taken its place and could lead anywhere.
func findSharedJar(path, mount string) node {
	if resolved, _ := (jar.Options{Fence: mount}).RealPath(path); resolved != path {
		return nil
	}
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return sharedJar{path, info}
}

func (j sharedJar) identity() identity {
	return identify(hash("shared jar", j.path, fmt.Sprint(jar.StateOfInfo(j.info))), 0o444)
}

func (j sharedJar) attr(*Server) (fuse.Attr, error) {
	return fixedAttr(j.info.Size(), j.info.ModTime()), nil
}

func (j sharedJar) open(s *Server) (handle, error) {
	file, err := os.OpenFile(j.path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return handle{}, s.readError(err)
	}
	content, err := jar.NewFile(file, jar.StateOfInfo(j.info))
	if err != nil {
		_ = file.Close()
		return handle{}, errStale
	}
	return handle{content: content, slow: true}, nil
}
