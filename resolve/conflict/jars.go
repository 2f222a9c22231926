package conflict

import (
	"fmt"
	"path/filepath"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// A Jar is a jar or class directory of the chain.
type Jar struct {
	Path  string `json:"path"`
	Role  string `json:"role"`          // "parent", "child" or "staged"
	Layer int    `json:"layer"`         // from 1, the outermost parent
	Via   string `json:"via,omitempty"` // the jar whose Class-Path names it

	rank        int
	name, label string // as short as can't be mistaken
}

func (j *Jar) String() string { return fmt.Sprintf("%s (%s)", jar.Quote(j.name), j.label) }

type jars map[*jar.Archive]*Jar

func describe(view *resolve.View) jars {
	parents := len(view.Chain().Parents)
	all, count := jars{}, map[[2]string]int{}
	for i, p := range view.Order() {
		j := &Jar{Path: p.Archive.Path(), Role: "parent", Layer: p.Layer + 1, rank: i, name: filepath.Base(p.Archive.Path())}
		if p.Staged {
			j.Role = "staged"
		} else if p.Layer == parents {
			j.Role = "child"
		}
		if j.label = j.Role; parents > 1 && p.Layer < parents {
			j.label = fmt.Sprint("parent ", j.Layer)
		}
		if p.Via != nil {
			j.Via = p.Via.Path()
		}
		all[p.Archive] = j
		count[[2]string{j.name, j.label}]++
	}
	for a, j := range all {
		if a.IsDir() || count[[2]string{j.name, j.label}] > 1 {
			j.name = j.Path
		}
	}
	return all
}

func (all jars) of(entries []jar.Entry) []*Jar {
	list := make([]*Jar, len(entries))
	for i, e := range entries {
		list[i] = all[e.Archive()]
	}
	return list
}
