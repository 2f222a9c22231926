package fs

import (
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"bazil.org/fuse"

	"jarfs/internal/workspace"
	"jarfs/resolve"
	jarsync "jarfs/sync"
)

// rootDir holds, in this order of precedence: our own names, staged jars, drafts and the tree.
type rootDir struct{}

func (rootDir) identity() identity                { return identity{fuse.RootID, 1, dirMode} }
func (rootDir) attr(s *Server) (fuse.Attr, error) { return fixedAttr(0, s.started), nil }
func (rootDir) parent() node                      { return rootDir{} }

func (rootDir) child(s *Server, name string, reader workspace.Reader) (node, bool) {
	if n := s.rewrites.find(reader.Thread, name); n != nil && !reader.Guest {
		return n, false
	}
	// The draft first: when one is staged, the jar appears before the draft goes.
	draft, isDraft := s.ws.FindDraft(name)
	snapshot := s.ws.Snapshot()
	if name == resolve.ReportDir {
		return reportDir{}, true
	}
	if name == resolve.PathingJar {
		return s.findReport(name, reader), false
	}
	if j, ok := snapshot.FindStaged(name); ok {
		return stagedFile{j}, false
	}
	if isDraft && !reader.Guest {
		return draftFile{draft}, false
	}
	if n, ok := snapshot.View.Root().Child(name); ok {
		return treeNode(n), n.IsDir()
	}
	return nil, false
}

// children puts .jarfs.jar first, because `-cp 'mnt/*'` takes jars in the order of the listing.
// For the same reason a jar at the top of the tree is not listed, though it can be opened.
func (rootDir) children(s *Server) []child {
	snapshot, scratch := s.ws.Snapshot(), s.ws.Scratch()
	children := []child{
		{resolve.PathingJar, s.findReport(resolve.PathingJar, workspace.Reader{})},
		{resolve.ReportDir, reportDir{}},
	}
	for _, j := range snapshot.Staged() {
		children = append(children, child{j.Name, stagedFile{j}})
	}
	for _, name := range slices.Sorted(maps.Keys(scratch)) {
		children = append(children, child{name, draftFile{scratch[name]}})
	}
	tree := slices.DeleteFunc(treeChildren(snapshot.View.Root()), func(c child) bool { return jarsync.IsJar(c.name) })
	seen := map[string]bool{}
	return slices.DeleteFunc(append(children, tree...), func(c child) bool {
		hidden := seen[c.name]
		seen[c.name] = true
		return hidden
	})
}

type stagedFile struct{ jar workspace.Staged }

func (f stagedFile) identity() identity {
	return identify(hash("staged", f.jar.Name, f.jar.MD5.String()), fileMode)
}

// attr gives a time in the 1970s, taken from the digest. It changes with the content, as the JVM and
// rsync need, and is older than any real build, so rsync and `cp -u` don't skip a copy.
func (f stagedFile) attr(*Server) (fuse.Attr, error) {
	seconds := binary.BigEndian.Uint32(f.jar.MD5[:]) >> 4
	return fixedAttr(f.jar.Size, time.Unix(1+int64(seconds), 0)), nil
}

func (f stagedFile) open(s *Server) (handle, error) {
	file, err := s.ws.OpenStaged(f.jar)
	if err != nil {
		return handle{}, s.readError(err)
	}
	return handle{content: file}, nil
}
