package workspace

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jarfs/internal/jartest"
	"jarfs/internal/source"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newConfig(t *testing.T) Config {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	base := jartest.Write(t, dir+"/base.jar", jartest.Deflated("base", "base"))
	return Config{Layers: source.Layers{Child: []string{base}}, Mount: dir + "/mnt", Library: dir + "/lib", StateDir: dir + "/state", Transfer: source.Transfer{Timeout: time.Minute}}
}

// mount runs use between an Open and a Close.
func mount(t *testing.T, config Config, use func(*Workspace)) {
	t.Helper()
	w, err := Open(config, slog.New(slog.DiscardHandler))
	must(t, err)
	w.Start(func(_, _ *resolve.View) {})
	defer func() { must(t, w.Close()) }()
	use(w)
}

func copyIn(w *Workspace, name string, content []byte) error {
	d, err := w.Create(name)
	if err != nil {
		return err
	}
	_, err = d.WriteAt(content, 0)
	return errors.Join(err, d.Flush(), d.Close())
}

func wantVersion(t *testing.T, w *Workspace, want string) {
	t.Helper()
	if got, err := fs.ReadFile(w.Snapshot().View, "v"); string(got) != want {
		t.Fatalf("v is %q, %v; want %q", got, err, want)
	}
}

// The text of a released format never changes here. A new format gets a test of its own.
func TestStateFormat1(t *testing.T) {
	config := newConfig(t)
	jar := jartest.Deflated("v", "stored")
	sum := fmt.Sprintf("%x", md5.Sum(jar))
	jartest.Write(t, config.StateDir+"/jarfs.lock", nil)
	jartest.Write(t, config.StateDir+"/jars/"+sum+"/b.jar", jar)
	jartest.Write(t, config.StateDir+"/jars/"+sum+"/c.jar", jar)
	jartest.Write(t, config.StateDir+"/state.json", fmt.Appendf(nil, `{
		"version": 1, "library": %[1]q, "names": ["a.jar", "b.jar"],
		"staged": [{"name": "b.jar", "md5": %[2]q, "size": %[3]d, "time": "2027-01-02T03:04:05Z", "library": %[1]q, "result": "uploaded"}],
		"failed": [{"name": "c.jar", "cause": "why", "time": "2027-01-02T03:04:05Z", "kept": %[2]q}]
	}`, config.Library, sum, len(jar)))

	library := config.Library
	config.Library = ""
	mount(t, config, func(w *Workspace) {
		wantVersion(t, w, "stored")
		status := w.status(w.Snapshot())
		when := time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)
		if status.Library != library ||
			status.Staged[0] != (StagedStatus{"b.jar", "uploaded", md5.Sum(jar), int64(len(jar)), when, config.StateDir + "/jars/" + sum + "/b.jar"}) ||
			status.Failed[0] != (FailedStatus{"c.jar", "why", when, config.StateDir + "/jars/" + sum + "/c.jar"}) {
			t.Errorf("got %+v", status)
		}
		must(t, copyIn(w, "a.jar", jartest.Deflated("v", "a.jar kept its place")))
		wantVersion(t, w, "a.jar kept its place")
	})
}

func TestStateThatCantBeReadIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2, "staged": "otherwise"}`: "upgrade jarfs",
		`{"version": 1, "sta`:                   "is damaged",
		`{}`:                                    "no version",
		`{"version": 1, "staged": [{"name": "../../x.jar"}]}`: "is damaged",
	} {
		config := newConfig(t)
		jartest.Write(t, config.StateDir+"/jarfs.lock", nil)
		path := jartest.Write(t, config.StateDir+"/state.json", []byte(text))
		if _, err := Open(config, slog.New(slog.DiscardHandler)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("%s became %s", text, after)
		}
	}
}

func TestPromise7CopiesStayAWeekAfterTheirLastUse(t *testing.T) {
	config := newConfig(t)
	ageAll := func(age time.Duration) {
		dirs, _ := filepath.Glob(config.StateDir + "/jars/*")
		for _, dir := range dirs {
			must(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-age)))
		}
	}
	mount(t, config, func(w *Workspace) {
		wantCopies := func(want int) {
			t.Helper()
			must(t, w.dir.sweep())
			if copies, _ := filepath.Glob(config.StateDir + "/jars/*/*"); len(copies) != want {
				t.Fatalf("got %q, want %d copies", copies, want)
			}
		}
		must(t, copyIn(w, "a.jar", jartest.Deflated("v", "1")))
		must(t, os.Mkdir(config.Library+"/failed.jar", 0o755))
		if copyIn(w, "failed.jar", jartest.Deflated("v", "failed")) == nil {
			t.Fatal("a jar replaced a directory")
		}
		ageAll(100 * retention)
		wantCopies(2)

		must(t, copyIn(w, "a.jar", jartest.Deflated("v", "2")))
		wantCopies(3)
		ageAll(retention - time.Hour)
		wantCopies(3)
		ageAll(retention + time.Hour)
		wantCopies(2)
	})
}

func TestPromise7LeftoversStayAWeekAfterTheyAreReported(t *testing.T) {
	config := newConfig(t)
	age := func(pattern string) {
		files, _ := filepath.Glob(config.StateDir + pattern)
		for _, file := range files {
			must(t, os.Chtimes(file, time.Time{}, time.Now().Add(-2*retention)))
		}
	}
	wantLeftovers := func(want int) {
		t.Helper()
		mount(t, config, func(w *Workspace) {
			must(t, w.dir.sweep())
			files, _ := filepath.Glob(config.StateDir + "/leftover/*")
			if status := w.status(w.Snapshot()); len(files) != want || len(status.Warnings) != want || len(status.Failed) != 0 {
				t.Fatalf("got %q and %+v, want %d", files, status, want)
			}
		})
	}
	mount(t, config, func(w *Workspace) {
		jar := jartest.Deflated("v", "1")
		must(t, errors.Join(copyIn(w, "a.jar.bak", jar), copyIn(w, "b.jar", jar), w.Rename("b.jar", "b.jar.off")))
		if err := copyIn(w, "notes.txt", jar); !errors.Is(err, ErrNotJarName) {
			t.Errorf("got %v", err)
		}
	})
	age("/spool/*")
	wantLeftovers(2)
	age("/leftover/*")
	wantLeftovers(0)
}

func TestRenamingAJarToItsOwnNameKeepsIt(t *testing.T) {
	mount(t, newConfig(t), func(w *Workspace) {
		must(t, errors.Join(copyIn(w, "a.jar", jartest.Deflated("v", "1")), w.Rename("a.jar", "a.jar")))
		wantVersion(t, w, "1")
	})
}

func TestCopyingAgainMendsADamagedCopy(t *testing.T) {
	config, jar := newConfig(t), jartest.Stored("v", "right")
	var path string
	mount(t, config, func(w *Workspace) {
		must(t, copyIn(w, "a.jar", jar))
		path = w.Snapshot().Staged()[0].opened.Archive.Path()
		must(t, os.Chmod(path, 0o644))
		jartest.Write(t, path, jartest.Stored("v", "wrong"))
		must(t, copyIn(w, "a.jar", jar))
		wantVersion(t, w, "right")
	})
	must(t, os.Remove(path))
	mount(t, config, func(w *Workspace) {
		if warnings := fmt.Sprint(w.Warnings(0)); !strings.Contains(warnings, `"a.jar" is no longer staged`) {
			t.Errorf("warnings: %s", warnings)
		}
	})
}

func TestWritingAfterAFlushLeavesTheStagedCopyAlone(t *testing.T) {
	first, second := jartest.Stored("v", "first"), jartest.Stored("v", "again")
	mount(t, newConfig(t), func(w *Workspace) {
		d, err := w.Create("a.jar")
		must(t, err)
		_, err = d.WriteAt(first, 0)
		must(t, errors.Join(err, d.Flush()))
		handedOut := w.Snapshot().Staged()[0].opened.Archive.Path()

		_, err = d.WriteAt(second, 0)
		must(t, err)
		wantVersion(t, w, "first")
		must(t, errors.Join(d.Flush(), d.Close()))
		wantVersion(t, w, "again")
		if content, err := os.ReadFile(handedOut); string(content) != string(first) {
			t.Errorf("the first copy changed: %v", err)
		}
	})
}

// The kernel locks the mount's root during a rename.
func TestPromise6AScratchFileIsSentBeforeItsRename(t *testing.T) {
	config := newConfig(t)
	sent := func() []string {
		files, _ := filepath.Glob(config.Library + "/.jarfs/tmp/*/*.data")
		return files
	}
	mount(t, config, func(w *Workspace) {
		must(t, copyIn(w, ".a.jar.Xa81", jartest.Deflated("v", "1")))
		early, err := os.Stat(strings.Join(sent(), ""))
		must(t, err)
		must(t, w.Rename(".a.jar.Xa81", "a.jar"))
		if final, err := os.Stat(config.Library + "/a.jar"); err != nil || !os.SameFile(early, final) {
			t.Errorf("the jar was sent again: %v", err)
		}

		must(t, copyIn(w, "a.jar.part", jartest.Deflated("v", "2")))
		must(t, w.Rename("a.jar.part", "other.jar"))
		must(t, copyIn(w, "never.jar.part", jartest.Deflated("v", "3")))
		wantVersion(t, w, "1")
	})
	if left := sent(); left != nil {
		t.Errorf("left in the library: %q", left)
	}
}

// rewrite does as cp does over a staged jar, in pieces.
func rewrite(w *Workspace, name string, content []byte, beforeFlush func(*Draft)) error {
	d, err := w.Rewrite(name)
	if err != nil {
		return err
	}
	err = d.Truncate(0)
	for piece := range slices.Chunk(content, 50_000) {
		_, writeErr := d.WriteAt(piece, d.Size())
		err = errors.Join(err, writeErr)
	}
	beforeFlush(d)
	return errors.Join(err, d.Flush(), d.Close())
}

func wantPublished(t *testing.T, w *Workspace, name string, want []byte) {
	t.Helper()
	j, _ := w.Snapshot().FindStaged(name)
	for _, path := range []string{w.dir.copyPath(md5.Sum(want), name), w.Library() + "/" + name} {
		if got, err := os.ReadFile(path); !bytes.Equal(got, want) || j.MD5 != md5.Sum(want) {
			t.Fatalf("%s has %d bytes and is staged as %s, %v", path, len(got), j.MD5, err)
		}
	}
}

func TestPromise3ACopyThatStartsLikeTheStagedJar(t *testing.T) {
	noise := jartest.Noise(1, 400_000)
	first, second := jartest.Stored("noise", noise, "v", "1"), jartest.Stored("noise", noise, "v", "2")
	mount(t, newConfig(t), func(w *Workspace) {
		must(t, copyIn(w, "a.jar", first))
		must(t, rewrite(w, "a.jar", first, func(*Draft) {
			if spooled, _ := os.ReadDir(w.dir.join("spool")); len(spooled) > 0 {
				t.Error("the same bytes were written again")
			}
		}))
		for _, content := range [][]byte{first[:len(first)-1], append(slices.Clip(first), 0)} {
			for _, sync := range []bool{false, true} {
				err := rewrite(w, "a.jar", content, func(d *Draft) {
					if n, _ := d.ReadAt(make([]byte, 2*len(first)), 0); n != len(content) {
						t.Errorf("read %d bytes of %d", n, len(content))
					}
					if sync {
						must(t, d.Sync())
					}
				})
				if !errors.Is(err, jar.ErrCorrupt) {
					t.Errorf("%d bytes of %d: got %v", len(content), len(first), err)
				}
				wantPublished(t, w, "a.jar", first)
			}
		}

		// The library is asked, however well the mount knows the bytes.
		jartest.Write(t, w.Library()+"/a.jar", second)
		must(t, rewrite(w, "a.jar", first, func(*Draft) {}))
		wantPublished(t, w, "a.jar", first)

		must(t, rewrite(w, "a.jar", second, func(*Draft) {}))
		wantPublished(t, w, "a.jar", second)
		if old, err := os.ReadFile(w.dir.copyPath(md5.Sum(first), "a.jar")); !bytes.Equal(old, first) {
			t.Errorf("the first copy changed: %v", err)
		}

		// Somebody has changed the copy itself, to the very bytes that come next.
		staged, _ := w.Snapshot().FindStaged("a.jar")
		path := staged.opened.Archive.Path()
		must(t, os.Chmod(path, 0o644))
		for stamped := (time.Time{}); !stamped.After(staged.Time); { // the disk's clock is up to a tick behind
			info, err := os.Stat(jartest.Write(t, path, first))
			must(t, err)
			stamped = info.ModTime()
		}
		must(t, rewrite(w, "a.jar", first, func(*Draft) {}))
		wantPublished(t, w, "a.jar", first)
	})
}

func TestPromise7TheLibraryIsNotChangedUnlessTheCopyIsKept(t *testing.T) {
	old, next := jartest.Stored("v", "1"), jartest.Stored("v", "2")
	mount(t, newConfig(t), func(w *Workspace) {
		must(t, copyIn(w, "a.jar", old))
		must(t, os.MkdirAll(w.dir.copyPath(md5.Sum(next), "a.jar"), 0o700))
		if err := copyIn(w, "a.jar", next); err == nil || errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		wantPublished(t, w, "a.jar", old)
		if left, _ := filepath.Glob(w.Library() + "/.jarfs/tmp/*"); left != nil {
			t.Errorf("left in the library: %q", left)
		}
	})
}

func TestPromise7EveryChangeIsStoredAtOnce(t *testing.T) {
	config := newConfig(t)
	stored := func() state {
		s, err := (&stateDir{path: config.StateDir}).load()
		must(t, err)
		return s
	}
	describe := func(s state) (text string) {
		for _, j := range s.Staged {
			text += fmt.Sprintln(j.Name, j.MD5, j.Size, j.Time.UnixNano(), j.Library)
		}
		return fmt.Sprintln(text, s.Names, s.Library, len(s.Failed))
	}
	mount(t, config, func(w *Workspace) {
		backup := filepath.Dir(config.StateDir) + "/backup"
		must(t, os.Link(w.dir.join(stateFile), backup))
		backedUp, err := os.ReadFile(backup)
		must(t, err)
		random := rand.New(rand.NewPCG(1, 2))
		for range 60 {
			name := fmt.Sprintf(`"%d".jar`, random.IntN(6))
			if version := random.IntN(3); version > 0 {
				must(t, copyIn(w, name, jartest.Stored("v", fmt.Sprint(version))))
			} else {
				must(t, w.unstage(name))
			}
			if got, want := describe(stored()), describe(w.Snapshot().state); got != want {
				t.Fatalf("stored:\n%s\nshown:\n%s", got, want)
			}
		}
		if now, err := os.ReadFile(backup); !bytes.Equal(now, backedUp) {
			t.Errorf("a link to state.json was written over: %v", err)
		}
		must(t, errors.Join(copyIn(w, "last.jar", jartest.Stored("v", "1")), copyIn(w, "last.jar", jartest.Stored("v", "1"))))
	})
	if staged := stored().Staged; staged[len(staged)-1].Result != "unchanged" {
		t.Errorf("after the unmount: %+v", staged)
	}
}
