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
	isPath bool // of a jar. Any other pattern must not match the directories above one.
}

// ParseIgnore takes globs, or lists of them with ',', for a file's path, a class's dotted name, or a
// jar's name or path. In them * is any text, with slashes and dots, and ? is one character.
func ParseIgnore(lists ...string) (ignore Ignore, err error) {
	wildcards := strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*`, `.*`, `\?`, `.`)
	for _, list := range lists {
		for glob := range strings.SplitSeq(list, ",") {
			if glob = strings.TrimSpace(glob); glob == "" {
				return nil, errors.New("a pattern is empty")
			}
			p, full := pattern{text: glob, isPath: glob[0] == '/'}, glob
			switch {
			case strings.HasSuffix(glob, ".") || strings.HasSuffix(glob, "/"): // a prefix, as --protect has it
				full += "*"
			case !p.isPath && strings.Contains(glob, "/") && strings.HasSuffix(glob, ".jar"):
				p.isPath, full = true, "**/"+filepath.Clean(glob)
			}
			if p.Regexp, err = regexp.Compile(`(?s)^` + wildcards.Replace(regexp.QuoteMeta(full)) + `$`); err != nil {
				return nil, err
			}
			ignore = append(ignore, p)
		}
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
		names = append(names, filepath.Base(j.Path))
	}
	for _, p := range ignore {
		if slices.ContainsFunc(names, p.MatchString) || p.isPath && slices.ContainsFunc(jars, func(j *Jar) bool { return p.MatchString(j.Path) }) {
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
