package merge

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A table is what java.util.Properties holds, in the order in which the keys first came. Each rune is
// one of Java's chars, so half of a surrogate pair is kept as the rune surrogates+c.
type table struct {
	keys   []string
	values map[string]string
}

const surrogates = 0x100000

func (t *table) set(key, value string) {
	if t.values == nil {
		t.values = map[string]string{}
	}
	if _, ok := t.values[key]; !ok {
		t.keys = append(t.keys, key)
	}
	t.values[key] = value
}

const propertySpace = " \t\f"

// parseTable is Properties.load(InputStream).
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
		rawKey, rawValue := splitProperty(string(append(logical, line...)))
		key, keyErr := unescapeProperty(rawKey)
		value, valueErr := unescapeProperty(rawValue)
		if keyErr != nil || valueErr != nil {
			return table{}, errors.New(`it has a malformed \uXXXX`)
		}
		t.set(key, value)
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

// unescapeProperty takes Latin-1 that does not end in a lone backslash.
func unescapeProperty(raw string) (string, error) {
	var text strings.Builder
	for i := 0; i < len(raw); i++ {
		c := rune(raw[i])
		if c == '\\' {
			i++
			c = rune(raw[i])
			if control := strings.IndexRune("tnrf", c); control >= 0 {
				c = rune("\t\n\r\f"[control])
			} else if c == 'u' {
				code, err := strconv.ParseUint((raw[i+1:min(i+5, len(raw))] + "????")[:4], 16, 16)
				if err != nil {
					return "", err
				}
				if c, i = rune(code), i+4; c >= 0xd800 && c <= 0xdfff {
					c += surrogates
				}
			}
		}
		text.WriteRune(c)
	}
	return text.String(), nil
}

// bytes writes ASCII, which every reader decodes alike.
func (t *table) bytes() ([]byte, error) {
	var out []byte
	for _, key := range t.keys {
		out = append(appendProperty(out, key, " =:#!"), '=')
		out = append(appendProperty(out, t.values[key], " "), '\n')
	}
	return out, nil
}

func appendProperty(out []byte, text, special string) []byte {
	for _, c := range text {
		switch {
		case c < ' ' || c > '~':
			out = fmt.Appendf(out, `\u%04x`, c%surrogates)
		case c == '\\' || strings.ContainsRune(special, c):
			out = append(out, '\\', byte(c))
		default:
			out = append(out, byte(c))
		}
	}
	return out
}
