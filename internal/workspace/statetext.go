package workspace

import (
	"bytes"
	"encoding/json"
	"slices"
)

// A stateText writes state.json. It encodes only the staged jars that differ from the last time, since
// a copy would otherwise take longer with each jar before it.
type stateText struct {
	staged []Staged
	lines  [][]byte
	buffer bytes.Buffer
}

// encode returns text that is valid until the next call. s must not change afterwards.
func (t *stateText) encode(s state) ([]byte, error) {
	start, end := alike(t.staged, s.Staged)
	var changed [][]byte
	for _, j := range s.Staged[start : len(s.Staged)-end] {
		line, err := json.Marshal(j)
		if err != nil {
			return nil, err
		}
		changed = append(changed, line)
	}
	t.staged, t.lines = s.Staged, slices.Replace(t.lines, start, len(t.lines)-end, changed...)

	s.Staged = nil
	t.buffer.Reset()
	if err := json.NewEncoder(&t.buffer).Encode(s); err != nil {
		return nil, err
	}
	t.buffer.Truncate(t.buffer.Len() - len("}\n"))
	t.buffer.WriteString(`,"staged":[`)
	for i, line := range t.lines {
		if i > 0 {
			t.buffer.WriteByte(',')
		}
		t.buffer.WriteByte('\n')
		t.buffer.Write(line)
	}
	t.buffer.WriteString("]}\n")
	return t.buffer.Bytes(), nil
}

// alike returns how many jars two lists share at their start, and how many more at their end.
func alike(a, b []Staged) (start, end int) {
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}
