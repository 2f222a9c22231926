package hdfs

import (
	"os/exec"
	"os/user"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"jarfs/integration/maven"
	"jarfs/internal/jartest"
)

func configuration(body ...string) string {
	return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + strings.Join(body, "\n") + "</configuration>"
}

func property(key, value string) string {
	return "<property><name>" + key + "</name><value>" + value + "</value></property>"
}

func include(href string) string { return `<xi:include href="` + href + `"/>` }

// writeFiles takes names and contents, in which DIR stands for the new directory.
func writeFiles(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		jartest.Write(t, dir+"/"+files[i], []byte(strings.ReplaceAll(files[i+1], "DIR", dir)))
	}
	return dir
}

func TestASiteIsReadAsHadoopReadsIt(t *testing.T) {
	t.Setenv("JARFS_SET", "env")
	t.Setenv("JARFS_EMPTY", "")
	t.Setenv("HADOOP_USER_NAME", "other")
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	core := func(body ...string) []string { return []string{"core-site.xml", configuration(body...)} }
	later := func(body ...string) []string {
		return append(core(body...), "hdfs-site.xml", configuration(property("k", "later")))
	}
	other := configuration(property("k", "other"))
	const fallback = `<xi:include href="o.xml"><xi:fallback><property name="k" value="fallback"/></xi:fallback></xi:include>`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + configuration(property("k", "é")))

	cases := []struct {
		want  string
		files []string
	}{
		{"padded", core(property("\n k ", "\n  padded\t\n"))},
		{"attribute", core(`<property name="k" value="attribute"/>`)},
		{"a&b<c>", core(property("k", "a&amp;<!-- comment -->b<![CDATA[<c>]]>"))},
		{"nested", core(configuration(property("k", "nested")))},
		{"kept", core(property("k", "kept"), property("k", ""))},
		{"later", later(property("k", "first"))},
		{"final", later("<property><name>k</name><value>final</value><final>true</final></property>")},
		{"", later(`<property name="k" final="true"/>`)},

		{"a-b", core(property("k", "${x}-${y${x}}"), property("x", "a"), property("ya", "b"))},
		{"a ${unset} ${x}", core(property("k", "${x} ${unset} ${x}"), property("x", "a"))},
		{"${k}", core(property("k", "${k}"))},
		{"env env d d []", core(property("k", "${env.JARFS_SET} ${env.JARFS_SET:-d} ${env.JARFS_EMPTY:-d} ${env.JARFS_UNSET-d} [${env.JARFS_EMPTY-d}]"))},
		{"${env.JARFS_UNSET}", core(property("k", "${env.JARFS_UNSET}"))},
		{me.Username, core(property("k", "${user.name}"))},

		{"other", append(core(property("k", "first"), include("o.xml")), "o.xml", other)},
		{"other", append(core(include("DIR/sub/o.xml")), "sub/o.xml", other)},
		{"other", append(core(include("file://DIR/o.xml")), "o.xml", other)},
		{"other", append(core(include("sub/a.xml")), "sub/a.xml", configuration(include("o.xml")), "o.xml", other)},
		{"error", append(core(include("DIR/sub/a.xml")), "sub/a.xml", configuration(include("o.xml")), "sub/o.xml", other)},
		{"other", append(core(include("o.xml"), include("o.xml")), "o.xml", other)},
		{"fallback", core(fallback)},
		{"other", append(core(fallback), "o.xml", other)},
		{"error", core(include("missing.xml"))},
		{"error", append(core(include("o.xml")), "o.xml", configuration(include("core-site.xml")))},

		{"é", []string{"core-site.xml", "\ufeff" + configuration(property("k", "é"))}},
		{"é", []string{"core-site.xml", utf16}},
		{"é", []string{"core-site.xml", `<?xml version="1.0" encoding="ISO-8859-1"?>` + configuration(property("k", "\xe9"))}},
		{"error", []string{"core-site.xml", "<configuration>" + property("k", "cut short")}},
		{"error", []string{"core-site.xml", ""}},
	}

	jars, err := maven.Jars("hadoop")
	if err != nil {
		t.Fatal(err)
	}
	// A small stack, since Hadoop follows a cycle of includes until that overflows.
	hadoop := exec.Command("java", "-Xss256k", "-XX:TieredStopAtLevel=1", "-cp", jars+"/*", "testdata/Get.java")
	hadoop.Env = append(hadoop.Environ(), "LC_ALL=C.UTF-8")
	var dirs []string
	for _, c := range cases {
		dirs = append(dirs, writeFiles(t, c.files...))
	}
	hadoop.Args = append(hadoop.Args, dirs...)
	out, err := hadoop.Output()
	if err != nil {
		t.Fatal(err)
	}
	theirs := strings.Split(strings.ReplaceAll(string(out), "e-acute", "é"), "\n")
	for i, c := range cases {
		ours := "error"
		if s, err := loadSite(dirs[i]); err == nil {
			ours = s.get("k")
		}
		if ours != c.want || theirs[i] != c.want {
			t.Errorf("%q: got %q, and Hadoop %q; want %q", c.files, ours, theirs[i], c.want)
		}
	}
}

func TestFindingTheSite(t *testing.T) {
	home := writeFiles(t, "etc/hadoop/hdfs-site.xml", configuration(property("k", "home")), "bad/core-site.xml", "<configuration>")
	t.Setenv("HADOOP_HOME", home)
	t.Setenv("HADOOP_CONF_DIR", "")
	if s, err := findSite(); err != nil || s.get("k") != "home" {
		t.Errorf("got %v, %v", s, err)
	}
	for dir, want := range map[string]string{
		home:                          "no core-site.xml or hdfs-site.xml",
		home + "/missing":             "no core-site.xml or hdfs-site.xml",
		home + "/bad":                 "bad/core-site.xml is not well-formed XML",
		home + "/bad/core-site.xml/.": "not a directory",
	} {
		t.Setenv("HADOOP_CONF_DIR", dir)
		if _, err := configure("hdfs:///lib", Options{}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "HADOOP_CONF_DIR") {
			t.Errorf("%s: got %v, want %q", dir, err, want)
		}
	}
}
