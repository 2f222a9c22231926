package resolve

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"jarfs/resolve/jar"
)

// A crowd is one sorted list of the files in a directory that many jars share. Without it, to look up
// each of them would take time in the square of the jars.
type crowd struct {
	searches atomic.Int64
	once     sync.Once
	entries  []jar.Entry
}

// isCrowded counts a search, and reports whether the list is worth making. It is not for the few
// searches that staging a jar takes, in a directory that the next one replaces.
func (d *directory) isCrowded() bool {
	const many = 32
	return len(d.parts) > many && d.crowd.searches.Add(1) > many
}

func (d *directory) searchCrowd(name string) (copies []jar.Entry) {
	d.crowd.once.Do(func() { d.crowd.entries = d.entries() })
	all := d.crowd.entries
	i, _ := slices.BinarySearchFunc(all, name, func(e jar.Entry, name string) int { return strings.Compare(e.Base(), name) })
	for ; i < len(all) && all[i].Base() == name; i++ {
		copies = append(copies, all[i])
	}
	return copies
}
