package conflict

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve"
	"jarfs/resolve/jar"
)

func member(t *testing.T, name string, content []byte) resolve.Member {
	t.Helper()
	a, err := jar.Open(jartest.Write(t, filepath.Join(t.TempDir(), name), content), jar.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return resolve.Member{Archive: a}
}

func find(t *testing.T, options Options, layer ...resolve.Member) *Report {
	t.Helper()
	report, err := Find(resolve.NewView(resolve.Chain{Child: layer}, 0), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestCopiesAreIdenticalByTheirBytes(t *testing.T) {
	const one, other = "plumless", "buckeroo"
	if crc32.ChecksumIEEE([]byte(one)) != crc32.ChecksumIEEE([]byte(other)) {
		t.Fatal("the two texts are meant to have one CRC")
	}
	dir := t.TempDir()
	jartest.Write(t, dir+"/same", []byte(one))
	jartest.Write(t, dir+"/crc", []byte(other))
	loose, err := jar.Open(dir, jar.Options{})
	if err != nil {
		t.Fatal(err)
	}
	report := find(t, Options{All: true},
		member(t, "a.jar", jartest.Stored("same", one, "crc", one)), member(t, "b.jar", jartest.Stored("same", one, "crc", other)),
		member(t, "c.jar", jartest.Deflated("same", one, "crc", other)), resolve.Member{Archive: loose})
	if text := report.String(); len(report.Pairs) != 3 || strings.Count(text, "  crc differs\n  same is identical\n") != 3 {
		t.Error(text)
	}
}

func TestACopyThatCannotBeReadFailsTheCheck(t *testing.T) {
	class := jartest.Class("A", "field")
	damaged := member(t, "b.jar", jartest.Stored("A.class", class))
	if err := os.Truncate(damaged.Archive.Path(), 40); err != nil {
		t.Fatal(err)
	}
	report := find(t, Options{}, member(t, "a.jar", jartest.Stored("A.class", class)), damaged)
	if report.Failures() != 1 || !strings.Contains(report.String(), "cut short") {
		t.Error(report)
	}
}

func TestVersionsOfOneArtifact(t *testing.T) {
	pom := func(artifact, version string) []string {
		return []string{"META-INF/maven/g/" + artifact + "/pom.properties", "version=" + version + "\r\n"}
	}
	for _, c := range []struct {
		first, second string
		files         []string // of the second, which has org/x/A too
		want          string
	}{
		{"guava-14.0.1.jar", "guava-33.4.8-jre.jar", nil, "guava"},
		{"hive-exec-2.3.10-core.jar", "hive-exec-2.3.8.jar", nil, "hive-exec"},
		{"app-1.0-SNAPSHOT.jar", "app-1.0.jar", nil, "app"},
		{"app-1.0-RC1.jar", "app-1.0-RC2.jar", nil, "app"},
		{"spark-sql_2.12-3.5.0.jar", "spark-sql_2.13-3.5.0.jar", nil, "spark-sql"},
		{"gson-2.11.0.jar", "com.google.code.gson_gson-2.9.0.jar", nil, "gson"},
		{"commons-io-2.21.0.jar", "commons-io_commons-io-2.16.1.jar", nil, "commons-io"},
		{"error_prone_annotations-2.1.jar", "com.google.errorprone_error_prone_annotations-2.2.jar", nil, "error_prone_annotations"},
		{"kafka-0-10_2.12-3.5.0.jar", "org.apache.spark_kafka-0-10_2.12-3.5.1.jar", nil, "kafka"},
		{"hadoop-2.7.0-mapr-1808.jar", "hadoop-2.7.0-mapr-1901.jar", nil, "hadoop"},
		{"spark-3.5-bigquery-0.36.1.jar", "spark-3.5-bigquery-0.41.0.jar", nil, "spark-3.5-bigquery"},
		{"spark-3.5-bigquery-0.36.1.jar", "spark-3.3-spanner-1.0.0.jar", nil, ""},
		{"guava-14.0.1.jar", "renamed.jar", pom("guava", "33"), "guava"},
		{"guava-14.0.1.jar", "fat.jar", append(pom("guava", "33"), pom("other", "1")...), ""},
		{"guava-14.0.1.jar", "shaded-1.jar", pom("guava", "33"), ""},
		{"log4j-1.2.17.jar", "log4j-1.2-api-2.24.3.jar", pom("log4j-1.2-api", "2.24.3"), ""},
		{"netty-4.2.7.Final-linux-x86_64.jar", "netty-4.2.7.Final-osx-aarch_64.jar", nil, ""},
		{"app-1.0.jar", "app-1.0-tests.jar", nil, ""},
	} {
		report := find(t, Options{}, member(t, c.first, jartest.Stored("org/x/B", "")),
			member(t, c.second, jartest.Stored(append(c.files, "org/x/A", "")...)))
		got := ""
		for _, a := range report.Artifacts {
			got += a.Name
		}
		if got != c.want {
			t.Errorf("%s and %s: got %q, want %q", c.first, c.second, got, c.want)
		}
	}
	report := find(t, Options{}, member(t, "annotations-17.jar", jartest.Stored("org/jetbrains/A", "")),
		member(t, "annotations-2.jar", jartest.Stored("software/amazon/A", "")))
	if len(report.Artifacts) > 0 {
		t.Error(report)
	}
}

func TestWhatIsMinor(t *testing.T) {
	for want, names := range map[bool]string{
		true: "LICENSE META-INF/LICENSE.txt META-INF/FastDoubleParser-NOTICE META-INF/ASL2.0 README.md META-INF/MANIFEST.MF META-INF/A.RSA " +
			"module-info.class p/package-info.class META-INF/versions/9/p/A.class META-INF/maven/g/a/pom.xml licenses/x.txt about.html " +
			"javax/xml/parsers/DocumentBuilderFactory.class git.properties",
		false: "License.class license/Check.class license.properties changelog.xml p/LICENSE log4j2.xml core-site.xml META-INF/native/lib.so " +
			"javax/xml/bind/JAXBContext.class",
	} {
		for name := range strings.FieldsSeq(names) {
			if isMinor(name) != want {
				t.Errorf("isMinor(%q) is %v", name, !want)
			}
		}
	}
}

func TestIgnore(t *testing.T) {
	for want, globs := range map[bool]string{
		true:  "a.b.C a.b.C$D a.b.* a.* a/b/C.class a/b/* a/** **/C$D.class **/a/b/* lib-?.jar /x/*.jar a. a/b/ z,a.b.C slf4j/lib-1.jar ./slf4j/*.jar *lib*",
		false: "a.b a.b.D b.* a.b.C$E lib a+b.* lib-??.jar *slf4j* 4j/lib-1.jar",
	} {
		for glob := range strings.FieldsSeq(globs) {
			ignore, err := ParseIgnore(glob)
			if matched := ignore.match("a/b/C$D.class", []*Jar{{Path: "/x/slf4j/lib-1.jar"}}); err != nil || (matched != nil) != want {
				t.Errorf("%s: got %v, %v", glob, matched, err)
			}
		}
	}
}

func TestTheReportStaysShortHoweverManyJarsClash(t *testing.T) {
	var layer []resolve.Member
	for i := range 100 {
		mark := fmt.Sprint("f", i)
		layer = append(layer, member(t, mark+".jar", jartest.Stored("A.class", jartest.Class("A", mark), "../"+mark, "")))
	}
	text := find(t, Options{}, layer...).String()
	if strings.Count(text, "\n") > 30 || !strings.Contains(text, "and 89 more pairs") || !strings.Contains(text, "and 90 more files") {
		t.Error(text)
	}
	if text := find(t, Options{All: true}, layer...).String(); strings.Count(text, " lacks int ") != 99 || strings.Count(text, "../") != 100 {
		t.Error(text)
	}
}

func TestADamagedClassFileNeverPanics(t *testing.T) {
	whole := []byte(jartest.Class("p/A", "one", "two"))
	if c, err := parseClass(whole); err != nil || len(c.members) != 2 || c.supertypes[0] != objectName {
		t.Fatalf("got %v, %v", c, err)
	}
	for i := range len(whole) - 2 { // the class's own attributes are not read
		if _, err := parseClass(whole[:i]); err == nil {
			t.Errorf("accepted the first %d bytes", i)
		}
		for value := range 256 {
			damaged := append([]byte{}, whole...)
			damaged[i] = byte(value)
			if c, err := parseClass(damaged); err == nil {
				for _, m := range c.members {
					_ = m.String()
				}
			}
		}
	}
}
