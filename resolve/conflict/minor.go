package conflict

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"jarfs/resolve"
	"jarfs/resolve/merge"
)

var (
	paperwork = regexp.MustCompile(`(?i)^(?:.*[-_.])?(?:licen[cs]es?|notices?|readme|copying|copyright|changes|changelog|authors|dependencies|disclaimer|third-?party|asl2|al2|l?gpl[\d.]*)(?:[-_.].*)?$`)
	// A file with such an extension may be called anything, and still be read by a program.
	forPrograms = []string{".conf", ".json", ".properties", ".xml", ".yaml", ".yml", ".so", ".xsd", ".sql"}

	minorNames = []string{
		"MANIFEST.MF", "about.html", "overview.html", "package.html", "pom.xml", "git.properties", ".DS_Store",
		"spring-configuration-metadata.json", "additional-spring-configuration-metadata.json",
	}
	// What is under versions/ counts by its plain name.
	minorDirs = []string{
		"META-INF/versions/", "META-INF/maven/", "META-INF/license/", "META-INF/licenses/", "META-INF/licenses-binary/",
		"META-INF/native-image/", "META-INF/proguard/", "OSGI-INF/", "license/", "licenses/",
	}
)

// isMinor reports whether a clash is expected and harmless: the file describes its jar, or the JDK has its own.
func isMinor(name string) bool {
	dir, base := path.Split(name)
	switch {
	case slices.ContainsFunc(minorDirs, func(prefix string) bool { return strings.HasPrefix(dir, prefix) }) && (!resolve.IsClass(base) || strings.HasPrefix(dir, "META-INF/")):
		return true
	case resolve.IsClass(base):
		return base == "module-info.class" || base == "package-info.class" || isOfJDK(name)
	case slices.Contains(minorNames, base) || merge.OfItsJar(path.Clean(dir), base):
		return true
	}
	return (dir == "" || dir == "META-INF/") && paperwork.MatchString(base) && !slices.Contains(forPrograms, path.Ext(base))
}
