package merge

import "jarfs/resolve/jar"

// lines is for files in which each line stands alone. Repeats stay, as they would on the real chain.
type lines struct{ joined []byte }

func newLines() joiner { return &lines{} }

func (l *lines) add(content []byte, _ *jar.Archive) error {
	l.joined = append(l.joined, content...)
	// Without a line end, two names would fuse, or a comment would swallow the next name.
	if len(content) > 0 && content[len(content)-1] != '\n' {
		l.joined = append(l.joined, '\n')
	}
	return nil
}

func (l *lines) bytes() ([]byte, error) { return l.joined, nil }
