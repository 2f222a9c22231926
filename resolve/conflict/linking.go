package conflict

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// maxAncestors is past what the stack of a JVM can load. A longer line would take time in its square.
const maxAncestors = 1000

const objectName = "java/lang/Object"

// object is on no class path, and every class extends it.
var object = &class{members: []declared{
	{Member{Name: "clone", Descriptor: "()Ljava/lang/Object;"}, protected},
	{Member{Name: "equals", Descriptor: "(Ljava/lang/Object;)Z"}, public},
	{Member{Name: "finalize", Descriptor: "()V"}, protected},
	{Member{Name: "hashCode", Descriptor: "()I"}, public},
	{Member{Name: "toString", Descriptor: "()Ljava/lang/String;"}, public},
}}

// Breaks are what fails to link, in code that was built against the hidden copy of a class.
type Breaks struct {
	Missing []Member `json:"missing,omitempty"` // what the winner neither has nor inherits, methods first
	Changes []string `json:"changes,omitempty"` // to the class itself, such as "is not public"
}

func (b Breaks) count() int { return len(b.Missing) + len(b.Changes) }

// phrases go after the name of the class.
func (b Breaks) phrases() (phrases []string) {
	for _, change := range b.Changes {
		phrases = append(phrases, jar.Quote(change))
	}
	for _, m := range b.Missing {
		phrases = append(phrases, "lacks "+jar.Quote(m.String()))
	}
	return phrases
}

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

// anonymous matches the classes that only their outer class links to. Compilers number them anew in each build.
var anonymous = regexp.MustCompile(`\$\d+\.class$`)

func (c *classes) breaks(winner, hidden jar.Entry) (Breaks, error) {
	if anonymous.MatchString(winner.Base()) {
		return Breaks{}, nil
	}
	has, winnerErr := readClass(winner)
	wanted, hiddenErr := readClass(hidden)
	if winnerErr != nil || hiddenErr != nil {
		return Breaks{}, cmp.Or(winnerErr, hiddenErr)
	}
	return Breaks{c.missing(has, wanted), c.changes(has, wanted)}, nil
}

func (c *classes) missing(has, wanted *class) []Member {
	if slices.Equal(has.members, wanted.members) {
		return nil // as most are, between two builds
	}
	missing, narrowed := map[Member]access{}, map[Member]bool{}
	for _, m := range wanted.members {
		missing[m.Member] = m.access
	}
	provide := func(m declared) {
		if needs, ok := missing[m.Member]; ok && m.access < needs {
			narrowed[m.Member] = true
		} else {
			delete(missing, m.Member)
		}
	}
	for _, m := range has.members {
		provide(m)
	}
	if len(missing) == 0 {
		return nil
	}
	for _, above := range c.ancestors(has) {
		for i := 0; above != nil && i < len(above.members); i++ {
			if m := above.members[i]; m.Name != "<init>" && (!above.isInterface || !m.Static || !m.isMethod()) {
				provide(m)
			}
		}
	}

	var methods, fields []Member
	for _, m := range wanted.members {
		if _, ok := missing[m.Member]; !ok {
			continue
		} else if narrowed[m.Member] {
			m.Access = [...]string{protected: "protected", public: "public"}[m.access]
		}
		if m.isMethod() {
			methods = append(methods, m.Member)
		} else {
			fields = append(fields, m.Member)
		}
	}
	return slices.Concat(methods, fields)
}

func (c *classes) changes(has, wanted *class) (changes []string) {
	if has.isInterface && !wanted.isInterface {
		changes = append(changes, "is an interface, and not a class")
	} else if wanted.isInterface && !has.isInterface {
		changes = append(changes, "is a class, and not an interface")
	}
	if has.access < wanted.access {
		changes = append(changes, "is not public")
	}
	if slices.Equal(has.supertypes, wanted.supertypes) {
		return changes
	}
	ancestors := c.ancestors(has)
	// An ancestor from the JDK is not read, and may have any other of the JDK's above it.
	unsure := slices.Contains(slices.Collect(maps.Values(ancestors)), nil)
	for _, name := range wanted.supertypes {
		if _, ok := ancestors[name]; !ok && (!unsure || !strings.HasPrefix(name, "java")) {
			changes = append(changes, "lacks the supertype "+dotted(name))
		}
	}
	return changes
}

// ancestors returns all that heir extends or implements, by name. One that the view lacks is nil.
func (c *classes) ancestors(heir *class) map[string]*class {
	ancestors := map[string]*class{objectName: object}
	for queue := slices.Clone(heir.supertypes); len(queue) > 0 && len(ancestors) < maxAncestors; queue = queue[1:] {
		if _, visited := ancestors[queue[0]]; !visited {
			above := c.supertype(queue[0])
			if ancestors[queue[0]] = above; above != nil {
				queue = append(queue, above.supertypes...)
			}
		}
	}
	return ancestors
}
