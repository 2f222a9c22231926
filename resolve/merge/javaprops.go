package merge

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
)

// A table is what java.util.Properties holds, in the order in which the keys first came. It keeps
// the text as it was written, since some readers take that for UTF-8 and some for Latin-1.
type table struct {
	properties []property
	index      map[string]int
}

type property struct {
	name       string // the key, spelled in one way
	key, value string // with their escapes
}

func (t *table) get(name string) (value string, ok bool) {
	if i, ok := t.index[name]; ok {
		return t.properties[i].value, true
	}
	return "", false
}

func (t *table) set(p property) {
	if i, ok := t.index[p.name]; ok {
		t.properties[i] = p
		return
	}
	if t.index == nil {
		t.index = map[string]int{}
	}
	t.index[p.name], t.properties = len(t.properties), append(t.properties, p)
}

func (t *table) bytes() (text []byte, err error) {
	for _, p := range t.properties {
		text = fmt.Appendf(text, "%s=%s\n", p.key, p.value)
	}
	return text, nil
}

const propertySpace = " \t\f"

// parseTable is Properties.load.
func parseTable(content []byte) (t table, err error) {
	var logical []byte
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	for line := range strings.SplitSeq(text+"\n", "\n") {
		line = strings.TrimLeft(line, propertySpace)
		if len(logical) == 0 && (line == "" || line[0] == '#' || line[0] == '!') {
			continue
		}
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
			logical = append(logical, line[:len(line)-1]...)
			continue
		}
		key, value := splitProperty(string(append(logical, line...)))
		name, keyErr := unescapeProperty(key)
		if _, valueErr := unescapeProperty(value); keyErr != nil || valueErr != nil {
			return table{}, errors.New(`it has a malformed \uXXXX`)
		}
		t.set(property{name, key, value})
		logical = logical[:0]
	}
	return t, nil
}

func splitProperty(line string) (key, value string) {
	end := 0
	for ; end < len(line) && !strings.ContainsRune("=:"+propertySpace, rune(line[end])); end++ {
		if line[end] == '\\' {
			end++
		}
	}
	key, value = line[:end], strings.TrimLeft(line[end:], propertySpace)
	if value != "" && (value[0] == '=' || value[0] == ':') {
		value = strings.TrimLeft(value[1:], propertySpace)
	}
	return key, value
}

// unescapeProperty returns text that is for comparing.
func unescapeProperty(raw string) (string, error) {
	units, err := unescapeUnits([]byte(raw))
	var text []byte
	for _, c := range units {
		text = binary.AppendUvarint(text, uint64(c)) // which, unlike UTF-8, has room for half of a surrogate pair
	}
	return string(text), err
}

// unescapeUnits takes Latin-1 or UTF-16 that does not end in a lone backslash, and returns UTF-16.
func unescapeUnits[Unit byte | uint16](raw []Unit) (text []uint16, err error) {
	for i := 0; i < len(raw); i++ {
		c := uint64(raw[i])
		if c == '\\' {
			i++
			c = uint64(raw[i])
			if control := strings.IndexRune("tnrf", rune(c)); control >= 0 {
				c = uint64("\t\n\r\f"[control])
			} else if c == 'u' {
				digits := []rune("????")
				for at, digit := range raw[i+1 : min(i+5, len(raw))] {
					digits[at] = rune(digit)
				}
				if c, err = strconv.ParseUint(string(digits), 16, 16); err != nil {
					return nil, err
				}
				i += 4
			}
		}
		text = append(text, uint16(c))
	}
	return text, nil
}

// ReadProperties returns what java.util.Properties loads from a reader of UTF-8.
func ReadProperties(content []byte) (map[string]string, error) {
	decode := func(raw string) string {
		units, _ := unescapeUnits(utf16.Encode([]rune(raw))) // parseTable has checked the escapes
		return string(utf16.Decode(units))
	}
	t, err := parseTable(content)
	values := map[string]string{}
	for _, p := range t.properties {
		values[decode(p.key)] = decode(p.value)
	}
	return values, err
}
