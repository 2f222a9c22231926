package merge

import (
	"encoding/binary"
	"errors"

	"jarfs/resolve/jar"
)

// log4jPlugins is for Log4j's PluginCache. A file is a count of categories, and the categories. Log4j
// takes a category that comes again as more of the same, and keeps the first plugin of each key.
type log4jPlugins struct {
	count      uint32
	categories []byte
}

func newLog4jPlugins() joiner { return &log4jPlugins{} }

func (l *log4jPlugins) add(content []byte, _ *jar.Archive) error {
	r := dataInput{rest: content}
	count := r.count()
	body := r.rest
	for i := count; i > 0 && !r.short; i-- {
		r.skipUTF()
		for plugins := r.count(); plugins > 0 && !r.short; plugins-- {
			r.skipUTF() // key
			r.skipUTF() // class
			r.skipUTF() // name
			r.next(2)   // flags
		}
	}
	if r.short {
		return errors.New("it is cut short, or is not a plugin cache")
	}
	l.count += count
	l.categories = append(l.categories, body[:len(body)-len(r.rest)]...)
	return nil
}

func (l *log4jPlugins) bytes() ([]byte, error) {
	return append(binary.BigEndian.AppendUint32(nil, l.count), l.categories...), nil
}

// dataInput reads what java.io.DataOutput wrote. Past the end it gives zeros.
type dataInput struct {
	rest  []byte
	short bool
}

func (r *dataInput) next(n int) (b []byte) {
	if r.short = r.short || n > len(r.rest); r.short {
		return make([]byte, n)
	}
	b, r.rest = r.rest[:n], r.rest[n:]
	return b
}

func (r *dataInput) count() uint32 { return uint32(max(0, int32(binary.BigEndian.Uint32(r.next(4))))) }
func (r *dataInput) skipUTF()      { r.next(int(binary.BigEndian.Uint16(r.next(2)))) }
