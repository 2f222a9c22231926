package jar

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ManifestName is where a jar has its manifest. The JVM takes it in any letter case.
const ManifestName = "META-INF/MANIFEST.MF"

// A Manifest is the main section of a jar's manifest, and the sections of its packages.
type Manifest struct {
	Main     Section
	Packages map[string]Section // by directory, such as "a/b"
}

// A Section is headers in their order.
type Section []Header

// A Header is a line of a manifest, unfolded.
type Header struct{ Name, Value string }

// Get returns the value of the last header of that name, in any letter case, or "".
func (s Section) Get(name string) string {
	for _, h := range slices.Backward(s) {
		if strings.EqualFold(h.Name, name) {
			return h.Value
		}
	}
	return ""
}

// With returns a copy of s in which name has that value, or is absent if value is "".
func (s Section) With(name, value string) Section {
	s = slices.DeleteFunc(slices.Clone(s), func(h Header) bool { return strings.EqualFold(h.Name, name) })
	if value == "" {
		return s
	}
	return append(s, Header{name, value})
}

// Of returns a header as it applies to the package in dir: its own, or else the main section's.
func (m Manifest) Of(dir, name string) string {
	if value := m.Packages[dir].Get(name); value != "" {
		return value
	}
	return m.Main.Get(name)
}

// ParseManifest accepts what java.util.jar.Manifest accepts. With an error it returns the sections
// before the fault, so Main is nil only if the fault is there.
func ParseManifest(text []byte) (m Manifest, err error) {
	r := manifestReader{rest: string(text)}
	if m.Main, err = r.section(Section{}); err != nil {
		return Manifest{}, err
	}
	var section Section // reused, since a signed jar has one for each file
	for r.rest != "" {
		ahead := r
		if line, _, _ := ahead.line(); line != "" && !strings.EqualFold(line[:min(len(line), len("Name: "))], "Name: ") {
			return m, ahead.fault("starts a section, and is not Name: NAME")
		}
		if section, err = r.section(section[:0]); err != nil {
			return m, err
		}
		if len(section) == 0 {
			continue
		}
		if dir, ok := strings.CutSuffix(section[0].Value, "/"); ok {
			if m.Packages == nil {
				m.Packages = map[string]Section{}
			}
			if m.Packages[dir] = append(m.Packages[dir], section[1:]...); len(m.Packages[dir]) >= maxHeaders {
				return m, errHeaders
			}
		}
	}
	return m, nil
}

type manifestReader struct {
	rest   string
	number int
}

func (r *manifestReader) fault(cause string) error {
	return fmt.Errorf("line %d of its manifest %s", r.number, cause)
}

// line returns "" at the end of the text too. The JVM ignores a last line that has no line end.
func (r *manifestReader) line() (line string, whole bool, err error) {
	const longest = 512
	r.number++
	window := r.rest[:min(len(r.rest), longest)]
	end := strings.IndexAny(window, "\r\n")
	if end < 0 {
		if r.rest = ""; len(window) == longest {
			return "", false, r.fault("is too long")
		}
		return "", false, nil
	}
	line, r.rest = r.rest[:end], r.rest[end+1:]
	if strings.HasPrefix(window[end:], "\r\n") {
		r.rest = r.rest[1:]
	}
	return line, true, nil
}

// section appends the headers up to the next empty line.
func (r *manifestReader) section(headers Section) (Section, error) {
	for {
		line, _, err := r.line()
		if line == "" {
			return headers, err
		}
		name, value, _ := strings.Cut(line, ":")
		value, ok := strings.CutPrefix(value, " ")
		if ok && line[0] != ' ' && strings.HasPrefix(r.rest, " ") {
			var whole bool
			if value, whole, err = r.unfold(value); !whole {
				return headers, err
			}
		}
		if !ok || !isHeaderName(name) {
			return nil, r.fault("is not NAME: VALUE")
		}
		if headers = append(headers, Header{name, value}); len(headers) > maxHeaders {
			return nil, errHeaders
		}
	}
}

func (r *manifestReader) unfold(start string) (value string, whole bool, err error) {
	joined := []byte(start)
	for strings.HasPrefix(r.rest, " ") {
		line, whole, err := r.line()
		if !whole {
			return "", false, err
		}
		joined = append(joined, line[1:]...)
	}
	return string(joined), true, nil
}

func isHeaderName(name string) bool {
	return name != "" && len(name) <= 70 && !strings.ContainsFunc(name, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '-' && c != '_'
	})
}

// Bytes returns the text of m, with its packages in name order.
func (m Manifest) Bytes() []byte {
	text := m.Main.appendTo(nil)
	for _, dir := range slices.Sorted(maps.Keys(m.Packages)) {
		if !strings.ContainsAny(dir, "\r\n") { // a manifest has no way to say those
			text = append(Section{{"Name", dir + "/"}}, m.Packages[dir]...).appendTo(text)
		}
	}
	return text
}

func (s Section) appendTo(text []byte) []byte {
	const fold = 71 // with the space in front, a manifest's limit of 72 bytes
	for _, h := range s {
		line := h.Name + ": " + h.Value
		for end := fold + 1; len(line) > end; line, end = line[end:], fold {
			text = append(append(text, line[:end]...), "\r\n "...)
		}
		text = append(append(text, line...), "\r\n"...)
	}
	return append(text, "\r\n"...)
}
