package handout

import (
	"encoding/xml"
	"fmt"
	"strings"
)

// URI escapes the comma too, which separates the URIs of a list.
func (r Ref) URI() string { return escapes.Replace(r.URL.String()) }

var escapes = strings.NewReplacer(",", "%2C", ";", "%3B", "$", "%24", "&", "%26")

// A Format is a way to tell a job of its jars.
type Format func(refs []Ref) string

// Formats are the values of --format.
var Formats = map[string]Format{
	"lines": func(refs []Ref) string { return join(refs, Ref.URI, "\n") + "\n" },
	"list":  func(refs []Ref) string { return List(refs) + "\n" },
	"xml":   hadoopXML,
}

// List is for Spark's --jars and spark.yarn.jars.
func List(refs []Ref) string { return join(refs, Ref.URI, ",") }

func join(refs []Ref, text func(Ref) string, separator string) string {
	texts := make([]string, len(refs))
	for i, r := range refs {
		texts[i] = text(r)
	}
	return strings.Join(texts, separator)
}

// hadoopXML has the two keys that DistributedCache.addFileToClassPath sets.
func hadoopXML(refs []Ref) string {
	// A task takes the links that end in .jar through a wildcard, in no order, and then the others
	// as they are listed. So a jar that must come after another is linked under another ending.
	cached := func(r Ref) string {
		if r.Hidden {
			return r.URI() + "#" + r.Link + ".ordered"
		}
		return r.URI()
	}
	// Hadoop reads this key as paths, which have no escapes.
	onClassPath := func(r Ref) string {
		if strings.ContainsAny(r.URL.Path, ",$") {
			return r.URI()
		}
		return r.URL.Scheme + "://" + r.URL.Host + r.URL.Path
	}
	return xml.Header + "<configuration>\n" +
		property("mapreduce.job.cache.files", join(refs, cached, ",")) +
		property("mapreduce.job.classpath.files", join(refs, onClassPath, ",")) +
		"</configuration>\n"
}

func property(name, value string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(value)) // a Builder never fails
	return fmt.Sprintf("  <property>\n    <name>%s</name>\n    <value>%s</value>\n  </property>\n", name, &escaped)
}
