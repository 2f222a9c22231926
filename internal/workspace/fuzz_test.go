package workspace

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jarfs/internal/jartest"
)

// State that is accepted names only files of its own directory, can be changed, and is stored as it was read.
func FuzzState(f *testing.F) {
	const sum = `"0123456789abcdef0123456789abcdef"`
	for _, seed := range []string{
		`{"version":1,"library":"/l","names":["a.jar","b.jar"],"staged":[{"name":"b.jar","md5":` + sum + `,"size":1,"time":"2027-01-02T03:04:05+01:00"}],` +
			`"failed":[{"name":"c.jar","cause":"why","kept":` + sum + `},{"name":"a:b"}],"generated":[{"md5":` + sum + `,"name":"g.jar"}]}`,
		`{"version":1,"failed":[{"name":"../../../x","kept":` + sum + `}]}`, `{"version":1,"generated":[{"name":"../../../x"}]}`,
		`{"version":1,"names":["a.jar"],"staged":[{"name":"a.jar"},{"name":"a.jar"}]}`, `{"version":1}`, `{"version":2}`, `null`,
	} {
		f.Add([]byte(seed))
	}
	dir := f.TempDir()
	load := func(t *testing.T, text []byte) (*stateDir, state, error) {
		d := &stateDir{path: dir}
		jartest.Write(t, d.join(stateFile), text)
		s, err := d.load()
		return d, s, err
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		d, s, err := load(t, text)
		if err != nil {
			if !strings.Contains(err.Error(), "move it away") && !strings.Contains(err.Error(), "upgrade jarfs") {
				t.Fatalf("the error has no advice: %v", err)
			}
			return
		}
		for id := range s.copies() {
			if path := d.copyPath(id.MD5, id.Name); filepath.Dir(filepath.Dir(path)) != d.join("jars") {
				t.Fatalf("it names %q", path)
			}
		}
		var names []string
		for _, j := range s.Staged {
			if slices.Contains(names, j.Name) {
				t.Fatalf("%q is staged twice", j.Name)
			}
			names = append(names, j.Name)
		}
		s.stage(Staged{Name: "new.jar"})
		stored, err := d.text.encode(s)
		must(t, err)
		d, s, err = load(t, stored)
		must(t, err)
		if again, _ := d.text.encode(s); !bytes.Equal(again, stored) {
			t.Fatalf("stored %s, and then %s", stored, again)
		}
	})
}
