package workspace

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// A Link is an entry of .jarfs/jars.
type Link struct{ Name, Target string }

// Links returns the links in lookup order.
func (w *Workspace) Links() []Link {
	flat := w.shown(w.Snapshot())
	links := make([]Link, len(flat.paths))
	for i := range links {
		links[i] = flat.link(i)
	}
	return links
}

// FindLink returns the link of that name.
func (w *Workspace) FindLink(name string) (Link, bool) {
	flat := w.shown(w.Snapshot())
	number, _, _ := strings.Cut(name, "-")
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(flat.paths) {
		return Link{}, false
	}
	link := flat.link(n - 1)
	return link, link.Name == name
}

func (f flat) link(i int) Link {
	name := filepath.Base(f.paths[i])
	if !strings.HasSuffix(name, ".jar") {
		name += ".jar" // the JVM's wildcard takes a zip or a class directory only under such a name
	}
	digits := max(4, len(strconv.Itoa(len(f.paths))))
	return Link{fmt.Sprintf("%0*d-%s", digits, i+1, name), f.paths[i]}
}
