package resolve

import (
	"io"
	"io/fs"
	"time"
)

// Open implements fs.FS. Files also implement io.Seeker and io.ReaderAt.
func (v *View) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	n, ok := v.Lookup(name)
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if n.IsDir() {
		return &openDir{n, n.Children()}, nil
	}
	size, err := n.Size()
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	content, err := n.Content()
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &openFile{io.NewSectionReader(content, 0, size), content, n}, nil
}

// Type implements fs.DirEntry.
func (n Node) Type() fs.FileMode { return fileInfo{node: n}.Mode().Type() }

// Info implements fs.DirEntry.
func (n Node) Info() (fs.FileInfo, error) {
	size, err := n.Size()
	return fileInfo{n, size}, err
}

type fileInfo struct {
	node Node
	size int64
}

func (i fileInfo) Name() string       { return i.node.Name() }
func (i fileInfo) Size() int64        { return i.size }
func (i fileInfo) ModTime() time.Time { return i.node.ModTime() }
func (i fileInfo) IsDir() bool        { return i.node.IsDir() }
func (i fileInfo) Sys() any           { return nil } //nolint:forbidigo // The signature is fs.FileInfo's.

func (i fileInfo) Mode() fs.FileMode {
	if i.IsDir() {
		return fs.ModeDir | 0o755
	}
	return 0o644
}

type openFile struct {
	*io.SectionReader
	io.Closer
	node Node
}

func (f *openFile) Stat() (fs.FileInfo, error) { return fileInfo{f.node, f.Size()}, nil }

type openDir struct {
	node   Node
	unread []Node
}

func (d *openDir) Stat() (fs.FileInfo, error) { return d.node.Info() }
func (d *openDir) Close() error               { return nil }

func (d *openDir) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.node.Path(), Err: fs.ErrInvalid}
}

func (d *openDir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	entries := make([]fs.DirEntry, n)
	for i := range entries {
		entries[i] = d.unread[i]
	}
	d.unread = d.unread[n:]
	return entries, nil
}
