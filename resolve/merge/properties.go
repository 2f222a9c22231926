package merge

import (
	"strings"

	"jarfs/resolve/jar"
)

// endOfProperties has an empty line, to end a last line that a backslash continues.
const endOfProperties = "\n\n"

// properties is for readers that load every copy into one Properties, so that the last jar wins.
// The bytes stay as they are, since some read them as UTF-8 and some as Latin-1.
type properties struct{ lines }

func newProperties() joiner { return &properties{} }

func (p *properties) add(content []byte, from *jar.Archive) error {
	if _, err := parseTable(content); err != nil {
		return err
	}
	return p.lines.add(append(content, endOfProperties...), from)
}

// lists is for Spring's factories: the comma lists of one key add up, in lookup order.
type lists struct {
	keys  table
	items map[string][]string
}

func newLists() joiner { return &lists{items: map[string][]string{}} }

func (l *lists) add(content []byte, _ *jar.Archive) error {
	t, err := parseTable(content)
	for _, rawKey := range t.keys {
		key := javaTrim(rawKey)
		l.keys.set(key, "")
		if list := t.values[rawKey]; list != "" {
			l.items[key] = append(l.items[key], list)
		}
	}
	return err
}

func (l *lists) bytes() ([]byte, error) {
	for key, items := range l.items {
		l.keys.set(key, strings.Join(items, ","))
	}
	return l.keys.bytes()
}
