package merge

import (
	"fmt"
	"slices"
	"strings"

	"jarfs/resolve/jar"
)

// hocon is for Lightbend's Config. Among jars the first wins, and within a file the last, so the
// copies go in reverse.
type hocon struct{ bodies []string }

func newHOCON() joiner { return &hocon{} }

func (h *hocon) add(content []byte, _ *jar.Archive) error {
	p := hoconParser{hoconLexer: hoconLexer{text: string(content)}}
	body, ok := p.document()
	if !ok {
		if p.depth > maxDepth {
			return fmt.Errorf("it is nested past the limit of %d levels", maxDepth)
		}
		return fmt.Errorf("line %d is not valid HOCON", 1+strings.Count(p.text[:p.start], "\n"))
	}
	h.bodies = append(h.bodies, body)
	return nil
}

func (h *hocon) bytes() (joined []byte, err error) {
	for _, body := range slices.Backward(h.bodies) {
		joined = append(append(joined, body...), "\n\n"...)
	}
	return joined, nil
}

// maxDepth is past what the library's own stack allows.
const maxDepth = 5000

// A hoconParser checks the syntax, so that one broken copy can't swallow or fail the rest.
type hoconParser struct {
	hoconLexer
	depth, lists int // how many of each are open
}

// document returns the fields of the root, without the braces that it may have. Only a whole file can
// be in braces.
func (p *hoconParser) document() (body string, ok bool) {
	p.next()
	if p.skipLines(); p.token != '{' {
		return p.text, p.fields(endOfText)
	}
	from := p.end
	if p.next(); !p.fields('}') {
		return "", false
	}
	body = p.text[from:p.start]
	p.next()
	p.skipLines()
	return body, p.token == endOfText
}

func (p *hoconParser) skipLines() (skipped bool) {
	for ; p.token == '\n'; p.next() {
		skipped = true
	}
	return skipped
}

func (p *hoconParser) accept(t token) bool {
	if p.token != t {
		return false
	}
	p.next()
	return true
}

// items reads up to closer, which it leaves as the current token.
func (p *hoconParser) items(closer token, item func() bool) bool {
	if p.depth++; p.depth > maxDepth {
		return false
	}
	for p.skipLines(); p.token != closer; p.skipLines() {
		if !item() {
			return false
		}
		if newLine := p.skipLines(); !p.accept(',') && !newLine && p.token != closer {
			return false
		}
	}
	p.depth--
	return true
}

func (p *hoconParser) fields(closer token) bool { return p.items(closer, p.field) }

func (p *hoconParser) field() bool {
	if p.token == bare && p.source() == "include" {
		return p.include()
	}
	if !p.path() {
		return false
	}
	if p.skipLines(); p.token == '{' {
		return p.piece()
	}
	if !p.accept(':') && !p.accept('=') && (p.lists > 0 || !p.accept(plusEquals)) {
		return false
	}
	p.skipLines()
	return p.value()
}

// value is pieces on one line. Text, lists and objects don't mix, unless a substitution is between them.
func (p *hoconParser) value() bool {
	for last := invalid; ; {
		kind := p.token
		switch kind {
		case bare:
			if kind = quoted; last == '{' || last == '[' {
				kind = last // the library drops it
			}
		case quoted, '{', '[', substitution:
		default:
			return last != invalid
		}
		if kind != last && last != invalid && last != substitution && kind != substitution || !p.piece() {
			return false
		}
		last = kind
	}
}

func (p *hoconParser) piece() bool {
	switch {
	case p.accept('{'):
		return p.fields('}') && p.accept('}')
	case p.accept('['):
		p.lists++
		defer func() { p.lists-- }()
		return p.items(']', p.value) && p.accept(']')
	case p.accept(substitution):
		return p.path() && p.accept('}')
	}
	p.next()
	return true
}

// path is a key: text in which no dot outside quotes has nothing on one side.
func (p *hoconParser) path() bool {
	var shape strings.Builder
	for last := p.start; p.token == bare || p.token == quoted; p.next() {
		if p.token == quoted || p.start > last { // space between two pieces is part of the key
			shape.WriteByte('x')
		}
		if last = p.end; p.token == bare {
			shape.WriteString(p.source())
		}
	}
	return !strings.Contains("."+shape.String()+".", "..")
}

// include is a quoted name, which may be inside file(), url() or classpath(), and inside required().
func (p *hoconParser) include() bool {
	opening := ""
	p.next()
	for p.skipLines(); p.token == bare; p.skipLines() {
		opening += p.source()
		if p.next(); !strings.HasSuffix(opening, "(") || len(opening) > len("required(classpath(") {
			return false
		}
	}
	kind := strings.TrimPrefix(opening, "required(")
	if !slices.Contains([]string{"", "file(", "url(", "classpath("}, kind) || !p.accept(quoted) {
		return false
	}
	for open := strings.Count(opening, "("); open > 0; p.next() {
		if p.skipLines(); p.token != bare || !strings.HasPrefix("))"[:open], p.source()) {
			return false
		}
		open -= len(p.source())
	}
	return true
}
