package integration

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"jarfs/internal/jartest"
)

var (
	modelSeed  = flag.Uint64("model-seed", 1, "the first seed of the model test")
	modelRuns  = flag.Uint64("model-runs", 4, "how many seeds the model test takes")
	modelSteps = flag.Int("model-steps", 200, "how many steps it takes for each")
)

var (
	// One has the name of a child's jar, and one that of a parent's.
	modelJars    = []string{"a.jar", "b.jar", "E.JAR", "c0.jar", "p0.jar"}
	modelScratch = []string{"a.jar.part", ".b.jar.Xa81"}
	modelEntries = []string{mergedName, "p/a", "p/b", "p/q/c", "r/s/d", "top"}
)

// A walk takes random steps on a real mount, and the same in its model.
type walk struct {
	*site
	model
	random *rand.Rand
	state  string
	builds int
	held   []heldFile
	steps  []string
}

// A heldFile is open, and must go on giving the bytes that it had.
type heldFile struct {
	*os.File
	content string
}

// walkSteps has a step more than once to make it likelier.
var walkSteps = slices.Concat(
	slices.Repeat([]func(*walk){(*walk).copyWhole, (*walk).copyWhole, (*walk).overwrite, (*walk).rename, (*walk).hold, (*walk).readHeld}, 6),
	slices.Repeat([]func(*walk){(*walk).copyAndRename, (*walk).copyBroken, (*walk).unlink}, 4),
	[]func(*walk){(*walk).remount, (*walk).killAndRemount, (*walk).replaceInLayer, (*walk).replaceInLayer},
)

func TestRandomStepsAgainstAModel(t *testing.T) {
	for seed := *modelSeed; seed < *modelSeed+*modelRuns; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWalk(newSite(t), seed)
			defer func() {
				if w.release(); t.Failed() {
					t.Logf("the steps of -model-seed %d -model-runs 1:\n%s", seed, strings.Join(w.steps, "\n"))
				}
			}()
			for range *modelSteps {
				// Not after every step, or the kernel would always have everything cached.
				if oneOf(w, walkSteps)(w); w.random.IntN(3) > 0 {
					w.must(w.compare())
				}
			}
			w.remount()
		})
	}
}

func newWalk(s *site, seed uint64) *walk {
	w := &walk{site: s, random: rand.New(rand.NewPCG(seed, 0))}
	w.model = model{childFirst: seed%2 == 0, staged: map[string]*edition{}, scratch: map[string]*edition{}, library: map[string]*edition{}, handedOut: map[string]*edition{}}
	layer := func(names ...string) (jars []placed) {
		for _, name := range names {
			e := w.pack(w.someFiles(1))
			jars = append(jars, placed{jartest.Write(s, s.path(name), e.bytes), e})
		}
		return jars
	}
	w.parent, w.child = layer("parent/p0.jar", "parent/p1.jar"), layer("child/c0.jar", "child/c1.jar")
	w.must(os.Mkdir(s.path("lib"), 0o755))
	w.mount()
	w.state = w.status().State
	return w
}

func oneOf[T string | func(*walk) | heldFile](w *walk, choices []T) T {
	return choices[w.random.IntN(len(choices))]
}

func (w *walk) note(step string) {
	w.steps = append(w.steps, fmt.Sprintf("%4d %s", len(w.steps)+1, step))
}

func (w *walk) inMount(name string) string { return w.path("mnt/" + name) }

func (w *walk) compare() error {
	return errors.Join(w.compareMount(w.path("mnt"), w.state, slices.Concat(modelEntries, modelJars, modelScratch)), w.compareLibrary(w.path("lib")))
}

func (w *walk) someFiles(most int) map[string]string {
	files := map[string]string{}
	for range 1 + w.random.IntN(most) {
		name, size := oneOf(w, modelEntries), w.random.IntN(40)
		if w.random.IntN(8) == 0 {
			size = w.random.IntN(300_000) // several writes, and too large to be pushed to the kernel
		}
		files[name] = w.content(name, size)
	}
	return files
}

func (w *walk) content(name string, size int) string {
	if name == mergedName {
		return fmt.Sprintf("p.C%016x\n", w.random.Uint64())
	}
	return jartest.Noise(byte(w.random.Uint32()), size)
}

func (w *walk) pack(files map[string]string) *edition {
	w.builds++
	method := []uint16{zip.Store, zip.Deflate}[len(files)%2]
	return newEdition(files, method, time.Unix(1e9+2*int64(w.builds), 0).UTC())
}

// next returns a jar to copy to name: a new one, the same again, or a rebuild of the same size.
func (w *walk) next(name string) *edition {
	old, kind := w.library[name], w.random.IntN(5)
	if old == nil || kind < 2 {
		return w.pack(w.someFiles(5))
	} else if kind == 2 {
		return old
	}
	files := maps.Clone(old.files)
	changed := oneOf(w, slices.Sorted(maps.Keys(files)))
	files[changed] = w.content(changed, len(files[changed]))
	return w.pack(files)
}

// write writes content from the start in pieces, and may sync after any of them. That must never fail.
func (w *walk) write(name string, flags int, content []byte) *os.File {
	w.Helper()
	file, err := os.OpenFile(w.inMount(name), os.O_WRONLY|os.O_CREATE|flags, 0o644)
	w.must(err)
	for syncs := w.random.IntN(3) == 0; len(content) > 0 && err == nil; {
		n := min(1+w.random.IntN(2*len(content)), len(content))
		if w.random.IntN(4) == 0 {
			n = min(n, 1+w.random.IntN(60)) // within a header
		}
		w.steps[len(w.steps)-1] += fmt.Sprint(", write ", n)
		if _, err = file.Write(content[:n]); err == nil && syncs {
			w.steps[len(w.steps)-1] += ", fsync"
			err = file.Sync()
		}
		content = content[n:]
	}
	if err != nil {
		w.Fatal(err, file.Close())
	}
	return file
}

// wantTaken checks the answer to a close or a rename against that of the model.
func (w *walk) wantTaken(err error, taken bool) {
	w.Helper()
	if taken && err != nil || !taken && !errors.Is(err, syscall.EINVAL) {
		w.Fatalf("got %v, where the model takes the file: %t", err, taken)
	}
}

func (w *walk) copyTo(name string, e *edition) {
	w.Helper()
	w.note(fmt.Sprintf("copy %s to %s (a jar: %t)", e.md5(), name, e.files != nil))
	w.wantTaken(w.write(name, os.O_TRUNC, e.bytes).Close(), w.put(name, e))
}

func (w *walk) replaceInLayer() {
	jar := &[][]placed{w.parent, w.child}[w.random.IntN(2)][w.random.IntN(2)]
	jar.edition = w.pack(w.someFiles(3))
	w.note(fmt.Sprintf("replace %s with %s", jar.path, jar.md5()))
	before := w.status().Indexed
	w.must(os.Rename(jartest.Write(w, w.path("next"), jar.bytes), jar.path))
	w.await("the rescan", func() bool { return w.status().Indexed.After(before) && w.compare() == nil })
}

func (w *walk) copyWhole() {
	name := oneOf(w, modelJars)
	if w.random.IntN(4) == 0 {
		w.unlinkName(name) // as install and mv do
	}
	w.copyTo(name, w.next(name))
}

func (w *walk) copyAndRename() {
	scratch, name := oneOf(w, modelScratch), oneOf(w, modelJars)
	if w.copyTo(scratch, w.next(name)); w.random.IntN(4) > 0 {
		w.renameTo(scratch, name)
	}
}

func (w *walk) copyBroken() {
	name := oneOf(w, slices.Concat(modelJars, modelScratch))
	content := w.next(name).bytes
	if content = content[:1+w.random.IntN(len(content)-1)]; w.random.IntN(3) == 0 {
		content = []byte(w.content("", len(content)))
	}
	w.copyTo(name, &edition{bytes: content})
}

// overwrite does not truncate first. It may stop anywhere, and may set the length last, as rsync --inplace does.
func (w *walk) overwrite() {
	name := oneOf(w, modelJars)
	old, e := w.staged[name], w.next(name)
	n := []int{len(e.bytes), len(e.bytes), 1 + w.random.IntN(len(e.bytes)), 1 + w.random.IntN(60), len(e.bytes) - w.random.IntN(100)}[w.random.IntN(5)]
	w.note(fmt.Sprintf("overwrite %s with %d of the %d bytes of %s", name, n, len(e.bytes), e.md5()))
	file := w.write(name, 0, e.bytes[:n])
	whole := n == len(e.bytes)
	if whole && w.random.IntN(2) == 0 {
		w.note("  and truncate")
		if err := file.Truncate(int64(n)); err != nil {
			w.Fatal(err, file.Close())
		}
	} else if old != nil && len(old.bytes) > n {
		whole = false
	}
	w.wantTaken(file.Close(), whole && w.put(name, e))
}

func (w *walk) rename() {
	names := slices.Concat(modelJars, modelScratch)
	if from, to := oneOf(w, names), oneOf(w, names); from != to {
		w.renameTo(from, to)
	}
}

func (w *walk) renameTo(from, to string) {
	w.note("rename " + from + " to " + to)
	e, err := w.find(from), os.Rename(w.inMount(from), w.inMount(to))
	if e == nil {
		w.wantMissing(err)
		return
	}
	taken := w.put(to, e)
	if w.wantTaken(err, taken); taken {
		w.remove(from)
	}
}

func (w *walk) unlink() { w.unlinkName(oneOf(w, slices.Concat(modelJars, modelScratch))) }

func (w *walk) unlinkName(name string) {
	w.note("remove " + name)
	if err := syscall.Unlink(w.inMount(name)); w.find(name) == nil {
		w.wantMissing(err)
	} else {
		w.must(err)
	}
	w.remove(name)
}

func (w *walk) wantMissing(err error) {
	w.Helper()
	if !errors.Is(err, fs.ErrNotExist) {
		w.Fatalf("got %v for a name that is not there", err)
	}
}

// hold opens a file and reads nothing yet. It leaves out scratch files, which change in place.
func (w *walk) hold() {
	files := w.files(w.order(w.state))
	maps.DeleteFunc(files, func(name, _ string) bool { return w.scratch[name] != nil })
	name := oneOf(w, slices.Sorted(maps.Keys(files)))
	file, err := os.Open(w.inMount(name))
	w.must(err)
	w.note(fmt.Sprintf("open %s as %d", name, file.Fd()))
	w.held = append(w.held, heldFile{file, files[name]})
}

func (w *walk) readHeld() {
	if len(w.held) > 0 {
		h := oneOf(w, w.held)
		w.must(w.readFrom(h, w.random.IntN(len(h.content)+1)))
	}
}

func (w *walk) readFrom(h heldFile, offset int) error {
	w.note(fmt.Sprintf("read %d from %d", h.Fd(), offset))
	got, err := io.ReadAll(io.NewSectionReader(h, int64(offset), 1<<30))
	return errors.Join(err, differences(map[string]string{h.Name(): string(got)}, map[string]string{h.Name(): h.content[offset:]}))
}

func (w *walk) release() {
	for _, h := range w.held {
		_ = h.Close() // its server may be dead
	}
	w.held = nil
}

func (w *walk) mount() (said string) {
	return w.sh("jarfs mount mnt --parent 'parent/*' --child 'child/*' --library lib --order " + map[bool]string{false: "parent-first", true: "child-first"}[w.childFirst])
}

func (w *walk) remount() {
	for _, h := range w.held {
		w.must(w.readFrom(h, 0))
	}
	w.note("unmount, and mount")
	w.release()
	w.sh("jarfs unmount mnt")
	w.mountAgain()
}

// killAndRemount kills the server in the middle of a copy, and with files open.
func (w *walk) killAndRemount() {
	name := oneOf(w, modelJars)
	part := w.pack(w.someFiles(5)).bytes
	part = part[:len(part)-1]
	w.note("kill and mount, after a part of " + name)
	file := w.write(name, os.O_TRUNC, part)
	w.killServer()
	if file.Close() == nil {
		w.Fatal("the copy succeeded")
	}
	w.mountAgain(part)
	w.release()
}

// mountAgain wants to hear of the scratch files, and of the other bytes that were not staged.
func (w *walk) mountAgain(unstaged ...[]byte) {
	for _, e := range w.scratch {
		unstaged = append(unstaged, e.bytes)
	}
	clear(w.scratch)
	reported := w.leftovers(w.mount())
	for _, content := range unstaged {
		if !slices.ContainsFunc(reported, func(left []byte) bool { return bytes.Equal(left, content) }) {
			w.Fatalf("none of the %d leftovers has these %d bytes", len(reported), len(content))
		}
	}
	w.must(errors.Join(w.compare(), w.compareHandedOut()))
}

var leftoverWarning = regexp.MustCompile(`kept for a week at "(.*)"`)

// leftovers returns the content of each that a mount has reported, and removes the file.
func (s *site) leftovers(said string) (contents [][]byte) {
	s.Helper()
	for _, match := range leftoverWarning.FindAllStringSubmatch(said, -1) {
		content, err := os.ReadFile(match[1])
		s.must(errors.Join(err, os.Remove(match[1])))
		contents = append(contents, content)
	}
	return contents
}
