package integration

import (
	"crypto/md5"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

// Each name is allowed in more places than the one after it.
const (
	inAName = "\"' -DFORGED=1 \\\" #\u202e\u2028é" // the library takes it
	inAPath = inAName + "\t\x1b[2J\u009b\rFORGED"  // a class path does
	inAJar  = inAPath + "\nFORGED"
	onADisk = inAJar + "\xff"
)

var forged = regexp.MustCompile(`(?m)^\s*FORGED`)

// wantUnforged runs a script that prints one of those names, and may fail.
func (s *site) wantUnforged(script string) {
	s.Helper()
	out, _ := s.try(script)
	raw := strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !strconv.IsPrint(r) })
	if raw || !utf8.ValidString(out) || forged.MatchString(out) || !strings.Contains(out, "FORGED") {
		s.Errorf("%s:\n%s", script, strings.ReplaceAll(strconv.Quote(out), `\n`, "\\n\n"))
	}
}

func TestNoNameForgesALine(t *testing.T) {
	s := newSite(t)
	s.env = append(s.env, "NAME="+inAName, "PATHNAME="+inAPath, "ENTRY="+inAJar, "ANY="+onADisk, "JARFS_LIBRARY="+s.path("lib"+onADisk))
	contents := func(version string, fields ...string) []string {
		return []string{
			inAJar, version, "p" + inAJar + "/C.class", jartest.Class("C", fields...), "p" + inAJar + "/" + version + ".class", "",
			"../" + inAJar, "", "META-INF/services/" + inAJar, inAJar, inAJar + ".kotlin_module", version,
			jar.ManifestName, manifestOf("Sealed", "true"),
		}
	}
	s.jar("jars/a"+inAPath+"-1.0.jar", contents("1")...)
	s.jar("jars/a"+inAPath+"-2.0.jar", contents("2", onADisk)...)
	s.jar("jars/links.jar", jar.ManifestName, manifestOf("Class-Path", "file:"+string(jar.FileURL(s.path("linked/"+inAJar+".jar"), false))))
	s.jar("linked/"+inAJar+".jar", "v", "")
	s.jar("odd/"+onADisk+".jar", "v", "")
	s.jar("latin1/\xe9.jar", "v", "")
	s.jar("app"+inAName+".jar", contents("3")...)
	jartest.Write(t, s.path("jars/bad"+onADisk+".jar"), []byte("not a jar"))
	jartest.Write(t, s.path("classes"+inAPath+"/"+inAJar), nil)
	jartest.Write(t, s.path("classes"+inAPath+"/."+inAJar), nil)
	s.must(os.Symlink("nowhere", s.path("jars/gone"+onADisk+".jar")))

	// What another tool has left in the library.
	pin := fmt.Sprintf(".jarfs/pinned/%x/%s.jar", md5.Sum(nil), onADisk)
	for _, name := range []string{onADisk + ".jar", onADisk + ".jar.md5", pin, ".jarfs/tmp/" + onADisk} {
		path := jartest.Write(t, s.path("lib"+onADisk+"/"+name), []byte(onADisk))
		s.must(os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	}

	const layers = ` --parent "$PROBE:jars/*" --child 'classes*'`
	s.wantUnforged("jarfs mount mnt" + layers)
	s.sh(`cp app*.jar mnt/; ! cp odd/* mnt/; ! mkdir "mnt/$ANY"`)
	for _, script := range []string{
		"cat mnt/.jarfs/status", "cat mnt/.jarfs/conflicts", "jarfs status mnt", "cat home/.local/state/jarfs/*/jarfs.log",
		// Each line of the index is a name and its jars.
		`awk -F '\t' 'NF < 2 { print "FORGED" } { $1 = $1; print }' mnt/.jarfs/index`,
		`jarfs which --mount mnt "$ENTRY" "p$ENTRY/C.class" "META-INF/services/$ENTRY"`,
		`jarfs which --mount mnt C 1 "$ANY"`, `jarfs which "$ENTRY"` + layers,
		"jarfs conflicts --mount mnt --all", `jarfs conflicts --check --ignore "$ENTRY"` + layers,
		"jarfs push app*.jar odd/* jars/bad*", "jarfs push jars/gone*", "jarfs push 'jars/gone*'", `jarfs push "$ANY"`,
		"jarfs prepare --mount mnt", "jarfs prepare --child 'classes*'", "jarfs prepare --child 'app*'",
		"jarfs library ls", "jarfs library verify", "jarfs library gc --unused-for 1d --dry-run", "jarfs library gc --unused-for 1d",
		`jarfs library rm "$ANY.jar" "gone$ANY.jar"`, `jarfs library ls --library "gone$ANY"`,
		"jarfs conflicts --parent 'odd/*'", "jarfs conflicts --parent odd/* odd/*", `jarfs conflicts --parent "@$PATHNAME"`,
		`jarfs status "$ANY"`, `jarfs unmount "$ANY"`, `jarfs mount odd/* --parent 'app*'`, `jarfs mount other --parent 'app*' --state "$ANY"`,
		`jarfs run mnt -- "$ANY"`,
	} {
		s.wantUnforged(script)
	}

	s.refused(`jarfs which v --parent 'latin1/*'`, "is not UTF-8") // which mount.json could not hold

	// A real java gets from args the class path, byte for byte, and no other option.
	jartest.Write(t, s.path("Args.java"), []byte(`public class Args { public static void main(String[] args) throws Exception {
		System.out.write((System.getProperty("java.class.path") + "\n" + System.getProperty("FORGED") + args.length).getBytes("UTF-8"));
		System.out.flush();
	}}`))
	s.sh("javac -J-XX:TieredStopAtLevel=1 -d classes* Args.java")
	classPath := s.sh("cat mnt/.jarfs/classpath")
	if s.want("java @mnt/.jarfs/args Args", classPath+"\nnull0"); !strings.Contains(classPath, inAPath) {
		t.Errorf("the class path is %q", classPath)
	}
}
