package integration

import (
	"encoding/base64"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
	"jarfs/resolve/merge"
)

var samples = flag.Int("samples", 1500, "how many random files of each format to compare with the real parser")

// A grammar makes text that is mostly well formed: lines, of which some have a piece put in or cut out.
type grammar struct{ lines, pieces []string }

func (g grammar) text(random *rand.Rand) (text string) {
	for range random.IntN(4) {
		text += g.lines[random.IntN(len(g.lines))] + []string{"\n", "\n", "\r\n"}[random.IntN(3)]
	}
	for range random.IntN(3) {
		runes := []rune(text)
		at := random.IntN(len(runes) + 1)
		if text = string(runes[:at]); random.IntN(3) > 0 {
			text += g.pieces[random.IntN(len(g.pieces))] + string(runes[at:])
		} else if random.IntN(2) == 0 {
			text += string(runes[min(at+1, len(runes)):])
		}
	}
	return text
}

var (
	propertyGrammar = grammar{
		[]string{"a=x,y", "a = z", "b:x", " c x ", "# a=no \\", "! no", "a\\ =\\u00e9\\t", "b=x,\\\n  y", "d", "é=\\ud83d\\ude00"},
		[]string{"\\", "\\\\", "\n", "\r", " ", "=", ":", "#", "\\u", "\f", "\uFEFF", "\\\n"},
	}
	grammars = map[string]grammar{
		"reference.conf": {
			[]string{
				"a = 1", "a: two words", `a.b = "x}"`, "a { b = [1, 2,], c = 1e+3 }", "l += x", "l = ${?l} [y]", "c = ${?a}", "# {", "// \"",
				"t = \"\"\"\n} \"\"\"\"", `include "none"`, `include classpath("none")`, `"q.r" : { s: null }`, "u = [{v = 1}\n{v = 2}]",
			},
			strings.Split(`{|}|[|]|,|"|"""|:|=|+=|+|$|${|.|#|//|\|\u12| |`+"\n|\uFEFF|\u00a0|\x01", "|"),
		},
		"META-INF/spring.factories": propertyGrammar,
		"META-INF/spring.handlers":  propertyGrammar,
		"META-INF/services/java.lang.Runnable": {
			[]string{"a.B", " c.D$E # why", "# é", "", "é.F1"},
			[]string{" ", "\t", "#", "\r", "-", ".", "1", "\uFEFF", "\x00", "\u00a0", "=", "€"},
		},
	}
	manifestGrammar = grammar{
		[]string{"A: 1", "a: 2", "B: x\n y", "\nName: p/\nA: 3", "\nName: p\n /\nA: 4", "B: " + strings.Repeat("x", 508)},
		[]string{" ", "\n", "\r", ":", ": ", "\n ", ".", "x", "\uFEFF"},
	}
)

// A copy that the real parser refuses is left out, and the others mean together what they meant apart.
func TestRandomFilesMatchTheRealParsers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.fetch("pekko")
	s.compile("pekko/*", "Formats")
	check := func(name string, sample func(*rand.Rand) (result string, copies []string)) {
		random := rand.New(rand.NewPCG(1, 2))
		var cases [][]string
		var input []byte
		for range *samples {
			result, copies := sample(random)
			input, cases = append(input, name...), append(cases, copies)
			for _, text := range append([]string{result}, copies...) {
				input = base64.StdEncoding.AppendEncode(append(input, ' '), []byte(text))
			}
			input = append(input, '\n')
		}
		jartest.Write(t, s.path("input"), input)
		lines := strings.Split(s.sh("java -cp 'pekko/*:classes' Formats input 2> /dev/null"), "\n")
		for _, line := range lines[:min(len(lines)-1, 10)] {
			if number, _, ok := strings.Cut(line, ": "); ok {
				i, _ := strconv.Atoi(number)
				t.Errorf("%s %q: %s", name, cases[i], line)
			}
		}
		if accepted, _ := strconv.Atoi(lines[len(lines)-1]); len(lines) > 1 || accepted < *samples/3 {
			t.Errorf("%s: %d lines of output, and %d samples with a well-formed copy", name, len(lines), accepted)
		}
	}

	for name, g := range grammars {
		check(name, func(random *rand.Rand) (string, []string) {
			copies := []string{g.text(random), g.text(random), g.text(random)}
			if name == "reference.conf" && random.IntN(2) == 0 {
				copies[1] = "# root braces\n{" + copies[1] + "}"
			}
			return s.join(name, copies), copies
		})
	}
	check(jar.ManifestName, func(random *rand.Rand) (string, []string) {
		text := manifestGrammar.text(random)
		m, err := jar.ParseManifest([]byte(text))
		if err != nil {
			return "broken\n", []string{text}
		}
		return string(m.Bytes()), []string{text}
	})
}

// join merges copies of one file, each from a jar of its own.
func (s *site) join(name string, copies []string) string {
	var sources []jar.Entry
	for i, text := range copies {
		a, err := jar.Open(jartest.Write(s, s.path(fmt.Sprint(i, ".jar")), jartest.Stored(name, text)), jar.Options{})
		s.must(err)
		defer a.Close()
		sources = slices.AppendSeq(sources, a.Entries())
	}
	content, _, err := merge.Join(sources)
	s.must(err)
	return string(content)
}
