package workspace

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"jarfs/internal/source"
	jarsync "jarfs/sync"
)

// stateVersion is that of state.json. Every later release must go on reading each released version.
const stateVersion = 1

// state is what outlives a mount.
type state struct {
	Version int       `json:"version"`
	Library string    `json:"library"`
	Names   []string  `json:"names"`            // all that were ever staged, so that each keeps its place across rm
	Staged  []Staged  `json:"staged,omitempty"` // in the order of Names
	Failed  []failure `json:"failed"`           // oldest first, and one for a name

	Generated []copyID `json:"generated,omitempty"` // the jars that only the flat views name
}

// Staged is a jar that was copied into the mount.
type Staged struct {
	Name    string         `json:"name"`
	MD5     jarsync.Digest `json:"md5"`
	Size    int64          `json:"size"`
	Time    time.Time      `json:"time"`    // when these bytes were staged
	Library string         `json:"library"` // where they were last published
	Result  jarsync.Result `json:"result"`  // and what that took

	opened *source.Staged
}

// A failure is the last copy under a name, if that copy failed.
type failure struct {
	Name  string          `json:"name"`
	Cause string          `json:"cause"`
	Time  time.Time       `json:"time"`
	Kept  *jarsync.Digest `json:"kept,omitempty"` // of the copy that holds its bytes, if it was a whole jar
}

// check refuses what jarfs never stores, and what would lead it to files outside the state directory.
func (s *state) check() error {
	seen := map[string]bool{}
	for _, j := range s.Staged {
		if err := jarsync.CheckName(j.Name); err != nil {
			return err
		} else if seen[j.Name] {
			return fmt.Errorf("it has %q twice", j.Name)
		}
		seen[j.Name] = true
	}
	for id := range s.copies() {
		if id.Name == "." || !fs.ValidPath(id.Name) || strings.Contains(id.Name, "/") {
			return fmt.Errorf("%q is not the name of a jar", id.Name)
		}
	}
	return nil
}

func (s *state) clone() state {
	return state{s.Version, s.Library, slices.Clone(s.Names), slices.Clone(s.Staged), slices.Clone(s.Failed), slices.Clone(s.Generated)}
}

// equalButForResults reports whether s and t would be stored alike, if no jar had a Result.
func (s *state) equalButForResults(t *state) bool {
	sameRecord := func(a, b Staged) bool {
		a.opened, a.Result = b.opened, b.Result
		return a == b
	}
	return s.Library == t.Library && slices.Equal(s.Generated, t.Generated) && slices.Equal(s.Names, t.Names) &&
		slices.EqualFunc(s.Staged, t.Staged, sameRecord) && slices.Equal(s.Failed, t.Failed)
}

func (s *state) stage(j Staged) {
	s.unstage(j.Name)
	i := len(s.Staged)
	if place := slices.Index(s.Names, j.Name); place < 0 {
		s.Names = append(s.Names, j.Name)
	} else {
		i, _ = slices.BinarySearchFunc(s.Staged, place, func(other Staged, place int) int {
			return cmp.Compare(slices.Index(s.Names, other.Name), place)
		})
	}
	s.Staged = slices.Insert(s.Staged, i, j)
	s.forgive(j.Name)
}

func (s *state) unstage(name string) {
	s.Staged = slices.DeleteFunc(s.Staged, func(j Staged) bool { return j.Name == name })
}

func (s *state) forgive(name string) {
	s.Failed = slices.DeleteFunc(s.Failed, func(f failure) bool { return f.Name == name })
}

// fail lists only the last few failures that have no bytes to show, since `cp -r` can cause thousands.
func (s *state) fail(f failure) {
	const maxEmptyHanded = 20
	s.forgive(f.Name)
	s.Failed = append(s.Failed, f)
	count := 0
	for i := len(s.Failed) - 1; i >= 0; i-- {
		if s.Failed[i].Kept == nil {
			if count++; count > maxEmptyHanded {
				s.Failed = slices.Delete(s.Failed, i, i+1)
			}
		}
	}
}

// A copyID names a file in the state directory's jars/.
type copyID struct {
	MD5  jarsync.Digest `json:"md5"`
	Name string         `json:"name"`
}

// copies returns those that must stay, however old.
func (s *state) copies() map[copyID]bool {
	inUse := make(map[copyID]bool, len(s.Staged))
	for _, j := range s.Staged {
		inUse[copyID{j.MD5, j.Name}] = true
	}
	for _, f := range s.Failed {
		if f.Kept != nil {
			inUse[copyID{*f.Kept, f.Name}] = true
		}
	}
	for _, id := range s.Generated {
		inUse[id] = true
	}
	return inUse
}
