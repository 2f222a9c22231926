package merge

import (
	"errors"
	"fmt"

	"github.com/beevik/etree"
	"golang.org/x/net/html/charset"
)

const maxXMLDepth = 1024

func parseXML(content []byte) (*etree.Element, error) {
	doc := etree.NewDocument()
	doc.ReadSettings = etree.ReadSettings{CharsetReader: charset.NewReaderLabel, MaxDepth: maxXMLDepth}
	if err := doc.ReadFromBytes(content); errors.Is(err, etree.ErrMaxDepth) {
		return nil, fmt.Errorf("it is nested past the limit of %d levels", maxXMLDepth)
	} else if err != nil {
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
	doc.WriteSettings.CanonicalText = true // or &#13; would become a line end
	doc.CreateText("\n")
	return doc.WriteToBytes()
}
