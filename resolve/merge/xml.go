package merge

import (
	"errors"

	"github.com/beevik/etree"
	"golang.org/x/net/html/charset"
)

func parseXML(content []byte) (*etree.Element, error) {
	doc := etree.NewDocument()
	doc.ReadSettings = etree.ReadSettings{CharsetReader: charset.NewReaderLabel}
	if err := doc.ReadFromBytes(content); err != nil {
		return nil, err
	}
	if len(doc.ChildElements()) != 1 {
		return nil, errors.New("it is not an XML document")
	}
	return doc.Root(), nil
}

// appendElement copies, because to take an element from its parent moves all that follow it.
func appendElement(parent, child *etree.Element) {
	parent.CreateText("\n")
	parent.AddChild(child.Copy())
}

func writeXML(root *etree.Element) ([]byte, error) {
	doc := etree.NewDocumentWithRoot(root)
	doc.CreateText("\n")
	return doc.WriteToBytes()
}
