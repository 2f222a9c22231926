package conflict

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"jarfs/resolve"
	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

// An Answer is the copies of one file.
type Answer struct {
	Name   string `json:"name"` // as it was asked for
	Path   string `json:"path"`
	InTree bool   `json:"inTree"` // false for a signature, say
	InJDK  bool   `json:"inJDK"`  // its package is one of the JDK's, which come before any jar
	Copies []Copy `json:"copies"` // the winner first
}

// A Copy is one jar's copy of a file.
type Copy struct {
	Jar *Jar `json:"jar"`
	// Status is "winner" and then "identical" or "different". For a merged file it is "merged" or "broken".
	Status  string `json:"status"`
	Release int    `json:"release,omitempty"` // N, if the copy is that under META-INF/versions/N
	Breaks
	Error string `json:"error,omitempty"`
}

// Which takes a class or a resource as people write it. It returns an answer for each file that the
// name can mean, which is nearly always one, or an error that suggests another name.
func Which(view *resolve.View, name string) (answers []Answer, err error) {
	paths, err := Locate(view, name)
	jars := describe(view)
	for _, path := range paths {
		node, inTree := view.Lookup(path)
		answers = append(answers, Answer{name, path, inTree && !node.IsDir(), isOfJDK(path), judge(view, jars, view.Copies(path))})
	}
	return answers, err
}

// Locate is Which, for a caller that needs only the paths.
func Locate(view *resolve.View, name string) ([]string, error) {
	if inner := unwrap(name); inner != "" && view.Copies(name) == nil {
		name = inner
	}
	paths := slices.DeleteFunc(meanings(name), func(path string) bool { return view.Copies(path) == nil })
	if len(paths) == 0 {
		return nil, notFound(view, name)
	}
	return paths, nil
}

func judge(view *resolve.View, jars jars, entries []jar.Entry) []Copy {
	copies := make([]Copy, len(entries))
	for i, e := range entries {
		copies[i] = Copy{Jar: jars[e.Archive()], Status: "winner", Release: e.Version()}
	}
	if isMerged(entries) {
		_, faults, err := merge.Join(entries)
		for i, e := range entries {
			copies[i].Status = "merged"
			if at := slices.IndexFunc(faults, func(f merge.Fault) bool { return f.Copy == e }); at >= 0 {
				if copies[i].Error = faults[at].Cause.Error(); !faults[at].Kept {
					copies[i].Status = "broken"
				}
			} else if err != nil {
				copies[i].Status, copies[i].Error = "broken", err.Error()
			}
		}
		return copies
	}
	classes := newClasses(view)
	for i := 1; i < len(entries); i++ {
		c := clash{winner: entries[0], hidden: entries[i]}
		c.compare(classes)
		if copies[i].Status = "different"; c.identical {
			copies[i].Status = "identical"
		}
		copies[i].Breaks, copies[i].Error = c.Breaks, c.Error
	}
	return copies
}

// String returns the answer for people to read.
func (a Answer) String() string {
	var p page
	switch {
	case a.InJDK:
		p.line(jar.Quote(a.Path), " (the JDK has this package, and comes before any jar)")
	case !a.InTree:
		p.line(jar.Quote(a.Path), " (left out of the tree)")
	default:
		p.line(jar.Quote(a.Path))
	}
	table := tabwriter.NewWriter(&p, 0, 0, 2, ' ', 0) // a page never fails
	for _, c := range a.Copies {
		where := jar.Quote(c.Jar.Path)
		if c.Release > 0 {
			where += fmt.Sprintf(" (for Java %d)", c.Release)
		}
		if c.Jar.Via != "" {
			where += " (from the Class-Path of " + jar.Quote(c.Jar.Via) + ")"
		}
		rows := []string{c.Status + "\t" + c.Jar.label + "\t" + where}
		if c.Error != "" {
			rows = append(rows, "\t\t"+jar.Quote(c.Error))
		}
		for _, phrase := range c.phrases() {
			rows = append(rows, "\t\tthe winner "+phrase)
		}
		_, _ = fmt.Fprintln(table, "  "+strings.Join(rows, "\n"))
	}
	_ = table.Flush()
	return p.String()
}
