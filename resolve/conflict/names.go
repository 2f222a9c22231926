package conflict

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// jdkClass matches the classes in the JDK's packages of which old jars, such as xml-apis, have copies.
var jdkClass = regexp.MustCompile(`^(?:java/.*|javax/(?:annotation/processing|management|naming|script|sql|transaction/xa)|` +
	`javax/xml(?:/(?:datatype|namespace|parsers|stream|transform|validation|xpath)(?:/.*)?)?|` +
	`org/w3c/dom(?:/(?:bootstrap|css|events|html|ls|ranges|stylesheets|traversal|views|xpath))?|org/xml/sax(?:/.*)?)/[A-Z][^/]*\.class$`)

func isOfJDK(name string) bool { return jdkClass.MatchString(name) }

// pasted finds the name in a URL, a stack frame, a NoSuchMethodError or a Javadoc link.
var pasted = regexp.MustCompile(`^classpath\*?:(.*)|^jar:.*!/(.*)|([\pL\pN_$.]+)(?:\.[^.\s(/]+\(|#)`)

// unwrap returns the class or resource that such a text speaks of, or "".
func unwrap(text string) string {
	if match := pasted.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

// meanings returns the paths that a name can stand for: a resource, or a class as source code, a
// stack trace, a NoClassDefFoundError or a descriptor has it.
func meanings(name string) []string {
	name = strings.TrimSpace(name)
	literal := strings.TrimPrefix(strings.TrimPrefix(name, "./"), "/")
	paths := []string{literal}

	class := strings.TrimSuffix(literal, ".class")
	if descriptor := strings.TrimLeft(class, "["); strings.HasPrefix(descriptor, "L") && strings.HasSuffix(descriptor, ";") {
		class = descriptor[1 : len(descriptor)-1]
	}
	paths = append(paths, class+".class")
	// Source code has a.b.C.D for a.b.C$D.
	const deepestNesting = 8
	elements := strings.Split(class, ".")
	for outer := len(elements); outer > max(0, len(elements)-deepestNesting); outer-- {
		paths = append(paths, strings.Join(append([]string{strings.Join(elements[:outer], "/")}, elements[outer:]...), "$")+".class")
	}
	var distinct []string
	for _, p := range paths {
		if fs.ValidPath(p) && !slices.Contains(distinct, p) {
			distinct = append(distinct, p)
		}
	}
	return distinct
}

func notFound(view *resolve.View, name string) error {
	asPath := strings.Trim(strings.TrimSuffix(strings.TrimSpace(name), ".class"), "/")
	for _, dir := range []string{asPath, strings.ReplaceAll(asPath, ".", "/")} {
		if n, ok := view.Lookup(dir); ok && n.IsDir() {
			return fmt.Errorf("%q is a package or a directory; name a class or a file in it", name)
		}
	}
	if slices.ContainsFunc(meanings(name), isOfJDK) {
		return fmt.Errorf("no jar has %q; its package is the JDK's", name)
	}
	near := nearby(view, name)
	if near == nil && !slices.Contains(forPrograms, path.Ext(name)) {
		near = misspelt(view, name)
	}
	if near != nil {
		return fmt.Errorf("no jar has %q; there is %s", name, abridge(near, false))
	}
	return fmt.Errorf("no jar has %q", name)
}

// nearby returns the files with the same last name in any letter case: a class that was relocated,
// or one that was typed without its package. For a.b.C.method it returns a.b.C.
func nearby(view *resolve.View, name string) (near []string) {
	name = strings.TrimSpace(name)
	base := path.Base(name)
	if !resolve.IsClass(base) && !slices.Contains(forPrograms, path.Ext(base)) {
		if owner := strings.ReplaceAll(strings.TrimSuffix(name, path.Ext(name)), ".", "/") + ".class"; view.Copies(owner) != nil {
			return []string{jar.Quote(owner)}
		}
		if near = named(view, base); near != nil {
			return near
		}
		base += ".class"
	}
	if class, ok := strings.CutSuffix(base, ".class"); ok {
		base = class[strings.LastIndexByte(class, '.')+1:] + ".class"
	}
	return named(view, base)
}

func named(view *resolve.View, base string) (names []string) {
	for _, p := range view.Order() {
		for e := range p.Archive.Entries() {
			if strings.EqualFold(e.Base(), base) && !strings.HasPrefix(e.Name(), "META-INF/versions/") {
				names = append(names, jar.Quote(e.Name()))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// misspelt returns the class whose name is closest, if its last element is a slip or two away.
func misspelt(view *resolve.View, name string) []string {
	want := strings.ToLower(dotted(strings.TrimSuffix(strings.TrimSpace(name), ".class")))
	base := want[strings.LastIndexByte(want, '.')+1:]
	slips, best, least := 2+len(base)/8, "", math.MaxInt
	for _, p := range view.Order() {
		for e := range p.Archive.Entries() {
			other, ok := strings.CutSuffix(e.Base(), ".class")
			if !ok || max(len(other)-len(base), len(base)-len(other)) > slips {
				continue
			}
			inBase := levenshtein.ComputeDistance(base, strings.ToLower(other))
			if inBase > slips {
				continue
			}
			// A short name is close to anything, unless the package is the same too.
			inWhole := levenshtein.ComputeDistance(want, strings.ToLower(dotted(strings.TrimSuffix(e.Name(), ".class"))))
			if inWhole < least && (2*inBase < len(base) || inWhole == inBase) {
				best, least = e.Name(), inWhole
			}
		}
	}
	if best == "" {
		return nil
	}
	return []string{jar.Quote(best)}
}
