package merge

import (
	"path"
	"slices"
	"strings"

	"jarfs/resolve/jar"
)

// rules are by name, by DIR/*.EXT or by DIR/*, and the most exact one counts.
var rules = map[string]func() joiner{
	"META-INF/services/*": newServices,

	"reference.conf":                newHOCON,
	"application.conf":              newHOCON,
	"play/reference-overrides.conf": newHOCON,

	"META-INF/org/apache/logging/log4j/core/config/plugins/Log4j2Plugins.dat": newLog4jPlugins,

	pluginsName:      newPlugins,
	jar.ManifestName: newManifest,

	"META-INF/groovy/org.codehaus.groovy.runtime.ExtensionModule":   newGroovyModules,
	"META-INF/services/org.codehaus.groovy.runtime.ExtensionModule": newGroovyModules,

	"META-INF/plexus/components.xml": newPlexus,

	"META-INF/microprofile-config.properties": newMicroProfile,

	"META-INF/spring.factories":   newLists,
	"META-INF/spring.components":  newLists,
	"META-INF/spring/*.factories": newLists,

	"META-INF/spring.handlers":                          newProperties,
	"META-INF/spring.schemas":                           newProperties,
	"META-INF/spring.tooling":                           newProperties,
	"META-INF/spring-autoconfigure-metadata.properties": newProperties,
	"META-INF/spring/*.replacements":                    newProperties,
	"META-INF/io.netty.versions.properties":             newProperties,
	"log4j2.component.properties":                       newProperties,

	"META-INF/spring/*.imports":                                     newLines,
	"META-INF/sisu/*":                                               newLines,
	"META-INF/cxf/bus-extensions.txt":                               newLines,
	"META-INF/groovy/org.codehaus.groovy.source.Extensions":         newLines,
	"META-INF/services/org/apache/camel/TypeConverterLoader":        newLines,
	"software/amazon/awssdk/global/handlers/execution.interceptors": newLines,
	"software/amazon/awssdk/services/s3/execution.interceptors":     newLines,
}

// ruleFor takes all the copies of a file.
func ruleFor(copies []jar.Entry) func() joiner {
	name := copies[0].Name()
	dir, _ := path.Split(name)
	for _, key := range []string{name, dir + "*" + path.Ext(name), dir + "*"} {
		if rule := rules[key]; rule != nil {
			return rule
		}
	}
	if path.Ext(name) == ".conf" && slices.ContainsFunc(copies, isIncluded) {
		return newHOCON
	}
	return nil
}

// Impossible reports whether libraries read that file from every jar, and it can't be merged because
// each copy speaks of its own jar.
func Impossible(name string) bool {
	return path.Ext(name) == ".kotlin_module" || slices.Contains([]string{
		"META-INF/aop.xml", "META-INF/beans.xml", "META-INF/faces-config.xml", "META-INF/jandex.idx",
		"META-INF/kmodule.xml", "META-INF/openwebbeans/openwebbeans.properties", "META-INF/persistence.xml",
		"META-INF/web-fragment.xml", "drill-module.conf", pluginsName,
	}, name)
}

// OfItsJar reports whether a file is true only of its own jar, and would spoil any other that it
// were packed into: a signature or an index.
func OfItsJar(dir, base string) bool {
	if !strings.EqualFold(dir, "META-INF") {
		return false
	}
	base = strings.ToUpper(base)
	return base == "INDEX.LIST" || strings.HasPrefix(base, "SIG-") || path.Ext(base) == ".SF" || jar.IsSignatureBlock(base)
}
