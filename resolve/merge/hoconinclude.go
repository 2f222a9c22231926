package merge

import (
	"errors"
	"regexp"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"jarfs/resolve/jar"
)

var include = regexp.MustCompile(`\binclude\s+(?:required\(\s*)?(?:classpath\(\s*)?"/?([^"]+)"`)

// includesByID keeps a jar's settings from being read again for each of its other .conf files.
var includesByID, _ = lru.New[uint64, map[string]bool](256) // the only error is for a size below one

// isIncluded reports whether the settings of e's own jar include it, as Akka's do version.conf.
// Config then reads that name from every jar. Other files that end in .conf need not be HOCON at all.
func isIncluded(e jar.Entry) bool {
	for _, name := range []string{"reference.conf", "application.conf"} {
		if settings, ok := e.Archive().Find(name); ok && includesOf(settings)[e.Name()] {
			return true
		}
	}
	return false
}

func includesOf(settings jar.Entry) map[string]bool {
	names, known := includesByID.Get(settings.ID())
	if known {
		return names
	}
	text, err := settings.ReadAll()
	if err != nil && !errors.Is(err, jar.ErrCorrupt) {
		return nil // for now
	}
	names = map[string]bool{}
	for line := range strings.Lines(string(text)) {
		code, _, _ := strings.Cut(line, "#")
		if code, _, _ = strings.Cut(code, "//"); !strings.Contains(code, "include") {
			continue
		}
		for _, match := range include.FindAllStringSubmatch(code, -1) {
			names[strings.TrimSuffix(match[1], ".conf")+".conf"] = true
		}
	}
	includesByID.Add(settings.ID(), names)
	return names
}
