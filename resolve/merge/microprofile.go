package merge

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"jarfs/resolve/jar"
)

// microProfile is for MicroProfile Config: the copy with the highest ordinal wins, and of equals the first.
type microProfile []configSource

type configSource struct {
	table
	ordinal int
}

const ordinalKey = "config_ordinal"

func newMicroProfile() joiner { return &microProfile{} }

func (m *microProfile) add(content []byte, _ *jar.Archive) error {
	t, err := parseTable(content)
	if err != nil {
		return err
	}
	ordinal := 100
	if text, ok := t.get(ordinalKey); ok {
		if ordinal, err = strconv.Atoi(text); err != nil {
			return errors.New("its " + ordinalKey + " is not a number")
		}
	}
	*m = append(*m, configSource{t, ordinal})
	if standing(ordinal) != standing((*m)[0].ordinal) {
		return caveat{errors.New("its " + ordinalKey + " and the first copy's rank differently against the environment or " +
			"system properties, and the merged file has the higher one")}
	}
	return nil
}

// standing counts the built-in sources that an ordinal beats.
func standing(ordinal int) int {
	const environment, systemProperties = 300, 400
	switch {
	case ordinal > systemProperties:
		return 2
	case ordinal > environment:
		return 1
	}
	return 0
}

// bytes gives the file the highest ordinal, since it can have only one.
func (m *microProfile) bytes() ([]byte, error) {
	slices.SortStableFunc(*m, func(a, b configSource) int { return cmp.Compare(b.ordinal, a.ordinal) })
	var joined table
	for _, source := range slices.Backward(*m) {
		for _, p := range source.properties {
			joined.set(p)
		}
		if _, ok := joined.get(ordinalKey); ok {
			joined.set(property{ordinalKey, ordinalKey, strconv.Itoa(source.ordinal)})
		}
	}
	return joined.bytes()
}
