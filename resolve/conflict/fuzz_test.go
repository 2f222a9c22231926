package conflict

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

// A class has only names that are in its file, and bytes after it change nothing.
func FuzzClassFile(f *testing.F) {
	class := jartest.Class("p/A", "one", "two")
	for _, seed := range []string{"", class, class[:30], strings.Replace(class, "\x00\x01I", "\x00\x0b([[Lp/B;J)V", 1)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		c, err := parseClass(content)
		if err != nil {
			return
		}
		for _, m := range c.members {
			if text := string(content); !strings.Contains(text, m.Name) || !strings.Contains(text, m.Descriptor) || !strings.Contains(m.String(), strings.TrimSpace(m.Name)) {
				t.Fatalf("found %q", m.String())
			}
		}
		longer, err := parseClass(slices.Concat(content, []byte("\x01\x00\x01x")))
		if err != nil || !slices.Equal(longer.members, c.members) || !slices.Equal(longer.supertypes, c.supertypes) {
			t.Fatalf("got %v, and with more bytes %v, %v", c, longer, err)
		}
	})
}

func TestMembersThatShareALongNameAreBounded(t *testing.T) {
	const field, fields = "\x00\x01\x00\x06\x00\x05\x00\x00", 0x0200
	class := strings.Replace(jartest.Class("p/A", strings.Repeat("n", 60000)), "\x00\x01"+field, "\x02\x00"+strings.Repeat(field, fields), 1)
	if _, err := parseClass([]byte(class)); !errors.Is(err, jar.ErrTooLarge) {
		t.Fatalf("got %v", err)
	}
}

func TestALineOfAncestorsIsBounded(t *testing.T) {
	c := newClasses(nil)
	for i := range 2 * maxAncestors {
		c.supertypes[fmt.Sprint(i)] = &class{supertypes: []string{fmt.Sprint((i + 1) % (2 * maxAncestors))}}
	}
	if got := len(c.ancestors(c.supertypes["0"])); got != maxAncestors {
		t.Fatalf("read %d", got)
	}
}
