package handout

import (
	"encoding/xml"
	"fmt"
	"net/url"
	"strings"
)

// URI escapes the comma too, which separates the URIs of a list.
func (r Ref) URI() string { return escapes.Replace(r.URL.String()) }

var escapes = strings.NewReplacer(",", "%2C", ";", "%3B", "$", "%24", "&", "%26")

// A Format is a way to tell a job of its jars.
type Format string

// The values of --format.
const (
	Lines Format = "lines"
	List  Format = "list" // for Spark's --jars and spark.yarn.jars
	XML   Format = "xml"  // for Hadoop's -conf
)

// Text returns refs in that format, with no line end after the last.
func (f Format) Text(refs []Ref) string {
	switch f {
	case XML:
		return hadoopXML(refs)
	case List:
		return join(refs, Ref.URI, ",")
	}
	return join(refs, Ref.URI, "\n")
}

// check takes the library's URL. A job does not decode all that a URI can encode.
func (o Options) check(library *url.URL) (warning string, err error) {
	switch {
	case o.Format == XML && (strings.Contains(library.Path, ",") || strings.Contains(library.Path, "${")):
		return "", fmt.Errorf("a Hadoop configuration can't name %q, because of the comma or ${ in it; use a library with a plain path", library.Path)
	case (o.Format == List || o.Format == Lines && o.Lend) && strings.ContainsAny(Ref{URL: library}.URI(), "%*[]"):
		return fmt.Sprintf("Spark and -libjars can't find jars under %q; use a library whose path has only letters, digits and ._+-", library.Path), nil
	}
	return "", nil
}

func join(refs []Ref, text func(Ref) string, separator string) string {
	texts := make([]string, len(refs))
	for i, r := range refs {
		texts[i] = text(r)
	}
	return strings.Join(texts, separator)
}

// hadoopXML has the two keys that DistributedCache.addFileToClassPath sets.
func hadoopXML(refs []Ref) string {
	asPath := func(r Ref) string { return r.URL.Scheme + "://" + r.URL.Host + r.URL.Path } // which has no escapes
	return xml.Header + "<configuration>\n" +
		property("mapreduce.job.cache.files", join(refs, Ref.URI, ",")) +
		property("mapreduce.job.classpath.files", join(refs, asPath, ",")) +
		"</configuration>"
}

func property(name, value string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(value)) // a Builder never fails
	return fmt.Sprintf("  <property>\n    <name>%s</name>\n    <value>%s</value>\n  </property>\n", name, &escaped)
}
