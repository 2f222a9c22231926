package jar

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Quote is for printing other people's text, such as the names of jars and entries. It leaves ordinary
// text alone, and makes a Go string literal of any that could forge a line, a column or a terminal's escape.
func Quote(text string) string {
	if strings.HasPrefix(text, `"`) || !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
