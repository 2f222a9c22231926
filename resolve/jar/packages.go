package jar

import "strings"

// Describe returns the titles, versions and vendors that the JVM gives the package in dir.
func (m Manifest) Describe(dir string) (section Section) {
	for _, kind := range []string{"Specification-", "Implementation-"} {
		for _, field := range []string{"Title", "Version", "Vendor"} {
			section = section.With(kind+field, m.Of(dir, kind+field))
		}
	}
	return section
}

// Seals reports whether all classes of the package in dir must come from the manifest's jar.
func (m Manifest) Seals(dir string) bool { return strings.EqualFold(m.Of(dir, "Sealed"), "true") }
