package conflict

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// maxClass is far above any real class.
const maxClass = 16 << 20

// object is java.lang.Object, which is on no class path, and which every class extends.
var object = &class{members: []Member{
	{Name: "clone", Descriptor: "()Ljava/lang/Object;"},
	{Name: "equals", Descriptor: "(Ljava/lang/Object;)Z"},
	{Name: "finalize", Descriptor: "()V"},
	{Name: "hashCode", Descriptor: "()I"},
	{Name: "toString", Descriptor: "()Ljava/lang/String;"},
}}

// classes reads each supertype of a view once. It is safe for concurrent use.
type classes struct {
	view *resolve.View

	mu         sync.Mutex
	supertypes map[string]*class // nil for one that the view lacks, such as the JDK's
}

func newClasses(view *resolve.View) *classes {
	return &classes{view: view, supertypes: map[string]*class{}}
}

func readClass(e jar.Entry) (*class, error) {
	if e.Size() > maxClass {
		return nil, fmt.Errorf("the copy in %s is over the limit of %d MiB", e.Archive().Path(), maxClass>>20)
	}
	content, err := e.ReadAll()
	if err != nil {
		return nil, err
	}
	c, err := parseClass(content)
	if err != nil {
		return nil, fmt.Errorf("in %s %w", e.Archive().Path(), err)
	}
	return c, nil
}

func (c *classes) supertype(name string) *class {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, known := c.supertypes[name]
	if !known {
		if copies := c.view.Copies(name + ".class"); copies != nil {
			found, _ = readClass(copies[0]) // one that can't be read provides nothing
		}
		c.supertypes[name] = found
	}
	return found
}

// missing returns the members of hidden that winner neither has nor inherits, methods first.
func (c *classes) missing(winner, hidden jar.Entry) ([]Member, error) {
	has, winnerErr := readClass(winner)
	wanted, hiddenErr := readClass(hidden)
	if winnerErr != nil || hiddenErr != nil {
		return nil, cmp.Or(winnerErr, hiddenErr)
	}
	if slices.Equal(has.members, wanted.members) {
		return nil, nil // as most are, between two builds
	}
	missing := map[Member]bool{}
	for _, m := range wanted.members {
		missing[m] = true
	}
	for _, m := range has.members {
		delete(missing, m)
	}
	c.dropInherited(missing, has)

	var methods, fields []Member
	for _, m := range wanted.members {
		if missing[m] && m.isMethod() {
			methods = append(methods, m)
		} else if missing[m] {
			fields = append(fields, m)
		}
	}
	return slices.Concat(methods, fields), nil
}

func (c *classes) dropInherited(missing map[Member]bool, heir *class) {
	inherit := func(from *class, isInterface bool) {
		for _, m := range from.members {
			if m.Name != "<init>" && (!isInterface || !m.Static || !m.isMethod()) {
				delete(missing, m)
			}
		}
	}
	inherit(object, false)
	visited := map[*class]bool{nil: true}
	for queue := []*class{heir}; len(queue) > 0 && len(missing) > 0; queue = queue[1:] {
		for i, name := range append([]string{queue[0].super}, queue[0].interfaces...) {
			if above := c.supertype(name); !visited[above] {
				visited[above], queue = true, append(queue, above)
				inherit(above, i > 0)
			}
		}
	}
}
