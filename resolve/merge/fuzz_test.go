package merge

import (
	"bytes"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

// fuzzFormat holds a rule to this: a copy that it refuses leaves no trace, and it can read what it
// makes of the others. If it takes both copies, check gets them and the merged file.
func fuzzFormat(f *testing.F, rule func() joiner, check func(t *testing.T, first, second, merged []byte), seeds ...string) {
	core := jartest.Stored(jar.ManifestName, "Bundle-SymbolicName: "+hostBundle+"\n")
	from, err := jar.Open(jartest.Write(f, filepath.Join(f.TempDir(), "a.jar"), core), jar.Options{})
	if err != nil {
		f.Fatal(err)
	}
	defer from.Close()
	for i, seed := range seeds {
		f.Add([]byte(seed), []byte(seeds[(i+1)%len(seeds)]))
	}
	join := func(t *testing.T, copies ...[]byte) (merged []byte, taken [][]byte) {
		j := rule()
		for _, content := range copies {
			if err := j.add(content, from); err == nil || errors.As(err, new(caveat)) {
				taken = append(taken, content)
			}
		}
		merged, err := j.bytes()
		if err != nil {
			t.Fatal(err)
		}
		return merged, taken
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		merged, taken := join(t, first, second)
		if without, _ := join(t, taken...); !bytes.Equal(merged, without) {
			t.Fatalf("made %q, and without the refused copy %q", merged, without)
		}
		if _, again := join(t, merged); taken != nil && again == nil {
			t.Fatalf("made %q, and can't read it", merged)
		}
		if len(taken) == 2 {
			check(t, first, second, merged)
		}
	})
}

func wantEqual(t *testing.T, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("the merged file has %q, want %q", got, want)
	}
}

// addsUp is the check that the merged file has the items of the first copy, and then those of the second.
func addsUp(items func(content []byte) []string) func(*testing.T, []byte, []byte, []byte) {
	return func(t *testing.T, first, second, merged []byte) {
		wantEqual(t, items(merged), slices.Concat(items(first), items(second)))
	}
}

func linesOf(content []byte) []string { return strings.FieldsFunc(string(content), isLineEnd) }

func FuzzLines(f *testing.F) { fuzzFormat(f, newLines, addsUp(linesOf), "a", "b\r", "", "# c\n") }

func FuzzServices(f *testing.F) {
	fuzzFormat(f, newServices, addsUp(linesOf), "a.B", "c.D # é\r\n\r\n", "# no end", "\uFEFFa.B", "a b")
}

func FuzzHOCON(f *testing.F) {
	// The second copy's tokens come first, and none changes.
	tokens := func(content []byte) (found []string) {
		l := hoconLexer{text: string(content)}
		for l.next(); l.token != endOfText && l.token != invalid; l.next() {
			if l.token != '{' && l.token != '}' && l.token != '\n' {
				found = append(found, l.source())
			}
		}
		return found
	}
	fuzzFormat(f, newHOCON, func(t *testing.T, first, second, merged []byte) { addsUp(tokens)(t, second, first, merged) },
		"a.b = 1e+3 // c", `{ a { b: [1, "x\n", ${?y}] }, }`, "a += \"\"\"x\n\"\"\"\"\ninclude required(classpath(\"v\"))", "a = 1,", "", "a {",
		strings.Repeat("a{", maxDepth+1))
}

// valuesOf has the values without their escapes.
func valuesOf(content []byte) map[string]string {
	values := map[string]string{}
	t, _ := parseTable(content)
	for _, p := range t.properties {
		values[p.name], _ = unescapeProperty(p.value)
	}
	return values
}

var propertySeeds = []string{"a=1\nb : 2,\\\n  3", "\\u0061 x\r!c\r\\#d\\ e==\\", "b\n=é\\\\", "a=\\u12", ""}

func FuzzProperties(f *testing.F) {
	fuzzFormat(f, newProperties, func(t *testing.T, first, second, merged []byte) {
		want := valuesOf(first)
		maps.Copy(want, valuesOf(second))
		if _, err := ReadProperties(merged); err != nil || !maps.Equal(valuesOf(merged), want) {
			t.Fatalf("made %q, want %q; %v", merged, want, err)
		}
	}, propertySeeds...)
}

func FuzzLists(f *testing.F) {
	fuzzFormat(f, newLists, func(t *testing.T, first, second, merged []byte) {
		want := valuesOf(first)
		for key, value := range valuesOf(second) {
			if want[key] != "" && value != "" {
				want[key] += ","
			}
			want[key] += value
		}
		if !maps.Equal(valuesOf(merged), want) {
			t.Fatalf("made %q, want %q", merged, want)
		}
	}, propertySeeds...)
}

func FuzzMicroProfile(f *testing.F) {
	fuzzFormat(f, newMicroProfile, func(t *testing.T, first, second, merged []byte) {
		var sources microProfile
		_, _ = sources.add(first, nil), sources.add(second, nil)
		if sources[1].ordinal > sources[0].ordinal {
			first, second = second, first
		}
		want, got := valuesOf(second), valuesOf(merged)
		maps.Copy(want, valuesOf(first))
		delete(want, ordinalKey)
		if delete(got, ordinalKey); !maps.Equal(got, want) {
			t.Fatalf("made %q, want %q", merged, want)
		}
	}, "a=1", "a=2\nconfig_ordinal=500", "config_ordinal=-1\nb=\\", "config_ordinal=x")
}

func FuzzGroovyModules(f *testing.F) {
	classes := func(content []byte) []string {
		return strings.FieldsFunc(valuesOf(content)["extensionClasses"], func(c rune) bool { return c == ',' })
	}
	fuzzFormat(f, newGroovyModules, func(t *testing.T, first, second, merged []byte) {
		if valuesOf(first)["moduleName"] != valuesOf(second)["moduleName"] {
			addsUp(classes)(t, first, second, merged)
		}
	}, "moduleName=a\nmoduleVersion=1\nextensionClasses=A,\\\n B", "moduleName=b\nmoduleVersion=\nextensionClasses=C", "moduleName=b\nmoduleVersion=2", "moduleFactory=F")
}

func FuzzLog4jPlugins(f *testing.F) {
	const one = "\x00\x00\x00\x01"
	fuzzFormat(f, newLog4jPlugins, func(t *testing.T, first, second, merged []byte) {
		count := func(content []byte) uint32 { return (&dataInput{rest: content}).count() }
		if count(merged) != count(first)+count(second) || len(merged) > len(first)+len(second)-len(one) {
			t.Fatalf("made %q", merged)
		}
	}, one+"\x00\x04core"+one+"\x00\x01k\x00\x01C\x00\x01n\x00\x01", one+"\x00\x00\x00\x00\x00\x00more", "\xff\xff\xff\xff", "\x7f\xff\xff\xff")
}

// textsAt returns the attributes and the text of each element at a path.
func textsAt(path string) func([]byte) []string {
	return func(content []byte) (texts []string) {
		root, _ := parseXML(content)
		for _, e := range root.FindElements(path) {
			point := strings.ReplaceAll(e.SelectAttrValue("point", ""), "\r", "\n") // Java makes a space of either
			texts = append(texts, point+"|"+e.Text())
		}
		return texts
	}
}

func FuzzPlexus(f *testing.F) {
	fuzzFormat(f, newPlexus, addsUp(textsAt("components/component")),
		"<component-set><components><component>a&amp;<role>r</role></component></components></component-set>",
		`<?xml version="1.0" encoding="ISO-8859-1"?><s><components><component point="a&#10;b">`+"\xe9&#13;<![CDATA[<]]></component></components></s>",
		"<s/>", "<a/><b/>", strings.Repeat("<a>", maxXMLDepth+1))
}

func FuzzDataNucleus(f *testing.F) {
	extensions := func(content []byte) []string {
		return slices.DeleteFunc(textsAt("extension")(content), func(text string) bool { return !strings.HasPrefix(text, hostBundle+".") })
	}
	fuzzFormat(f, newPlugins, addsUp(extensions),
		`<plugin><extension-point id=" p "/><extension point="org.datanucleus.p">a<x y="z"/></extension></plugin>`,
		`<plugin><extension point="other"/><extension point="org.datanucleus.q"/><!-- c --></plugin>`, "<plugin>")
}

func FuzzManifests(f *testing.F) {
	fuzzFormat(f, newManifest, func(t *testing.T, first, second, merged []byte) {
		get := func(content []byte, name string) string { m, _ := jar.ParseManifest(content); return m.Main.Get(name) }
		wantEqual(t, []string{get(merged, "Main-Class"), get(merged, "Bundle-Version")}, []string{get(first, "Main-Class"), get(second, "Bundle-Version")})
	}, "Main-Class: A\nBundle-Version: 1\n", "Main-Class: B\r\nbundle-version: 2\r\n 3\r\n", "", "bad\n")
}
