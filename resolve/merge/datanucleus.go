package merge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"jarfs/resolve/jar"
)

// DataNucleus, which runs Hive's metastore, reads each plugin.xml together with the manifest beside
// it. So in the tree all plugins become one, and the tree's manifest names that one.
const (
	pluginsName = "plugin.xml"
	hostBundle  = "org.datanucleus"
)

// findHost returns the index of the copy that is in DataNucleus's core, or -1.
func findHost(copies []jar.Entry) int {
	return slices.IndexFunc(copies, func(e jar.Entry) bool {
		if e.Archive().Bundle() != hostBundle {
			return false
		}
		_, ok := e.Archive().Find(pluginsName)
		return ok
	})
}

type plugin struct {
	bundle   string
	elements []*etree.Element
}

type plugins []plugin

func newPlugins() joiner { return &plugins{} }

func (p *plugins) add(content []byte, from *jar.Archive) error {
	root, err := parseXML(content)
	if err != nil {
		return err
	}
	bundle := from.Bundle()
	points := root.SelectElements("extension-point")
	extensions := slices.DeleteFunc(root.SelectElements("extension"), func(e *etree.Element) bool {
		return !strings.HasPrefix(e.SelectAttrValue("point", ""), hostBundle+".")
	})
	// A point's whole name is its bundle's and its own id.
	prefix, ours := strings.CutPrefix(bundle+".", hostBundle+".")
	switch {
	case bundle == "" || !ours && len(extensions) == 0:
		return errors.New("it is not a DataNucleus plugin")
	case !ours && len(points) > 0:
		return fmt.Errorf("its extension points would need a bundle name under %s", hostBundle)
	}
	for _, point := range points {
		point.CreateAttr("id", prefix+javaTrim(point.SelectAttrValue("id", "")))
	}
	*p = append(*p, plugin{bundle, append(points, extensions...)})
	return nil
}

// bytes puts the plugins in the order into which DataNucleus sorts them: its own first, then by name.
func (p *plugins) bytes() ([]byte, error) {
	key := func(p plugin) string {
		if strings.HasPrefix(p.bundle, hostBundle) {
			return " " + p.bundle
		}
		return p.bundle
	}
	slices.SortStableFunc(*p, func(a, b plugin) int { return strings.Compare(key(a), key(b)) })
	root := etree.NewElement("plugin")
	root.CreateAttr("id", hostBundle)
	for _, plugin := range *p {
		for _, element := range plugin.elements {
			appendElement(root, element)
		}
	}
	return writeXML(root)
}

func manifestSources(copies []jar.Entry) []jar.Entry {
	if host := findHost(copies); host > 0 {
		return []jar.Entry{copies[0], copies[host]}
	}
	return copies[:1:1]
}

// manifest is the first one, with the bundle headers of DataNucleus's.
type manifest struct{ main jar.Section }

func newManifest() joiner { return &manifest{} }

func (m *manifest) add(content []byte, _ *jar.Archive) error {
	parsed, err := jar.ParseManifest(content)
	if err != nil {
		return err
	}
	if m.main == nil {
		m.main = parsed.Main
	}
	for _, name := range []string{"Bundle-SymbolicName", "Bundle-Version", "Require-Bundle"} {
		m.main = m.main.With(name, parsed.Main.Get(name))
	}
	return nil
}

func (m *manifest) bytes() ([]byte, error) { return jar.Manifest{Main: m.main}.Bytes(), nil }
