package launch

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// argFileEscapes are those of the java launcher, inside quotes.
var argFileEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// ArgFile returns an argument file for java.
func ArgFile(options, classPath []string) (text []byte) {
	quote := func(arg string) { text = fmt.Appendf(text, "\"%s\"\n", argFileEscapes.Replace(arg)) }
	for _, option := range options {
		quote(option)
	}
	text = append(text, "-cp\n"...)
	quote(strings.Join(classPath, ":"))
	return text
}

// readArgFile leaves a pipe alone, since java would then find it empty.
func readArgFile(path string) (string, bool) {
	if !isFile(path) {
		return "", false
	}
	text, err := os.ReadFile(path)
	return string(text), err == nil
}

const quotedText = `"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'`

var (
	commentOrWord = regexp.MustCompile(`#[^\r\n]*|(?:[^\s"']|` + quotedText + `)+`)
	quoted        = regexp.MustCompile(quotedText)
	unescapes     = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\f`, "\f", `\`, "")
)

// wordsIn splits an argument file or a variable, well enough to tell which options it has.
func wordsIn(text string) (words []string) {
	unquote := func(part string) string { return unescapes.Replace(part[1 : len(part)-1]) }
	for _, word := range commentOrWord.FindAllString(text, -1) {
		if word[0] != '#' {
			words = append(words, quoted.ReplaceAllStringFunc(word, unquote))
		}
	}
	return words
}
