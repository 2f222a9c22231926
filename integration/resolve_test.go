package integration

import (
	"fmt"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

// classJar writes a jar of classes, each with a field that is named after mark, and then other files.
func (s *site) classJar(name, mark, classes string, files ...string) {
	s.Helper()
	for class := range strings.FieldsSeq(classes) {
		files = append(files, class+".class", jartest.Class(class, mark))
	}
	s.jar(name, files...)
}

func TestPromise1MultiReleaseEntries(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("flagged.jar", jar.ManifestName, "Multi-Release: true\n", "META-INF/versions/11/p/New.class", jartest.Class("p/New", "eleven"),
		"r", "base", "META-INF/versions/9/r", "nine", "META-INF/versions/11/r", "eleven", "META-INF/versions/99/r", "future",
		"META-INF/versions/11/early", "versioned")
	s.jar("unflagged.jar", "META-INF/versions/11/q/New.class", jartest.Class("q/New"), "early", "base")
	const layers = ` --parent "unflagged.jar:$PROBE" --parent flagged.jar`
	s.want("jarfs mount mnt"+layers, "")
	s.wantInEveryView("'fields p.New' 'fields q.New' 'resource r' 'resource early'", "eleven", "absent", "eleven", "base")

	for release, want := range map[string]string{"1.8": "base", "10": "nine", "17": "eleven p", "99": "future p"} {
		s.want("jarfs unmount mnt; jarfs mount mnt --release "+release+layers+"; echo $(cat mnt/r) $(ls mnt | grep -x p)", want)
	}
}

func TestPromise1APatchBeforeItsLibraryWins(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.classJar("lib/z-patch.jar", "patch", "p/A")
	s.classJar("lib/library.jar", "library", "p/A p/B")
	s.sh(`jarfs mount mnt --parent "$PROBE" --child 'lib/z-patch.jar:lib/*'`)
	s.wantInEveryView("'fields p.A' 'fields p.B'", "patch", "library")
}

func TestPromise1AWildcardIgnoresTheOrderOfTheDisk(t *testing.T) {
	t.Parallel()
	for _, created := range [][]string{{"a", "b"}, {"b", "a"}} {
		s := newSite(t)
		for _, name := range created {
			s.classJar("lib/"+name+".jar", name, "p/A")
		}
		s.sh(`jarfs mount mnt --parent "$PROBE" --child 'lib/*'`)
		s.wantInEveryView("'fields p.A'", "a")
		s.want("head -n 2 mnt/.jarfs/conflicts", "a.jar (child) hides b.jar (child): 1 class differs, the winner lacks 1 member\n  p.A lacks int b")
	}
}

func TestPromise1ProtectedPackages(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.classJar("sealed.jar", "parent", "p/Both p/Parent free/Both", "p/r", "parent",
		jar.ManifestName, "Sealed: true\nImplementation-Version: 1\n\nName: p/\nImplementation-Version: 2\n")
	s.classJar("signed.jar", "parent", "s/Both s/Parent")
	s.sh(`keytool -genkeypair -keyalg EC -alias k -dname CN=k -keystore keys -storepass secret
		jarsigner -keystore keys -storepass secret signed.jar k`)
	s.classJar("app.jar", "child", "p/Both p/Child s/Both free/Both", "p/r", "child")
	const mount = `jarfs mount mnt --parent "sealed.jar:signed.jar:$PROBE" --order child-first --protect 'p.*;s/'`
	s.want(mount+"; ls mnt/.jarfs/jars | head -n 1; cp app.jar mnt/; ls mnt/.jarfs/jars | head -n 2", "0001-sealed.jar\n0001-jarfs-protected.jar\n0002-app.jar")
	s.wantInEveryView("'fields '{p.Both,p.Parent,p.Child,s.Both,s.Parent,free.Both} 'resource p/r'",
		"parent", "parent", "child", "parent", "parent", "child", "parent")
	s.want("java @mnt/.jarfs/args Probe 'version p.Both'; grep -c split mnt/.jarfs/conflicts || true", "2\n0")

	// Like a staged jar's copy, it stays for the JVMs that were started on it.
	handedOut := s.sh("cat mnt/.jarfs/classpath")
	s.want("jarfs unmount mnt; "+mount+"; cat mnt/.jarfs/classpath", handedOut)
	s.want("rm mnt/app.jar; ls mnt/.jarfs/jars | head -n 1; java -cp '"+handedOut+"' Probe 'fields p.Both'", "0001-sealed.jar\nparent")
}

// A second URL for one jar would have libraries read its files twice.
func TestPromise1NoViewHasAJarTwice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("é lib/a.jar", "n", "a", jar.ManifestName, "Class-Path: b.jar link.jar d%2Be.jar\n")
	s.jar("é lib/b.jar", "n", "b", jar.ManifestName, "Class-Path: a.jar\n")
	s.jar("real/c.jar", "n", "c")
	s.jar("é lib/d+e.jar", "n", "d")
	s.jar("x é=[1].jar", "n", "staged", jar.ManifestName, "Class-Path: lib/left-behind.jar\n")
	s.sh(`ln -s ../real/c.jar 'é lib/link.jar'; jarfs mount mnt --parent "é lib/a.jar:$PROBE"; cp x*.jar mnt/`)
	for _, view := range views[1:] {
		s.want("java "+view+" Probe 'resources n'", "[a, b, c, d, staged]")
	}
}

func TestPromise1AStagedJarKeepsTheClassPathOfTheEntryItReplaces(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const manifest = "Class-Path: lib/dep.jar other.jar\n"
	s.jar("target/app.jar", jar.ManifestName, manifest, "app", "old")
	s.jar("target/lib/dep.jar", "dep", "dep")
	s.jar("target/other.jar", "other", "old")
	s.jar("app.jar", jar.ManifestName, manifest, "app", "new")
	s.jar("other.jar", "other", "new")
	s.sh(`jarfs mount mnt --parent "$PROBE" --child target/app.jar:target/other.jar; cp app.jar other.jar mnt/`)
	s.wantInEveryView("'resource '{app,dep,other}", "new", "dep", "new")
}

func TestPromise1AStagedJarReplacesAnEntryThatAManifestNames(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("target/app.jar", jar.ManifestName, "Class-Path: middle.jar\nMulti-Release: true\nImplementation-Version: 7\n",
		"p/", "", "p/App.class", jartest.Class("p/App"), "META-INF/versions/11/patched", "app")
	s.jar("target/middle.jar", jar.ManifestName, "Class-Path: app.jar file:"+s.path("target/lib.jar")+" link.jar\n")
	s.jar("target/lib.jar", "r", "old", "gone", "old", "patched", "old")
	s.jar("target/z.jar", "r", "z")
	s.jar("elsewhere.jar", "linked", "linked")
	s.jar("lib.jar", "r", "new", "patched", "new")
	const mount = `jarfs mount mnt --parent "$PROBE" --child target/app.jar:target/z.jar:target/lib.jar`
	s.sh("ln -s ../elsewhere.jar target/link.jar; " + mount + "; cp lib.jar mnt/")
	s.wantInEveryView("'resource '{r,gone,patched,linked}", "new", "absent", "app", "linked")
	s.want("java @mnt/.jarfs/args Probe 'version p.App' 'resources r' 'resources p/'", "7\n[new, z]\n[]")
	s.want("jarfs unmount mnt; "+mount+"; cat mnt/.jarfs/classpath", s.sh("cat mnt/.jarfs/classpath"))
	s.sh("rm mnt/lib.jar; grep -q target/app.jar mnt/.jarfs/classpath")
	s.wantInEveryView("'resource r'", "old")
}

func TestPromise1AJarInTheTreeIsNotOnTheClassPath(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("lib/app.jar", jar.ManifestName, "Class-Path: .\n", "nested.JAR", string(jartest.Stored("r", "nested")))
	s.jar("lib/stranger.jar", "r", "stranger")
	s.sh(`jarfs mount mnt --parent "$PROBE" --child lib/app.jar; cmp {lib,mnt}/stranger.jar`)
	s.wantInEveryView("'resource r'", "absent")
	s.want("cp lib/stranger.jar mnt/; cat mnt/r", "stranger")
}

func TestPromise1ProtectedFilesKeepTheirVersions(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, name := range []string{"parent", "child"} {
		s.jar(name+".jar", jar.ManifestName, "Multi-Release: true\n", "p/r", name, "META-INF/versions/11/p/r", name+"11",
			"META-INF/versions/11/p/new", name+"11", "META-INF/versions/99/p/r", name+"99")
	}
	for _, release := range []string{"8", "17", "99"} {
		s.sh(`jarfs mount mnt --parent "parent.jar:$PROBE" --child child.jar --order child-first --protect p. --release ` + release)
		s.want(`for v in 8 17; do java -Djdk.util.jar.version=$v @mnt/.jarfs/args Probe 'resource p/'{r,new}; done | xargs; jarfs unmount mnt`,
			"parent absent parent11 parent11")
	}
}

func TestAStagedJarThatComesToBeSkippedIsKept(t *testing.T) {
	s := newSite(t)
	s.mountBase("--release 17")
	s.jar("app.jar", jar.ManifestName, "Class-Path: C:/a.jar\n", "META-INF/INDEX.LIST", "JarIndex-Version: 1.0\n\napp.jar\n")
	s.sh("cp app.jar base.jar mnt/; jarfs unmount mnt")
	s.mountBase("--release 25")
	s.wantStaged("base.jar uploaded")
	s.sh("cmp app.jar " + s.wantFailure("app.jar", "the JVM skips this jar"))
}

func TestAManifestThatNamesWhatNoClassPathCanIsAWarning(t *testing.T) {
	s := newSite(t)
	s.jar("app.jar", jar.ManifestName, "Class-Path: ./a:b.jar\n")
	s.jar("a:b.jar", "r", "r")
	s.want(`jarfs mount mnt --parent "app.jar:$PROBE" 2>&1 | grep -c 'the tree lacks .*/app.jar"'; java @mnt/.jarfs/args Probe 'resource r'`, "1\nr")
}

// The server would wait for itself, as a rename holds the lock of the mount's root.
func TestAClassPathNeverLeadsIntoTheMount(t *testing.T) {
	s := newSite(t)
	s.mountBase("")
	s.jar("app.jar", jar.ManifestName, fmt.Sprintf("Class-Path: %s/\n  %[1]s/mnt/\n  %[1]s/link/p/\n", s.dir))
	s.sh("ln -s mnt link; cp app.jar mnt/app.jar.part; timeout 60 mv mnt/app.jar.part mnt/app.jar")
	s.want("ls -d mnt/{base.jar,mnt,link,base} 2> /dev/null || true; jarfs which --mount mnt base.jar 2> /dev/null | wc -l", "mnt/base.jar\n2")
}

func TestPromise1AnIndexSwitchesOffTheClassPathUpToJava17(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.jar("a.jar", jar.ManifestName, "Class-Path: b.jar c.jar\n", "META-INF/INDEX.LIST", "JarIndex-Version: 1.0\n\na.jar\n\nc.jar\nc\n\n")
	s.classJar("b.jar", "b", "b/B")
	s.classJar("c.jar", "c", "c/C")
	s.jar("d.jar", "META-INF/INDEX.LIST", "JarIndex-Version: 1.0\n\nd.jar\n\ne.jar\ne\n\n")
	s.classJar("e.jar", "e", "e/E")
	s.sh(`jarfs mount mnt --parent "$PROBE" --child a.jar:d.jar; test ! -e mnt/META-INF/INDEX.LIST`)
	const questions = "'fields b.B' 'fields c.C' 'fields e.E'"
	s.wantInEveryView(questions, s.sh(`java -cp "$PROBE:a.jar:d.jar" Probe `+questions))
	s.want("jarfs which --child a.jar --release 18 b.B c.C | grep -c winner", "2")
	s.refused("jarfs which --child a.jar --release 17 b.B", "no jar has")
}

func TestPromise1OddJars(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	many := []string{"last", "first", "last", "second"}
	for i := range 1 << 16 { // which takes zip64
		many = append(many, fmt.Sprint("many/", i), "")
	}
	jartest.Write(t, s.path("zip64.jar"), jartest.Stored(append(many, "z", "zip64")...))
	long := strings.Repeat("n", 300)
	s.jar("names.jar", "../up", "x", "/abs", "x", "./dot", "x", "a/../through", "x", long, "long", `back\slash`, "literal", "d", "file", "d/in", "in")
	s.jar("later.jar", "up", "later", "abs", "later", "dot", "later", "through", "later")
	jartest.Write(t, s.path("script.jar"), append([]byte("#!/bin/sh\n"), jartest.Deflated("s", "script")...))
	s.sh(`jarfs mount mnt --parent "zip64.jar:names.jar:script.jar:later.jar:$PROBE"`)
	s.wantInEveryView(`'resource '{last,z,s,up,abs,dot,through,d/in,'back\slash',`+long+"}",
		"second", "zip64", "script", "later", "later", "later", "later", "in", "literal", "long")
	s.want("cut -d : -f 1 mnt/.jarfs/conflicts | head -n 2", "d in names.jar (parent)\n../up in names.jar (parent)")
}

func TestAJarThatTheJVMWouldSkipIsNotStaged(t *testing.T) {
	s := newSite(t)
	s.mountBase("")
	s.jar("app.jar", jar.ManifestName, "Class-Path: C:\\lib\\a.jar\n", "r", "r")
	s.want(`java -cp "$PROBE:app.jar" Probe 'resource r'`, "absent")
	s.refused("cp app.jar mnt/", "Invalid argument")
	s.wantFailure("app.jar", "the JVM skips this jar")
	s.wantStaged()
}

func TestPromise1ABadServicesFileSpoilsNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, name := range []string{"A", "B"} {
		jartest.Write(t, s.path(name+".java"), fmt.Appendf(nil,
			`public class %s implements Runnable { public void run() {} public String toString() { return "%[1]s"; } }`, name))
	}
	for i, text := range []string{"A # no line end", "not a name\n", "\uFEFFMissing\r\n", "B\r\nA\r\n"} {
		s.jar(fmt.Sprintf("lib/%d.jar", i), "META-INF/services/java.lang.Runnable", text)
	}
	s.sh(`javac -d classes A.java B.java; jarfs mount mnt --parent "lib/*:classes:$PROBE"`)
	s.want("java -cp mnt Probe services; grep -o '[0-9].jar.*left out' mnt/.jarfs/conflicts", "[A, B]\n1.jar (parent): left out\n2.jar (parent): left out")
}
