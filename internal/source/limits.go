package source

import (
	"fmt"
	"sync/atomic"

	"jarfs/resolve/jar"
)

// The limits of all layers together. docs/limits.md lists them.
const (
	maxWeight    = 10_000_000
	maxLinkDepth = 100
)

var errWeight = fmt.Errorf("%w: the layers may have %d files and directories in all; name fewer jars", jar.ErrTooLarge, maxWeight)

// limits keep count of what an opener has taken on.
type limits struct {
	weight atomic.Int64
	depths map[*jar.Archive]int // how many manifests first led to each
}

// weigh calls open, until the archives weigh too much. It is safe for concurrent use.
func (l *limits) weigh(open func() (*jar.Archive, error)) (*jar.Archive, error) {
	if l.weight.Load() > maxWeight {
		return nil, errWeight
	}
	a, err := open()
	if err == nil && l.weight.Add(int64(a.Weight())) > maxWeight {
		return nil, errWeight // a view may still have the jar, so the collector closes it
	}
	return a, err
}

// descend notes what the manifest of by names. Jars that all name each other are one step deep.
func (l *limits) descend(by *jar.Archive, targets []*jar.Archive) error {
	if l.depths == nil {
		l.depths = map[*jar.Archive]int{}
	}
	for _, a := range targets {
		if _, known := l.depths[a]; known || a == nil {
			continue
		}
		if l.depths[a] = l.depths[by] + 1; l.depths[a] > maxLinkDepth {
			return fmt.Errorf("%q is %w: a Class-Path may lead through %d manifests; build the jars without that header, and list them",
				a.Path(), jar.ErrTooLarge, maxLinkDepth)
		}
	}
	return nil
}
