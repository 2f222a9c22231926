package merge

import (
	"regexp"
	"strings"

	"jarfs/resolve/jar"
)

var include = regexp.MustCompile(`\binclude\s+(?:required\(\s*)?(?:classpath\(\s*)?"/?([^"]+)"`)

// isIncluded reports whether the settings of e's own jar include it, as Akka's do version.conf.
// Config then reads that name from every jar. Other files that end in .conf need not be HOCON at all.
func isIncluded(e jar.Entry) bool {
	for _, name := range []string{"reference.conf", "application.conf"} {
		settings, ok := e.Archive().Find(name)
		if !ok || settings.Size() > maxSize {
			continue
		}
		text, _ := settings.ReadAll() // one that can't be read includes nothing
		for line := range strings.Lines(string(text)) {
			code, _, _ := strings.Cut(line, "#")
			if code, _, _ = strings.Cut(code, "//"); !strings.Contains(code, "include") {
				continue
			}
			for _, match := range include.FindAllStringSubmatch(code, -1) {
				if strings.TrimSuffix(match[1], ".conf")+".conf" == e.Name() {
					return true
				}
			}
		}
	}
	return false
}
