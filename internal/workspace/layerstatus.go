package workspace

import (
	"fmt"
	"strings"

	"jarfs/internal/source"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

// The values of --order.
const (
	ParentFirst = "parent-first"
	ChildFirst  = "child-first"
)

// LayerStatus is one loader.
type LayerStatus struct {
	Role    string            `json:"role"` // "parent" or "child"
	Given   []string          `json:"given"`
	Entries []string          `json:"entries"`       // real paths in order, staged jars included
	Via     map[string]string `json:"via,omitempty"` // for an entry that a manifest names, that jar
}

func describeLayer(role string, given []string, layer resolve.Layer) LayerStatus {
	status := LayerStatus{role, append([]string{}, given...), []string{}, map[string]string{}}
	for _, p := range (resolve.Chain{Child: layer}).Order() {
		status.Entries = append(status.Entries, p.Archive.Path())
		if p.Via != nil {
			status.Via[p.Archive.Path()] = p.Via.Path()
		}
	}
	return status
}

// Chain opens the mount's jars again, in another process.
func (s *Status) Chain() (chain resolve.Chain, err error) {
	var paths []string
	for _, layer := range s.Layers {
		paths = append(paths, layer.Entries...)
	}
	archives, err := s.reopen(paths)
	if err != nil {
		return chain, err
	}
	byPath, staged := map[string]*jar.Archive{}, map[string]bool{}
	for i, path := range paths {
		byPath[path] = archives[i]
	}
	for _, j := range s.Staged {
		staged[j.Path] = true
	}

	chain = resolve.Chain{ChildFirst: s.Order == ChildFirst, Protect: s.Protect}
	for _, status := range s.Layers {
		var layer resolve.Layer
		for _, path := range status.Entries {
			layer = append(layer, resolve.Member{Archive: byPath[path], Via: byPath[status.Via[path]], Staged: staged[path]})
		}
		if status.Role == "parent" {
			chain.Parents = append(chain.Parents, layer)
		} else {
			chain.Child = layer
		}
	}
	return chain, nil
}

// reopen keeps class directories out of the mount, but for those that it serves to another user.
func (s *Status) reopen(paths []string) ([]*jar.Archive, error) {
	archives := make([]*jar.Archive, len(paths))
	for _, fence := range []string{s.Mount, ""} {
		var some []string
		var places []int
		for i, path := range paths {
			if source.IsWithin(path, s.Mount) == (fence == "") {
				some, places = append(some, path), append(places, i)
			}
		}
		opened, err := source.Reopen(some, jar.Options{Release: s.Release, Fence: fence})
		if err != nil {
			return nil, err
		}
		for i, a := range opened {
			archives[places[i]] = a
		}
	}
	return archives, nil
}

func (l LayerStatus) summary() string {
	const shown = 3
	text := fmt.Sprintf("%d entries", len(l.Entries))
	if len(l.Entries) == 1 {
		text = "1 entry"
	}
	if len(l.Given) > 0 {
		text += ", from " + jar.Quote(strings.Join(l.Given[:min(len(l.Given), shown)], ":"))
	}
	if len(l.Given) > shown {
		text += fmt.Sprintf(" and %d more", len(l.Given)-shown)
	}
	if len(l.Via) > 0 {
		text += fmt.Sprintf("; manifests name %d of them", len(l.Via))
	}
	return text
}
