package hdfs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A site is what core-site.xml and hdfs-site.xml say, read as Hadoop's Configuration reads it.
// The client's own reader knows no includes, variables or final properties.
type site struct {
	dir    string
	values map[string]string
	final  map[string]bool
	files  configFiles
}

// findSite looks where Hadoop's scripts do. The site is empty if this machine has none.
func findSite() (*site, error) {
	if dir := os.Getenv("HADOOP_CONF_DIR"); dir != "" {
		s, err := loadSite(dir)
		if s == nil && err == nil { // a URL with a host needs none
			s = &site{dir: dir}
		}
		return s, err
	}
	dirs := []string{"/etc/hadoop/conf"}
	if home := os.Getenv("HADOOP_HOME"); home != "" {
		dirs = slices.Insert(dirs, 0, filepath.Join(home, "etc/hadoop"), filepath.Join(home, "conf"))
	}
	for _, dir := range dirs {
		if s, err := loadSite(dir); s != nil || err != nil {
			return s, err
		}
	}
	return &site{}, nil
}

// loadSite returns nil if dir has neither file.
func loadSite(dir string) (found *site, err error) {
	s := &site{dir: dir, values: map[string]string{}, final: map[string]bool{}}
	for _, name := range []string{"core-site.xml", "hdfs-site.xml"} {
		file := filepath.Join(dir, name)
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := s.load(file, nil); err != nil {
			return nil, fmt.Errorf("reading the Hadoop configuration (HADOOP_CONF_DIR chooses it): %w", err)
		}
		found = s
	}
	return found, nil
}

// load reads a file that the files in via have included.
func (s *site) load(file string, via []string) error {
	text, err := s.files.read(file, via)
	if err != nil {
		return err
	}
	root, err := parseXML(text)
	if err != nil {
		return fmt.Errorf("%s is not well-formed XML: %w", file, err)
	}
	return s.visit(root, append(via, file))
}

func parseXML(text []byte) (*etree.Element, error) {
	doc := etree.NewDocument()
	doc.ReadSettings.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToUpper(label), "UTF-16") {
			return r, nil // BOMOverride has decoded it
		}
		return charset.NewReaderLabel(label, r)
	}
	if _, err := doc.ReadFrom(transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(transform.Nop))); err != nil || doc.Root() == nil {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	return doc.Root(), nil
}

func (s *site) visit(e *etree.Element, via []string) error {
	switch e.Tag {
	case "property":
		s.set(e)
	case "include":
		return s.include(e, via)
	}
	for _, child := range e.ChildElements() {
		if err := s.visit(child, via); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) set(property *etree.Element) {
	field := func(name string) string {
		if e := property.SelectElement(name); e != nil {
			return e.Text()
		}
		return property.SelectAttrValue(name, "")
	}
	key := strings.TrimSpace(field("name"))
	if key == "fs.default.name" {
		key = "fs.defaultFS"
	}
	if value := field("value"); value != "" && !s.final[key] {
		s.values[key] = value
	}
	s.final[key] = s.final[key] || field("final") == "true"
}

// include takes a relative name from the configuration's directory, which is on Hadoop's class path.
func (s *site) include(e *etree.Element, via []string) error {
	href := e.SelectAttrValue("href", "")
	file := filepath.Clean(strings.TrimPrefix(href, "file:"))
	if !filepath.IsAbs(file) {
		file = filepath.Join(s.dir, file)
	}
	if _, err := os.Stat(file); err == nil {
		return s.load(file, via)
	}
	if fallback := e.SelectElement("fallback"); fallback != nil {
		return s.visit(fallback, via)
	}
	return fmt.Errorf("%s includes %q, which is no file on this machine", via[len(via)-1], href)
}

var (
	variable    = regexp.MustCompile(`\$\{([^{}$ ]+)\}`)
	envVariable = regexp.MustCompile(`^env\.(.*?)(?:(:?-)(.*))?$`)
)

// get returns a value without its padding. It is expanded as far as the first variable that is unset.
func (s *site) get(key string) string {
	const maxExpansions = 20 // Hadoop's limit, which ends a cycle
	value := s.values[key]
	for range maxExpansions {
		at := variable.FindStringSubmatchIndex(value)
		if at == nil {
			break
		}
		text, ok := s.lookUp(value[at[2]:at[3]])
		if !ok {
			break
		}
		value = value[:at[0]] + text + value[at[1]:]
	}
	return strings.TrimSpace(value)
}

// list returns the parts of a value that has commas.
func (s *site) list(key string) []string {
	return strings.Fields(strings.ReplaceAll(s.get(key), ",", " "))
}

func (s *site) lookUp(name string) (string, bool) {
	if m := envVariable.FindStringSubmatch(name); m != nil {
		value, ok := os.LookupEnv(m[1])
		if m[2] == "-" && !ok || m[2] == ":-" && value == "" {
			return m[3], true
		}
		return value, ok
	}
	if name == "user.name" { // a property of the JVM, which HADOOP_USER_NAME does not change
		if me, err := user.Current(); err == nil {
			return me.Username, true
		}
	}
	value, ok := s.values[name]
	return value, ok
}
