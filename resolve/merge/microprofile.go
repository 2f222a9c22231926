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
	ordinal int
	content []byte
}

func newMicroProfile() joiner { return &microProfile{} }

func (m *microProfile) add(content []byte, _ *jar.Archive) error {
	t, err := parseTable(content)
	if err != nil {
		return err
	}
	ordinal, err := strconv.Atoi(cmp.Or(t.values["config_ordinal"], "100"))
	if err != nil {
		return errors.New("its config_ordinal is not a number")
	}
	*m = append(*m, configSource{ordinal, content})
	return nil
}

func (m *microProfile) bytes() (joined []byte, err error) {
	slices.SortStableFunc(*m, func(a, b configSource) int { return cmp.Compare(b.ordinal, a.ordinal) })
	for _, source := range slices.Backward(*m) {
		joined = append(append(joined, source.content...), endOfProperties...)
	}
	if highest := (*m)[0].ordinal; highest != (*m)[len(*m)-1].ordinal {
		joined = append(joined, "config_ordinal="+strconv.Itoa(highest)+"\n"...)
	}
	return joined, nil
}
