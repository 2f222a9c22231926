package merge

import (
	"regexp"
	"strings"
	"unicode"
)

// A token is one of the characters {}[]:=, or a line end, or else one of these.
type token int

const (
	invalid token = -iota - 1
	endOfText
	bare
	quoted
	substitution // its opening
	plusEquals
)

// A hoconLexer passes over space and comments.
type hoconLexer struct {
	text       string
	token      token
	start, end int // of the token
}

func (l *hoconLexer) source() string { return l.text[l.start:l.end] }

func (l *hoconLexer) next() {
	rest := strings.TrimLeftFunc(l.text[l.end:], func(c rune) bool { return c != '\n' && isHOCONSpace(c) })
	if strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "//") {
		comment, _, _ := strings.Cut(rest, "\n")
		rest = rest[len(comment):]
	}
	var length int
	l.token, length = scan(rest)
	l.start = len(l.text) - len(rest)
	l.end = l.start + length
}

func isHOCONSpace(c rune) bool {
	return c >= '\t' && c <= '\r' || c >= 0x1c && c <= ' ' || c == 0xfeff || c > unicode.MaxASCII && unicode.Is(unicode.Z, c)
}

var (
	quotedText = regexp.MustCompile(`^"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[[:xdigit:]]{4})*"`)
	// A number is bare text like any other, except that its exponent may have a plus.
	signedExponent = regexp.MustCompile(`^-?(?:\d+\.?\d*|\.\d+)[eE]\+\d+$`)
)

func scan(rest string) (t token, length int) {
	switch {
	case rest == "":
		return endOfText, 0
	case strings.IndexByte("{}[]:=,\n", rest[0]) >= 0:
		return token(rest[0]), 1
	case strings.HasPrefix(rest, "+="):
		return plusEquals, 2
	case strings.HasPrefix(rest, "${?"):
		return substitution, 3
	case strings.HasPrefix(rest, "${"):
		return substitution, 2
	case strings.HasPrefix(rest, `"""`):
		if _, after, closed := strings.Cut(rest[3:], `"""`); closed {
			return quoted, len(rest) - len(strings.TrimLeft(after, `"`))
		}
	case rest[0] == '"':
		if length = len(quotedText.FindString(rest)); length > 0 {
			return quoted, length
		}
	default:
		if length = bareLength(rest); length > 0 {
			return bare, length
		}
	}
	return invalid, 0
}

func bareLength(rest string) int {
	for i, c := range rest {
		if c == '+' && strings.IndexByte("-0123456789", rest[0]) >= 0 {
			if number := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789eE+-."))]; len(number) > i {
				return len(signedExponent.FindString(number))
			}
		}
		if strings.ContainsRune("$\"{}[]:=,+#`^?!@*&\\", c) || isHOCONSpace(c) || strings.HasPrefix(rest[i:], "//") {
			return i
		}
	}
	return len(rest)
}
