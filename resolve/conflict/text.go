package conflict

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"jarfs/resolve/jar"
)

// Unless the report has all, it is short: the worst few pairs that fail the check get more lines
// than the others, and no class takes them all.
const (
	worstPairs    = 3
	linesOfWorst  = 10
	linesOfOthers = 4
	linesOfAClass = 3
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
func (r *Report) String() string {
	var p page
	for i, pair := range r.Pairs {
		switch {
		case r.all:
			p.pair(pair, math.MaxInt)
		case pair.Fails && i < worstPairs:
			p.pair(pair, linesOfWorst)
		default:
			p.pair(pair, linesOfOthers)
		}
	}
	for _, a := range r.Artifacts {
		jars := make([]*Jar, len(a.Copies))
		for i, c := range a.Copies {
			jars[i] = c.Jar
		}
		p.line("several versions of ", jar.Quote(a.Name), ": ", list(jars, true))
	}
	p.splits(r.Splits, r.all)
	for _, l := range r.Losses {
		p.line(jar.Quote(l.Path), " in ", list(l.Jars, r.all), ": ", jar.Quote(l.Cause))
	}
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
	if differing == 0 {
		text += "no classes differ"
	} else {
		text += fmt.Sprintf("classes differ in %s, %d with a child or staged jar", count(differing, "pair", "pairs"), r.Failures())
	}
	if r.Ignored > 0 {
		text += fmt.Sprintf("; %d ignored", r.Ignored)
	}
	return text + "."
}

func (p *page) pair(pair Pair, room int) {
	var counts []string
	tally := func(n int, prefix, one, many string) {
		if n > 0 {
			counts = append(counts, prefix+count(n, one, many))
		}
	}
	tally(len(pair.Classes), "", "class differs", "classes differ")
	tally(pair.missing, "the winner lacks ", "member", "members")
	tally(len(pair.Resources)+len(pair.Minor), "", "resource differs", "resources differ")
	tally(len(pair.Identical), "", "file is identical", "files are identical")
	p.line(pair.Winner.String(), " hides ", pair.Hidden.String(), ": ", strings.Join(counts, ", "))

	total := len(pair.Resources) + len(pair.Minor) + len(pair.Identical)
	for _, d := range pair.Classes {
		total += max(1, len(d.Missing))
	}
	shown, perClass := 0, total
	if total > room {
		room, perClass = room-1, max(linesOfAClass, (room-1)/max(1, len(pair.Classes)))
	}
	for name, text := range pair.details(perClass) {
		if shown == room {
			break
		}
		p.line("  ", jar.Quote(name), text)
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
			name := d.Path
			if class, ok := strings.CutSuffix(name, ".class"); ok {
				name = dotted(class)
			}
			for _, text := range d.remarks(perClass) {
				if !yield(name, text) {
					return
				}
			}
		}
		for i, name := range slices.Concat(p.Minor, p.Identical) {
			if i < len(p.Minor) && !yield(name, " differs") || i >= len(p.Minor) && !yield(name, " is identical") {
				return
			}
		}
	}
}

func (d Difference) remarks(most int) (remarks []string) {
	for _, m := range d.Missing[:min(len(d.Missing), most)] {
		remarks = append(remarks, " lacks "+jar.Quote(m.String()))
	}
	if d.Error != "" {
		return []string{" differs: " + jar.Quote(d.Error)}
	} else if remarks == nil {
		return []string{" differs"}
	}
	return remarks
}

// splits has one line for the packages that the same jars split.
func (p *page) splits(splits []Split, all bool) {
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
		p.line("split package ", abridge(packages[key], all), key)
	}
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
