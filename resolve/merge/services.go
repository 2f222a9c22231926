package merge

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"jarfs/resolve/jar"
)

// services is for java.util.ServiceLoader, which gives up on a whole file at its first bad line.
type services struct{ lines }

func newServices() joiner { return &services{} }

// providerName is Character.isJavaIdentifierStart, and then isJavaIdentifierPart or a dot.
var providerName = regexp.MustCompile(
	`^[\pL\p{Nl}\p{Sc}\p{Pc}][.\pL\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}\p{Cf}\x00-\x08\x0e-\x1b\x7f-\x9f]*$`)

func (s *services) add(content []byte, from *jar.Archive) error {
	if strings.HasPrefix(string(content), "\uFEFF") {
		return errors.New("it starts with a byte-order mark, which ServiceLoader refuses")
	}
	for line := range strings.FieldsFuncSeq(string(content), isLineEnd) {
		name, _, _ := strings.Cut(line, "#")
		if name = javaTrim(name); name != "" && !providerName.MatchString(name) {
			return fmt.Errorf("its line %.60q is not a class name", name)
		}
	}
	return s.lines.add(content, from)
}

func isLineEnd(c rune) bool { return c == '\n' || c == '\r' }

// javaTrim is String.trim.
func javaTrim(s string) string { return strings.TrimFunc(s, func(c rune) bool { return c <= ' ' }) }
