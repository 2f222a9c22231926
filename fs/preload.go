package fs

import "bazil.org/fuse"

// A preloader hands the kernel a small file before it asks, which saves each class a round trip. The
// bytes pass through one buffer and not through the cache, since the kernel keeps them.
//
// Only the read loop uses it.
type preloader struct {
	message [storeHeader + maxTransfer]byte
	holds   fuse.NodeID // whose bytes are in the message, or 0

	lastFound fuse.NodeID
	reading   bool // that file was then opened, as it is by a JVM or tar, and is not by ls -l
}

// isSmall reports whether n is a file to preload.
func isSmall(n node) (entryFile, bool) {
	f, ok := n.(entryFile)
	return f, ok && f.Size() <= maxTransfer
}

// found is called after the answer to a look-up. The reader takes about as long to wake and ask for the
// open as the file takes to inflate, so the two overlap.
func (p *preloader) found(id fuse.NodeID, f entryFile) {
	if p.reading {
		p.fill(id, f)
	}
	p.lastFound, p.reading = id, false
}

// push is safe only at a node's first open: later, a READ that waits for this loop could hold a page.
func (p *preloader) push(c channel, id fuse.NodeID, f entryFile) error {
	p.reading = id == p.lastFound
	if p.fill(id, f); p.holds != id {
		return nil // a READ will report why
	}
	return c.store(id, p.message[:storeHeader+f.Size()])
}

func (p *preloader) fill(id fuse.NodeID, f entryFile) {
	if p.holds != id {
		if p.holds = 0; f.ReadInto(p.message[storeHeader:]) == nil {
			p.holds = id
		}
	}
}
