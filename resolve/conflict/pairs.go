package conflict

import (
	"cmp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// A Pair is two jars, and the files of one that the other hides.
type Pair struct {
	Winner    *Jar         `json:"winner"`
	Hidden    *Jar         `json:"hidden"`
	Fails     bool         `json:"fails"`   // classes differ, and one of the jars is a child's or staged
	Classes   []Difference `json:"classes"` // those that break most come first
	Resources []Difference `json:"resources"`
	Minor     []string     `json:"minor,omitempty"`     // licences and the like that differ; only with All
	Identical []string     `json:"identical,omitempty"` // only with All

	missing, changed int // members, and classes
}

// A Difference is a file whose hidden copy is not the winner's bytes.
type Difference struct {
	Path string `json:"path"`
	Breaks
	Error string `json:"error,omitempty"` // why the two could not be compared
}

type clash struct {
	winner, hidden jar.Entry
	minor          bool

	identical bool
	Difference
}

func (c *clash) compare(classes *classes) {
	var err error
	c.Path = c.winner.Name()
	if c.identical, err = c.winner.Equal(c.hidden); err == nil && !c.identical && !c.minor && resolve.IsClass(c.Path) {
		c.Breaks, err = classes.breaks(c.winner, c.hidden)
	}
	if err != nil {
		c.Error = err.Error()
	}
}

func (f *finder) compareAll() {
	classes := newClasses(f.view)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(f.clashes, 64) {
		group.Go(func() error {
			for i := range batch {
				batch[i].compare(classes)
			}
			return nil
		})
	}
	_ = group.Wait() // each clash has its own error
}

func (f *finder) findPairs() {
	f.compareAll()
	pairs := map[[2]*Jar]*Pair{}
	for _, c := range f.clashes {
		winner, hidden := f.jars[c.winner.Archive()], f.jars[c.hidden.Archive()]
		if c.identical && !f.All || f.ignores(c.Path, winner, hidden) {
			continue
		}
		p := pairs[[2]*Jar{winner, hidden}]
		if p == nil {
			p = &Pair{Winner: winner, Hidden: hidden, Classes: []Difference{}, Resources: []Difference{}}
			pairs[[2]*Jar{winner, hidden}] = p
		}
		switch {
		case c.identical:
			p.Identical = append(p.Identical, c.Path)
		case c.minor:
			p.Minor = append(p.Minor, c.Path)
		case resolve.IsClass(c.Path):
			p.Classes = append(p.Classes, c.Difference)
			p.missing, p.changed = p.missing+len(c.Missing), p.changed+min(len(c.Changes), 1)
			p.Fails = winner.Role != "parent" || hidden.Role != "parent"
		default:
			p.Resources = append(p.Resources, c.Difference)
		}
	}
	for _, p := range pairs {
		slices.SortStableFunc(p.Classes, func(a, b Difference) int { return cmp.Compare(b.count(), a.count()) })
		f.report.Pairs = append(f.report.Pairs, *p)
	}
	slices.SortFunc(f.report.Pairs, func(a, b Pair) int { return slices.Compare(b.severity(), a.severity()) })
}

// severity ends in the jars' ranks, so that no two pairs tie.
func (p *Pair) severity() []int {
	fails := 0
	if p.Fails {
		fails = 1
	}
	return []int{fails, p.missing + p.changed, len(p.Classes), len(p.Resources), len(p.Identical), -p.Winner.rank, -p.Hidden.rank}
}
