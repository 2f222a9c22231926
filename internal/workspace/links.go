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
func (s *Snapshot) Links() []Link {
	links := make([]Link, len(s.flat.paths))
	for i := range links {
		links[i] = s.flat.link(i)
	}
	return links
}

// FindLink returns the link of that name.
func (s *Snapshot) FindLink(name string) (Link, bool) {
	number, _, _ := strings.Cut(name, "-")
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(s.flat.paths) {
		return Link{}, false
	}
	link := s.flat.link(n - 1)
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
