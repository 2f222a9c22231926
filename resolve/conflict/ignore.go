package conflict

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Ignore is the patterns of conflicts that are known. The zero Ignore matches nothing.
type Ignore []pattern

type pattern struct {
	text string
	*regexp.Regexp
}

// ParseIgnore takes globs for a file's path, a class's dotted name, or a jar's name or path.
// In them * is any text, with slashes and dots, and ? is one character.
func ParseIgnore(globs ...string) (ignore Ignore, err error) {
	wildcards := strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*`, `.*`, `\?`, `.`)
	for _, glob := range globs {
		if glob == "" {
			return nil, errors.New("the pattern is empty")
		}
		compiled, err := regexp.Compile(`(?s)^` + wildcards.Replace(regexp.QuoteMeta(glob)) + `$`)
		if err != nil {
			return nil, err
		}
		ignore = append(ignore, pattern{glob, compiled})
	}
	return ignore, nil
}

// match returns the patterns that cover a name, or one of the jars.
func (ignore Ignore) match(name string, jars []*Jar) (matched []string) {
	if len(ignore) == 0 {
		return nil
	}
	names := []string{name}
	if class, ok := strings.CutSuffix(name, ".class"); ok {
		outer, _, _ := strings.Cut(class, "$") // a class is accepted with those nested in it
		names = append(names, class, dotted(class), outer+".class", outer, dotted(outer))
	} else if strings.HasSuffix(name, "/") {
		names = append(names, dotted(name), dotted(strings.TrimSuffix(name, "/")))
	}
	for _, j := range jars {
		names = append(names, j.Path, filepath.Base(j.Path))
	}
	for _, p := range ignore {
		if slices.ContainsFunc(names, p.MatchString) {
			matched = append(matched, p.text)
		}
	}
	return matched
}

func (ignore Ignore) unused(used map[string]bool) []string {
	unused := []string{}
	for _, p := range ignore {
		if !used[p.text] {
			unused = append(unused, p.text)
		}
	}
	return unused
}

func dotted(path string) string { return strings.ReplaceAll(path, "/", ".") }
