package merge

import (
	"errors"
	"fmt"
	"strings"

	"jarfs/resolve/jar"
)

// groovyModules makes one extension module of several, since a file describes only one.
type groovyModules struct {
	modules  []table
	versions map[string]string // by name
}

func newGroovyModules() joiner { return &groovyModules{versions: map[string]string{}} }

func (g *groovyModules) add(content []byte, _ *jar.Archive) error {
	t, err := parseTable(content)
	if err != nil {
		return err
	}
	name, named := t.get("moduleName")
	version, versioned := t.get("moduleVersion")
	earlier, repeated := g.versions[name]
	switch _, custom := t.get("moduleFactory"); {
	case custom:
		return errors.New("it has a moduleFactory of its own")
	case !named || !versioned:
		return errors.New("it lacks moduleName or moduleVersion")
	case repeated && version != earlier:
		return fmt.Errorf("an earlier jar has version %.40q of this module", earlier)
	case !repeated:
		g.modules, g.versions[name] = append(g.modules, t), version
	}
	return nil
}

func (g *groovyModules) bytes() ([]byte, error) {
	var joined table
	for _, key := range []string{"moduleName", "moduleVersion", "extensionClasses", "staticExtensionClasses"} {
		var values []string
		for _, module := range g.modules {
			if value, _ := module.get(key); value != "" {
				values = append(values, value)
			}
		}
		joined.set(property{key, key, strings.Join(values, ",")})
	}
	return joined.bytes()
}
