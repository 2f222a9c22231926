package source

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// Layers describe a loader chain. The class paths come from Parse.
type Layers struct {
	Parents    [][]string // outermost first
	Child      []string
	ChildFirst bool
	Protect    resolve.Prefixes
	Release    Release
	AllowOther bool // what they hold is shown to every user
}

// Loaders are opened Layers. They never change, and are safe for concurrent use.
type Loaders struct {
	Warnings []string
	Indexed  time.Time         // before any jar was read
	Fetched  map[string]string // for the real path of each jar from HDFS, its URL

	layers Layers
	chain  resolve.Chain // without its child
	child  []entry
	opener *opener
}

// Open indexes the layers. It never looks into mount, the real path at which they will be shown, or "".
// The timeout is for their entries on HDFS.
func (l Layers) Open(mount string, timeout time.Duration) (_ *Loaders, err error) {
	o := newOpener(jar.Options{Release: l.Release.Version, Fence: mount})
	o.shared = l.AllowOther
	if o.fetched, err = l.Fetch(timeout); err != nil {
		return nil, err
	}
	return l.open(o)
}

// Fetch brings the layers' entries on HDFS into the cache.
func (l Layers) Fetch(timeout time.Duration) (Fetched, error) {
	return fetch(append(slices.Concat(l.Parents...), l.Child...), timeout)
}

// Rescan opens the layers again, and shares with l the jars that have not changed. After an error,
// the loaders that it returns are good only for Files.
func (l *Loaders) Rescan() (*Loaders, error) { return l.layers.open(l.opener.successor()) }

// Reindex is Rescan that trusts no file's times, and has other entries from HDFS unless fetched is nil.
func (l *Loaders) Reindex(fetched Fetched) (*Loaders, error) {
	o := l.opener.successor()
	if o.reindex = true; fetched != nil {
		o.fetched = fetched
	}
	return l.layers.open(o)
}

func (l Layers) open(o *opener) (_ *Loaders, err error) {
	defer func() { o.earlier = nil }() // or each would keep all before it
	loaders := &Loaders{Indexed: time.Now(), layers: l, chain: resolve.Chain{ChildFirst: l.ChildFirst, Protect: l.Protect}, opener: o}
	loaders.Fetched = map[string]string{}
	for _, found := range o.fetched {
		for i, path := range found.paths {
			path, _ = o.options.RealPath(path) // to open it says what is wrong
			loaders.Fetched[path] = found.urls[i]
		}
	}
	for _, patterns := range l.Parents {
		_, layer, err := o.openLayer(patterns)
		if err != nil {
			return loaders, fmt.Errorf("--parent: %w", err)
		}
		loaders.chain.Parents = append(loaders.chain.Parents, layer)
	}
	if l.Child != nil {
		if loaders.child, _, err = o.openLayer(l.Child); err != nil {
			return loaders, fmt.Errorf("--child: %w", err)
		}
	}
	loaders.Warnings = o.warnings
	if len(l.Protect) > 0 && !l.ChildFirst {
		loaders.Warnings = append(loaders.Warnings, "--protect has no effect without --order child-first")
	}
	return loaders, nil
}

// Reopen indexes paths that were a chain before, and so must all still be there.
func Reopen(paths []string, options jar.Options) ([]*jar.Archive, error) {
	archives, errs := newOpener(options).open(paths, nil)
	return archives, cmp.Or(errs...)
}
