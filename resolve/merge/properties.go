package merge

import (
	"strings"

	"jarfs/resolve/jar"
)

// properties is for readers that load every copy into one Properties, so that the last jar wins.
type properties struct{ table }

func newProperties() joiner { return &properties{} }

func (p *properties) add(content []byte, _ *jar.Archive) error {
	t, err := parseTable(content)
	for _, property := range t.properties {
		p.set(property)
	}
	return err
}

// lists is for Spring's factories: the comma lists of one key add up, in lookup order.
type lists struct {
	table
	items map[string][]string
}

func newLists() joiner { return &lists{items: map[string][]string{}} }

func (l *lists) add(content []byte, _ *jar.Archive) error {
	t, err := parseTable(content)
	for _, p := range t.properties {
		if l.set(p); p.value != "" {
			l.items[p.name] = append(l.items[p.name], p.value)
		}
	}
	return err
}

func (l *lists) bytes() ([]byte, error) {
	for i, p := range l.properties {
		l.properties[i].value = strings.Join(l.items[p.name], ",")
	}
	return l.table.bytes()
}
