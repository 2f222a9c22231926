package launch

import (
	"fmt"
	"strings"
	"testing"
)

func readSample(name string) (string, bool) {
	text, ok := map[string]string{
		"main": "-Dx=y Main", "options": "# -cp no\r\n-Dq=\"a -cp \\\" b\" '-Xmx40g' # -Xshare:off\r\n", "own": "-Xshare:off",
	}[name]
	return text, ok
}

func TestOptionsAreSeenWhereverTheyAre(t *testing.T) {
	for _, c := range []struct {
		line, variable string
		usable         bool
	}{
		{"java @options -Djava.security.manager=allow M -Xshare:off", "-Dx=y", true},
		{"java @own M", "", false},
		{"java @pipe M", "", false},
		{"java M", "@options", false},
		{"java M", "-Dx=y -XX:AOTCache=a", false},
		{"java -XX:VMOptionsFile=a M", "", false},
		{"java -Djava.security.manager M", "", false},
	} {
		jvm := parseJVM(strings.Fields(c.line), func(string) string { return c.variable }, readSample)
		if err := jvm.checkOptions(); (err == nil) != c.usable || jvm.replaced != "" {
			t.Errorf("%+v: %v, and the class path of %q", c, err, jvm.replaced)
		}
	}
}

func TestACommandLineIsTakenApart(t *testing.T) {
	for line, want := range map[string]string{
		"java Main -cp x":                              "[] [] [Main -cp x]",
		"java -cp a -classpath b:c -Dx Main":           "[-Dx] [b c] [Main]",
		"java --add-opens m/p=n -Djava.class.path=a M": "[--add-opens m/p=n] [a] [M]",
		"java -p mods -m m/Main -cp x":                 "[-p mods] [] [-m m/Main -cp x]",
		"java --module=m/Main -x":                      "[] [] [--module=m/Main -x]",
		"java @main -cp x":                             "[] [] [@main -cp x]",
		"java @options @pipe -cp x M":                  "[@options @pipe] [x] [M]",
		"java -version -cp":                            "[-version -cp] [] []",
	} {
		jvm := parseJVM(strings.Fields(line), func(string) string { return "" }, readSample)
		if got := fmt.Sprint(jvm.Options, jvm.ClassPath, jvm.Program); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestOnlyOptionsThatChangeObjectsNeedAnotherArchive(t *testing.T) {
	const wide = "[-XX:-UseCompressedOops]"
	for options, want := range map[string]string{
		"-Xmx31g -XX:+UseG1GC -Dx=y": "[]", "-Xmx32G": wide, "-Xmx32737m": wide, "-XX:MaxHeapSize=1t": wide, "-Xmx40g -Xmx1g": "[]",
		"-XX:+UseZGC -Xmx40g": wide, "-Xmx": "[]", "-XX:ObjectAlignmentInBytes=16": "[-XX:ObjectAlignmentInBytes=16]",
	} {
		if got := fmt.Sprint(JVM{Options: strings.Fields(options)}.objectLayout()); got != want {
			t.Errorf("%s: got %s, want %s", options, got, want)
		}
	}
}

func TestAnOlderJavaNeedsAPlainCachePath(t *testing.T) {
	for dir, want := range map[string][2]bool{
		"/home/me@corp/.cache-1_+": {true, true}, "/a b": {false, true}, "/é": {false, true}, `/corp\me`: {false, true}, "/a:b": {}, "": {},
	} {
		if got := [2]bool{jdk{Release: 17}.checkCache(dir) == nil, jdk{Release: 25}.checkCache(dir) == nil}; got != want {
			t.Errorf("%q is fit for Java 17 and 25: got %v, want %v", dir, got, want)
		}
	}
}
