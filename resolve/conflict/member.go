package conflict

import "strings"

// A Member is a method or a field, as the JVM links to it.
type Member struct {
	Name       string `json:"name"`
	Descriptor string `json:"descriptor"` // such as (I)V, or I for a field
	Static     bool   `json:"static"`
	Access     string `json:"access,omitempty"` // "public" or "protected", if the winner has the member with less
}

func (m Member) isMethod() bool { return strings.HasPrefix(m.Descriptor, "(") }

// String spells m as a NoSuchMethodError does, without its class.
func (m Member) String() string {
	text := m.Name
	result := m.Descriptor
	if m.isMethod() {
		var parameters string
		parameters, result, _ = strings.Cut(m.Descriptor[1:], ")")
		text += "(" + typeNames(parameters) + ")"
	}
	if text = typeNames(result) + " " + text; m.Static {
		text = "static " + text
	}
	return strings.TrimPrefix(m.Access+" "+text, " ")
}

var primitives = map[byte]string{
	'B': "byte", 'C': "char", 'D': "double", 'F': "float", 'I': "int", 'J': "long", 'S': "short", 'V': "void", 'Z': "boolean",
}

func typeNames(descriptors string) string {
	var names []string
	for descriptors != "" {
		element := strings.TrimLeft(descriptors, "[")
		brackets := strings.Repeat("[]", len(descriptors)-len(element))
		if element == "" {
			break
		}
		name := primitives[element[0]]
		if descriptors = element[1:]; name == "" {
			name, descriptors, _ = strings.Cut(descriptors, ";")
		}
		names = append(names, dotted(name)+brackets)
	}
	return strings.Join(names, ", ")
}
