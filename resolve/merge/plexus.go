package merge

import (
	"github.com/beevik/etree"

	"jarfs/resolve/jar"
)

// plexus is for the component lists of Plexus and Sisu.
type plexus struct{ root, components *etree.Element }

func newPlexus() joiner {
	root := etree.NewElement("component-set")
	return &plexus{root, root.CreateElement("components")}
}

func (p *plexus) add(content []byte, _ *jar.Archive) error {
	root, err := parseXML(content)
	if err != nil {
		return err
	}
	for _, component := range root.FindElements("components/component") {
		appendElement(p.components, component)
	}
	return nil
}

func (p *plexus) bytes() ([]byte, error) { return writeXML(p.root) }
