package conflict

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"jarfs/resolve/jar"
)

// Unless the report has all, it is short. The worst pairs get a few lines of detail, and more if
// they fail the check. No class takes them all.
const (
	pairsInDetail  = 3
	linesOfFailing = 10
	linesOfOthers  = 4
	linesOfAClass  = 3
	longestList    = 10
)

// A page is text that is written line by line.
type page struct{ strings.Builder }

func (p *page) line(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
	p.WriteByte('\n')
}

// String returns the report for people to read.
func (r *Report) String() string { return r.Marked(func(line string) string { return line }) }

// Marked is String, with mark applied to the heading of each pair that fails the check.
func (r *Report) Marked(mark func(string) string) string {
	var p page
	section := func(n int, one, many string, write func(i int)) {
		for i := range n {
			if i == longestList && !r.all {
				p.line("and ", count(n-i, "more "+one, "more "+many), "; --all shows them")
				break
			}
			write(i)
		}
	}
	section(len(r.Pairs), "pair", "pairs", func(i int) {
		pair, heading := r.Pairs[i], r.Pairs[i].heading()
		if pair.Fails {
			heading = mark(heading)
		}
		switch p.line(heading); {
		case r.all:
			p.pair(pair, math.MaxInt)
		case i >= pairsInDetail:
		case pair.Fails:
			p.pair(pair, linesOfFailing)
		default:
			p.pair(pair, linesOfOthers)
		}
	})
	section(len(r.Artifacts), "artifact in several versions", "artifacts in several versions", func(i int) {
		p.line("several versions of ", jar.Quote(r.Artifacts[i].Name), ": ", list(r.Artifacts[i].jars(), r.all))
	})
	splits := splitLines(r.Splits, r.all)
	section(len(splits), "split", "splits", func(i int) { p.line(splits[i]) })
	section(len(r.Losses), "file that the tree loses", "files that the tree loses", func(i int) {
		l := r.Losses[i]
		p.line(jar.Quote(l.Path), " in ", list(l.Jars, r.all), ": ", jar.Quote(l.Cause))
	})
	for _, m := range r.Merged {
		p.line(jar.Quote(m.Path), " is merged from ", list(m.Jars, true))
	}
	if p.Len() > 0 {
		p.line()
	}
	p.line(r.summary())
	return p.String()
}

func (r *Report) summary() string {
	differing := 0
	for _, p := range r.Pairs {
		differing += min(len(p.Classes), 1)
	}
	text := count(r.Jars, "jar", "jars") + ": "
	switch {
	case differing > 0:
		text += fmt.Sprintf("classes differ in %s, %d with a child or staged jar", count(differing, "pair", "pairs"), r.Failures())
	case r.Ignored > 0:
		text += "no other classes differ"
	default:
		text += "no classes differ"
	}
	if r.Ignored > 0 {
		text += fmt.Sprintf("; %d ignored", r.Ignored)
	}
	return text + "."
}

func (p *Pair) heading() string {
	var counts []string
	tally := func(n int, prefix, one, many string) {
		if n > 0 {
			counts = append(counts, prefix+count(n, one, many))
		}
	}
	tally(len(p.Classes), "", "class differs", "classes differ")
	tally(p.changed, "", "has another type", "have another type")
	tally(p.missing, "the winner lacks ", "member", "members")
	tally(len(p.Resources)+len(p.Minor), "", "resource differs", "resources differ")
	tally(len(p.Identical), "", "file is identical", "files are identical")
	return fmt.Sprintf("%s hides %s: %s", p.Winner, p.Hidden, strings.Join(counts, ", "))
}

func (p *page) pair(pair Pair, room int) {
	total, breaking := len(pair.Resources)+len(pair.Minor)+len(pair.Identical), 0
	for _, d := range pair.Classes {
		total, breaking = total+max(1, d.count()), breaking+min(1, d.count())
	}
	shown, perClass := 0, total
	if total > room {
		room, perClass = room-1, max(linesOfAClass, (room-1)/max(1, breaking))
	}
	for name, text := range pair.details(perClass) {
		if shown == room {
			break
		}
		p.line("  ", jar.Quote(name), " ", text)
		shown++
	}
	if shown < total {
		p.line(fmt.Sprintf("  and %d more; --all shows them", total-shown))
	}
}

// details yields the name of a file, and what to say of it.
func (p *Pair) details(perClass int) iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		for _, d := range slices.Concat(p.Classes, p.Resources) {
			name, remarks := d.Path, d.remarks()
			if class, ok := strings.CutSuffix(name, ".class"); ok {
				name = dotted(class)
			}
			for _, text := range remarks[:min(len(remarks), perClass)] {
				if !yield(name, text) {
					return
				}
			}
		}
		for _, name := range p.Minor {
			if !yield(name, "differs") {
				return
			}
		}
		for _, name := range p.Identical {
			if !yield(name, "is identical") {
				return
			}
		}
	}
}

func (d Difference) remarks() []string {
	if d.Error != "" {
		return []string{"differs: " + jar.Quote(d.Error)}
	} else if d.count() == 0 {
		return []string{"differs"}
	}
	return d.phrases()
}

// splitLines has one line for the packages that the same jars split.
func splitLines(splits []Split, all bool) (lines []string) {
	var keys []string
	packages := map[string][]string{}
	for _, s := range splits {
		key := fmt.Sprintf(" across %s, and the first is %s: SecurityException in every view but the tree", list(s.Jars, all), s.Cause)
		if packages[key] == nil {
			keys = append(keys, key)
		}
		packages[key] = append(packages[key], jar.Quote(s.Package))
	}
	for _, key := range keys {
		lines = append(lines, "split package "+abridge(packages[key], all)+key)
	}
	return lines
}

func list(jars []*Jar, all bool) string {
	names := make([]string, len(jars))
	for i, j := range jars {
		names[i] = j.String()
	}
	return abridge(names, all)
}

func abridge(names []string, all bool) string {
	const shown = 2
	if all || len(names) <= shown+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
