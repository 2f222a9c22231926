package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jarfs/integration/maven"
	"jarfs/internal/jartest"
)

// A classPath is a directory of jars, and a class that one of them has.
type classPath struct{ name, folder, class string }

// A survey is the commands and views on one class path.
type survey struct {
	classPath
	*bench
	works     []string          // in the order in which they ran
	peers     map[string]string // of those that have one
	idle, top int               // resident MiB
}

// scale times every command and view on class paths of all sizes, and prints a table of its own.
func (b *bench) scale() {
	var hive string
	b.do(func() (err error) {
		hive, err = maven.Jars("hive")
		return err
	})
	var surveys []*survey
	for _, path := range []classPath{
		b.generate(3), {"Hive", hive, "org.apache.hadoop.hive.ql.metadata.Hive"}, b.generate(300), b.generate(3000),
	} {
		surveys = append(surveys, &survey{classPath: path, bench: b, peers: map[string]string{}})
	}
	rounds := min(b.rounds, slowRounds)
	for range rounds {
		for _, s := range surveys {
			s.round()
		}
	}
	if b.err == nil {
		fmt.Printf("\nMedians of %d rounds, each on a new mount. A generated jar has %d entries.\n", rounds, generatedEntries)
		fmt.Println("In brackets is the ratio to the peer in the nearest row above. Growth is from 300 jars to 3000.")
		printSurveys(surveys)
	}
}

func (s *survey) round() {
	jars, layers := jarsIn(s.folder), s.folder+"/*"
	s.works = nil
	peer := ""
	measure := func(work string, do func()) {
		s.works, s.peers[work] = append(s.works, work), peer
		s.time(s.name+work, do)
	}
	against := func(work string, do func()) {
		peer = ""
		measure("Peer: "+work, do)
		peer = "Peer: " + work
	}
	command := func(work string, args ...string) { measure(work, func() { s.exec(s.jarfs, args...) }) }
	script := func(text string) { measure("`"+text+"`", func() { s.shell(text + " > /dev/null") }) }

	against("`archive/zip` opening the jars", func() { s.eachZipOf(jars, func(*zip.Reader) {}) })
	measure("`jarfs mount`", func() { s.mount(layers) })
	s.idle = s.idleMemory()
	command("`jarfs which`", "which", "--parent", layers, s.class)
	command("`jarfs which --mount`", "which", "--mount", "mnt", s.class)
	command("`jarfs conflicts`", "conflicts", "--parent", layers)
	command("`jarfs conflicts --mount`", "conflicts", "--mount", "mnt")
	script("cat mnt/.jarfs/conflicts")

	against("`unzip -Z1` of the jars", func() { s.shell(`unzip -Z1 "$1.jar" > /dev/null`, layers) })
	script("find mnt")
	measure("`ls -R mnt`, after that", func() { s.shell("ls -R mnt > /dev/null") })
	script("cat mnt/.jarfs/index")

	against("`ls -l` of the jars", func() { s.shell(`ls -l "$1" > /dev/null`, s.folder) })
	command("`jarfs status`", "status", "mnt")
	for _, view := range []string{".jarfs.jar", ".jarfs/classpath", ".jarfs/args", ".jarfs/mount.json"} {
		script("cat mnt/" + view)
	}
	script("ls -l mnt/.jarfs/jars")
	s.top = s.resident("VmHWM")
	peer = ""
	measure("`jarfs unmount`", s.unmount)
}

func printSurveys(surveys []*survey) {
	line := func(label string, cell func(*survey) string, growth string) {
		cells := []string{label}
		for _, s := range surveys {
			cells = append(cells, cell(s))
		}
		fmt.Println("|", strings.Join(cells, " | "), "|", growth, "|")
	}
	small, large := surveys[len(surveys)-2], surveys[len(surveys)-1]
	growth := func(of func(*survey) float64) string { return fmt.Sprintf("%.1fx", of(large)/of(small)) }

	fmt.Println()
	line("Work", func(s *survey) string { return s.name }, "Growth")
	line("---", func(*survey) string { return "---" }, "---")
	for _, work := range large.works {
		line(work, func(s *survey) string { return s.cell(work) }, growth(func(s *survey) float64 { return s.seconds(work) }))
	}
	memory := func(label string, of func(*survey) int) {
		line(label, func(s *survey) string { return fmt.Sprint(of(s), " MiB") }, growth(func(s *survey) float64 { return float64(of(s)) }))
	}
	memory("The server's memory after mounting", func(s *survey) int { return s.idle })
	memory("The same at its peak", func(s *survey) int { return s.top })
}

func (s *survey) seconds(work string) float64 { return s.median(s.name + work).Seconds() }

func (s *survey) cell(work string) string {
	text := show(s.median(s.name + work))
	if peer := s.peers[work]; peer != "" {
		text += fmt.Sprintf(" (%.2fx)", s.seconds(peer)/s.seconds(work))
	}
	return text
}

const generatedEntries = 500

// generate writes jars that are shaped like libraries. Each has packages of its own, a few classes in a
// package that all share, a service file to merge, and the files that every jar has. Every fiftieth has
// other bytes for a package of the jar before it.
func (b *bench) generate(count int) classPath {
	dir := b.path(fmt.Sprint("generated-", count))
	for i := range count {
		b.do(func() error {
			name := filepath.Join(dir, fmt.Sprintf("library%04d-1.0.jar", i))
			return errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(name, jartest.Stored(generatedFiles(i)...), 0o644))
		})
	}
	return classPath{fmt.Sprint(count, " jars"), dir, "org.shared.Library1Part0"}
}

func generatedFiles(i int) []string {
	own := fmt.Sprint("org/library", i)
	files := []string{
		"META-INF/", "", "META-INF/MANIFEST.MF", fmt.Sprintf("Manifest-Version: 1.0\nImplementation-Title: %d\n", i),
		"META-INF/LICENSE", fmt.Sprint("Licence ", i), "META-INF/services/org.shared.Service", fmt.Sprintf("org.shared.Library%dPart0\n", i),
		"org/", "", own + "/", "",
	}
	class := func(name string) {
		files = append(files, name+".class", jartest.Class(name, fmt.Sprint("field", i)))
	}
	for part := range 4 {
		class(fmt.Sprintf("org/shared/Library%dPart%d", i, part))
	}
	const perPackage = 25
	for n := 0; len(files) < 2*generatedEntries; n++ {
		root := own
		if i%50 == 1 && n < perPackage {
			root = fmt.Sprint("org/library", i-1)
		}
		// Not in name order, which few jars are.
		class(fmt.Sprintf("%s/component%d/Generated%03dImplementation", root, n/perPackage, n*7919%1000))
	}
	return files
}
