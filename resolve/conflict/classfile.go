package conflict

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"jarfs/resolve/jar"
)

// access is how far a class or a member can be seen.
type access int

const (
	inPackage access = iota
	protected
	public
)

func accessOf(flags int) access {
	if flags&accPublic != 0 {
		return public
	} else if flags&accProtected != 0 {
		return protected
	}
	return inPackage
}

type declared struct {
	Member
	access
}

// A class is what other classes can link to in a class file.
type class struct {
	access      access
	isInterface bool
	supertypes  []string   // its superclass, and then its interfaces
	members     []declared // the public and protected ones first
}

const (
	accPublic    = 0x0001
	accPrivate   = 0x0002
	accProtected = 0x0004
	accStatic    = 0x0008
	accInterface = 0x0200
	accSynthetic = 0x1000
)

var (
	errNotClass = errors.New("it is not a class file")
	errWordy    = fmt.Errorf("it is %w: the names in a class may have %d MiB", jar.ErrTooLarge, jar.MaxInMemory>>20)
)

// constantSizes are those of the fixed-size constants, by tag.
var constantSizes = [...]int{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// A classReader gives zeros once it has failed. Its texts are parts of the file, since many members
// may share one long text.
type classReader struct {
	file      string
	at        int
	constants []int32 // where the tag of each is
	failed    bool
	spelled   int // the length of all the texts so far
}

func (r *classReader) next(n int) string {
	if r.failed = r.failed || n < 0 || n > len(r.file)-r.at; r.failed {
		return "\x00\x00\x00\x00"
	}
	r.at += n
	return r.file[r.at-n : r.at]
}

func (r *classReader) u2() int { return int(binary.BigEndian.Uint16([]byte(r.next(2)))) }
func (r *classReader) u4() int { return int(binary.BigEndian.Uint32([]byte(r.next(4)))) }

// constant returns a reader of the constant at index, past its tag.
func (r *classReader) constant(index int) classReader {
	if r.failed = r.failed || index >= len(r.constants); r.failed || index == 0 {
		return classReader{failed: true}
	}
	return classReader{file: r.file, at: int(r.constants[index]) + 1}
}

func (r *classReader) text(index int) string {
	c := r.constant(index)
	if text := c.next(c.u2()); !c.failed {
		r.spelled += len(text)
		return text
	}
	return ""
}

func (r *classReader) className() string {
	c := r.constant(r.u2())
	return r.text(c.u2())
}

func (r *classReader) readConstants() {
	const utf8Tag = 1
	r.constants = make([]int32, min(r.u2(), len(r.file)))
	for i := 1; i < len(r.constants) && !r.failed; i++ {
		r.constants[i] = int32(r.at)
		switch tag := int(r.next(1)[0]); {
		case tag == utf8Tag:
			r.next(r.u2())
		case tag < len(constantSizes) && constantSizes[tag] > 0:
			r.next(constantSizes[tag])
			i += constantSizes[tag] / 8 // a long or a double takes two places
		default:
			r.failed = true
		}
	}
}

func parseClass(content []byte) (*class, error) {
	r, c := classReader{file: string(content)}, &class{}
	if r.next(4) != "\xca\xfe\xba\xbe" {
		return nil, errNotClass
	}
	r.next(4) // its version
	r.readConstants()
	flags := r.u2()
	c.access, c.isInterface = accessOf(flags), flags&accInterface != 0
	r.next(2) // its name
	c.supertypes = []string{r.className()}
	for n := r.u2(); n > 0 && !r.failed; n-- {
		c.supertypes = append(c.supertypes, r.className())
	}
	var ofPackage []declared
	for range 2 { // fields, and then methods
		for n := r.u2(); n > 0 && !r.failed; n-- {
			flags, name, descriptor := r.u2(), r.u2(), r.u2()
			for attributes := r.u2(); attributes > 0 && !r.failed; attributes-- {
				r.next(2)
				r.next(r.u4())
			}
			m := declared{Member{Name: r.text(name), Descriptor: r.text(descriptor), Static: flags&accStatic != 0}, accessOf(flags)}
			switch {
			case isInternal(m.Member, flags):
			case m.access > inPackage:
				c.members = append(c.members, m)
			default:
				ofPackage = append(ofPackage, m)
			}
		}
	}
	if r.failed {
		return nil, errNotClass
	} else if r.spelled > jar.MaxInMemory {
		return nil, errWordy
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
