package integration

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

// section returns some of the headers that describe a package.
func (d dealer) section() string {
	return d.pick("", "Implementation-Version: 1\n", "Implementation-Version: 2\n") + d.pick("", "", "Implementation-Title: t\nSpecification-Vendor: v\n") +
		d.pick("", "", "", "Sealed: true\n", "Sealed: false\n")
}

// The other views are compared with real loaders. This one compares the merged jars with the jars themselves,
// in all that the tree can't show.
func TestPromise1RandomMergedJarsMatchTheJars(t *testing.T) {
	questions := "'resources META-INF/services/S' 'resource META-INF/MANIFEST.MF'"
	for _, class := range randomClasses {
		name := strings.ReplaceAll(class, "/", ".")
		questions += fmt.Sprintf(" 'package %s' 'resources %s.class'", name, class)
	}
	for _, resource := range randomResources {
		questions += " 'resources " + resource + "'"
	}
	for seed := range *chains / 4 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			d := dealer{newSite(t), rand.New(rand.NewPCG(uint64(seed), 1))}
			java := []string{"java", jdk25(t) + "/bin/java"}[seed%2]
			d.classJar("lib/00.jar", "x", "first/A")
			d.site.jar(d.pick("lib/0.jar", "lib/01.jar"), jar.ManifestName, "Built-By: first\n")
			for i := 1; i < 9; i++ {
				manifest := d.pick("", "Multi-Release: true\n") + d.pick("", "Class-Path: missing.jar\n") + d.section() + "\nName: " + d.pick("p/", "r/") + "\n" + d.section()
				d.site.jar(fmt.Sprintf("lib/%d.jar", i), append(d.files(fmt.Sprint("j", i)), jar.ManifestName, manifest)...)
			}
			d.sh(`jarfs mount mnt --parent 'lib/*' --child "$PROBE"`)
			// A sealed package refuses whichever jar comes second, so the order of the questions counts too.
			ask := " Probe 'fields first.A' " + questions
			plain := d.sh(java + ` -cp "$(cat mnt/.jarfs/classpath)"` + ask)
			d.want("jarfs warm mnt -- "+java+ask+" 2> /dev/null", plain)
			d.wantArchived(java+" @mnt/.jarfs/args", "first.A", true)
			d.want(java+" @mnt/.jarfs/args"+ask, plain)
		})
	}
}

func TestJarsThatNeedTheirIdentityAreNotMerged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.classJar("lib/agent.jar", "x", "agent/A", jar.ManifestName, "Premain-Class: agent.A\n")
	s.classJar("lib/beans.jar", "x", "beans/A", "META-INF/beans.xml", "")
	s.classJar("lib/kept-1.jar", "x", "kept/A")
	s.classJar("lib/hive.jar", "x", "hive/A org/apache/hadoop/hive/ql/exec/mr/ExecDriver")
	s.classJar("lib/linking.jar", "x", "linking/A", jar.ManifestName, "Class-Path: ../linked.jar\n", "r", "linking")
	s.classJar("linked.jar", "x", "linked/A", "r", "linked")
	s.classJar("lib/signed.jar", "signed", "signed/A")
	s.classJar("lib/z.jar", "z", "z/A signed/A linked/A", "r", "z")
	s.sh(`keytool -genkeypair -keyalg EC -alias k -dname CN=k -keystore keys -storepass secret; jarsigner -keystore keys -storepass secret lib/signed.jar k
		jarfs mount mnt --parent 'lib/*' --child "$PROBE"; jarfs warm mnt --keep 'kept-*' -- java Probe 'fields '{signed,z}.A`)
	s.want("jarfs run mnt -- java Probe 'source '{agent,beans,kept,hive,linking,linked,signed,z}.A 'signed signed.A' 'fields signed.A' 'resources r' | xargs",
		"agent.jar beans.jar kept-1.jar hive.jar linking.jar linked.jar signed.jar merged-1.jar true signed [linking, linked, z]")
}

// Scanners find classes through the entries of directories, and some read jars as streams.
func TestMergedJarsCanBeScanned(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.classJar("a.jar", "x", "p/q/A é/B", "web/", "", "web/index", "x", jar.ManifestName, "Class-Path: missing.jar\nExtension-List: x\n")
	s.sh(`jarfs mount mnt --parent a.jar --child "$PROBE"; jarfs warm mnt -- java Probe`)
	s.want("for jar in home/.cache/jarfs/warm/*/{merged-1.jar,1/a.jar}; do jar t < $jar | xargs; done",
		"META-INF/MANIFEST.MF p/ p/q/ p/q/A.class é/ é/B.class\nMETA-INF/MANIFEST.MF web/ web/index")
}

func TestWhatTheMergedJarsWouldChangeRulesThemOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.classJar("a.jar", "a", "p/A p/B", "r", "a", jar.ManifestName, "Class-Path: optional.jar\n")
	s.classJar("linking.jar", "x", "q/A", jar.ManifestName, "Class-Path: "+s.path("a.jar")+"\n")
	s.classJar("first.jar", "first", "p/A")
	jartest.Write(s, s.path("conf/r"), []byte("conf"))
	const ask, java = " Probe 'fields p.A' 'resources r'", "java @mnt/.jarfs/args"
	cold := func(why, answers string) {
		t.Helper()
		s.want(java+ask, answers)
		s.want("jarfs run mnt -- java"+ask+" 2> warning", answers)
		s.want(fmt.Sprintf("grep -c %q warning; jarfs status mnt | grep -c '^cold .*%s'", why, why), "1\n1")
	}

	s.sh(`jarfs mount mnt --parent conf:a.jar --child "$PROBE"; jarfs warm mnt -- java` + ask)
	s.wantArchived(java, "p.A", true)
	s.want("echo -n edited > conf/r;"+java+ask, "a\n[edited, a]")

	jartest.Write(s, s.path("conf/p/A.class"), []byte(jartest.Class("p/A", "conf")))
	cold("comes before jars that have", "conf\n[edited, a]")
	s.want("jarfs warm mnt -- java Probe 'fields p.B' 2>&1 | grep -c 'use the archive yet: the directory'", "1")
	s.sh("rm -r conf/p; echo half > optional.jar")
	cold("which a manifest names", "a\n[edited, a]")
	s.jar("optional.jar", "r", "optional") // which makes it another chain
	s.want(java+ask, "a\n[edited, a, optional]")
	s.wantArchived(java, "p.A", false)
	s.sh("rm optional.jar; jarfs warm mnt -- java" + ask + "; cp linking.jar mnt/")
	cold("in its Class-Path", "a\n[edited, a]")
	s.sh("rm mnt/linking.jar")
	s.wantArchived(java, "p.A", true)

	s.sh(`jarfs unmount mnt; jarfs mount mnt --parent conf:a.jar --child "first.jar:$PROBE" --order child-first`)
	cold("comes before the parents", "first\n[edited, a]")
	s.refused("jarfs warm mnt -- java Probe", "child-first")
}
