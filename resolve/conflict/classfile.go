package conflict

import (
	"encoding/binary"
	"errors"
	"strings"
)

// A Member is a method or a field, as the JVM links to it.
type Member struct {
	Name       string `json:"name"`
	Descriptor string `json:"descriptor"` // such as (I)V, or I for a field
	Static     bool   `json:"static"`
}

// A class is what other classes can link to in a class file.
type class struct {
	super      string
	interfaces []string
	members    []Member // the public and protected ones first
}

const (
	accPublic    = 0x0001
	accPrivate   = 0x0002
	accProtected = 0x0004
	accStatic    = 0x0008
	accSynthetic = 0x1000
)

var errNotClass = errors.New("it is not a class file")

// constantSizes are those of the fixed-size constants, by tag.
var constantSizes = [...]int{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// A classReader gives zeros once it has failed.
type classReader struct {
	rest      []byte
	constants [][]byte
	failed    bool
}

func (r *classReader) next(n int) (b []byte) {
	if r.failed = r.failed || n < 0 || n > len(r.rest); r.failed {
		return make([]byte, 4)
	}
	b, r.rest = r.rest[:n], r.rest[n:]
	return b
}

func (r *classReader) u2() int { return int(binary.BigEndian.Uint16(r.next(2))) }
func (r *classReader) u4() int { return int(binary.BigEndian.Uint32(r.next(4))) }

func (r *classReader) constant(index int) []byte {
	if r.failed = r.failed || index >= len(r.constants); r.failed {
		return nil
	}
	return r.constants[index]
}

func (r *classReader) className() string {
	if ref := r.constant(r.u2()); len(ref) == 2 {
		return string(r.constant(int(binary.BigEndian.Uint16(ref))))
	}
	return ""
}

func (r *classReader) readConstants() {
	const utf8Tag = 1
	r.constants = make([][]byte, min(r.u2(), len(r.rest)))
	for i := 1; i < len(r.constants) && !r.failed; i++ {
		switch tag := int(r.next(1)[0]); {
		case tag == utf8Tag:
			r.constants[i] = r.next(r.u2())
		case tag < len(constantSizes) && constantSizes[tag] > 0:
			r.constants[i] = r.next(constantSizes[tag])
			i += constantSizes[tag] / 8 // a long or a double takes two places
		default:
			r.failed = true
		}
	}
}

func parseClass(content []byte) (*class, error) {
	r, c := classReader{rest: content}, &class{}
	if string(r.next(4)) != "\xca\xfe\xba\xbe" {
		return nil, errNotClass
	}
	r.next(4) // its version
	r.readConstants()
	r.next(4) // its flags and name
	c.super = r.className()
	for n := r.u2(); n > 0 && !r.failed; n-- {
		c.interfaces = append(c.interfaces, r.className())
	}
	texts := make([]string, len(r.constants)) // many members may share one long text
	text := func(index int) string {
		if b := r.constant(index); r.failed {
			return ""
		} else if texts[index] == "" {
			texts[index] = string(b)
		}
		return texts[index]
	}
	var ofPackage []Member
	for range 2 { // fields, and then methods
		for n := r.u2(); n > 0 && !r.failed; n-- {
			flags, name, descriptor := r.u2(), r.u2(), r.u2()
			for attributes := r.u2(); attributes > 0 && !r.failed; attributes-- {
				r.next(2)
				r.next(r.u4())
			}
			switch m := (Member{text(name), text(descriptor), flags&accStatic != 0}); {
			case isInternal(m, flags):
			case flags&(accPublic|accProtected) != 0:
				c.members = append(c.members, m)
			default:
				ofPackage = append(ofPackage, m)
			}
		}
	}
	if r.failed {
		return nil, errNotClass
	}
	c.members = append(c.members, ofPackage...)
	return c, nil
}

// isInternal reports whether only the class itself and those nested in it can use a member. Compilers
// number accessors and lambdas anew in each build.
func isInternal(m Member, flags int) bool {
	return flags&accPrivate != 0 || flags&(accSynthetic|accPublic|accProtected) == accSynthetic ||
		m.Name == "<clinit>" || strings.HasPrefix(m.Name, "$anonfun$")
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
		return "static " + text
	}
	return text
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
