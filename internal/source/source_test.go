package source_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jarfs/internal/jartest"
	"jarfs/internal/source"
)

func workIn(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	for _, name := range []string{
		"lib/b.jar", "lib/a.jar", "lib/C.JAR", "lib/.d.jar", "lib/e.Jar", "lib/f.zip", "lib/g:h.jar",
		"x,y/p,q.jar", "my é/50%+.jar", "{v}[1]/v.jar", "deep/er/r.jar", "deep/s.jar", "colon:dir/t.jar", "copies/a 1.jar",
	} {
		jartest.Write(t, name, jartest.Deflated("name", name))
	}
	for name, text := range map[string]string{
		"classes/A.class": "", "bad.jar": "<html>", "args.txt": "-cp\n\"lib/a.jar:classes:lib/b.jar\"\n",
		"line.txt": "lib/b.jar:lib/a.jar\n", "windows.txt": "\ufeff# jars\r\nlib/b.jar\r\n\r\n  lib/a.jar \r\n",
		"maven.txt": "lib/b.jar:lib/a.jar\x1b[0m\x1b[0m\n\x1b[0m", "joined.txt": "\ufefflib/b.jar\n\ufefflib/a.jar",
		"filter.txt": "classpath=lib/b.jar:lib/a.jar", "quoted.txt": `"lib/b.jar:classes:lib/a.jar"`, "latin1.txt": "lib/a.jar\nmy \xe9/*",
		"utf16.txt": "\xff\xfe" + strings.Join(strings.Split("lib/b.jar\r\nlib/a.jar", ""), "\x00") + "\x00",
	} {
		jartest.Write(t, name, []byte(text))
	}
	if err := errors.Join(os.Symlink("lib/a.jar", "link.jar"), os.Symlink("deep/er", "short")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestClassPaths(t *testing.T) {
	dir := workIn(t)
	for _, c := range []struct{ text, want, warning string }{
		{text: "lib/b.jar:classes:lib/a.jar", want: "lib/b.jar classes lib/a.jar"},
		{text: "lib/*", want: "lib/.d.jar lib/C.JAR lib/a.jar lib/b.jar"},
		{text: "lib/*.jar,lib/f.zip", want: "", warning: "can't name"},
		{text: "lib/[ab].jar,lib/f.zip", want: "lib/a.jar lib/b.jar lib/f.zip"},
		{text: "deep/*.jar,deep/*/*", want: "deep/s.jar deep/er/r.jar"},
		{text: "lib/[!ag].jar", want: "lib/b.jar"},
		{text: "lib/b.jar:lib/?.jar:link.jar", want: "lib/b.jar lib/a.jar"},
		{text: "deep/*,classes", want: "deep/s.jar classes"},
		{text: "lib/b.jar, lib/a.jar", want: "lib/b.jar lib/a.jar"},
		{text: ":lib/b.jar::lib/a.jar:\n", want: "lib/b.jar lib/a.jar"},
		{text: "x,y/p,q.jar", want: "x,y/p,q.jar"},
		{text: "x,y/*:lib/a.jar", want: "x,y/p,q.jar lib/a.jar"},
		{text: "lib/a.jar,x,y/p,q.jar,lib/b.jar", want: "lib/a.jar x,y/p,q.jar lib/b.jar"},
		{text: "copies/* 1.jar", want: "copies/a 1.jar"},
		{text: "{v}[1]/*", want: "{v}[1]/v.jar"},
		{text: "~/lib/a.jar", want: "lib/a.jar"},
		{text: "link.jar:short/../s.jar", want: "lib/a.jar deep/s.jar"},
		{text: "classes:DIR/lib/a.jar", want: "classes lib/a.jar"},
		{text: "file:DIR/lib/b.jar,file://DIR/lib/a.jar:file://localhostDIR/deep/*", want: "lib/b.jar lib/a.jar deep/s.jar"},
		{text: "file://DIR/my%20%C3%A9/50%25+.jar,local://DIR/lib/a.jar", want: "my é/50%+.jar lib/a.jar"},
		{text: "file:DIR/my é/50%+.jar", want: "my é/50%+.jar"},
		{text: "@line.txt:classes", want: "lib/b.jar lib/a.jar classes"},
		{text: "@windows.txt", want: "lib/b.jar lib/a.jar"},
		{text: "@utf16.txt", want: "lib/b.jar lib/a.jar"},
		{text: "@maven.txt", want: "lib/b.jar lib/a.jar"},
		{text: "@joined.txt", want: "lib/b.jar lib/a.jar"},
		{text: "deep/./:deep/.//*", want: "deep deep/s.jar"},

		{"gone.jar,lib/a.jar", "lib/a.jar", `gone.jar": no such file`},
		{"bad.jar:lib/a.jar", "lib/a.jar", `bad.jar": not a whole jar`},
		{"classes/*:lib/a.jar", "lib/a.jar", "no jar matches"},
		{"lib", "lib", `lib/*"`},
		{"lib/a.jar:lib", "lib/a.jar lib", `lib/*"`},

		{"gone/*", "", `gone/*": no such file`},
		{"bad.jar", "", "not a whole jar"},
		{" : ", "", "empty"},
		{"@gone.txt", "", "gone.txt: no such file"},
		{"lib/a.jar,s3a://bucket:443/a.jar", "", `"s3a://bucket:443/a.jar" is not on this machine`},
		{"lib/a.jar:deep/**/*.jar", "", "does not expand"},
		{"classes:lib/{a,b}.jar", "", "does not expand"},
		{"@args.txt", "", `JVM option "-cp"`},
		{"@filter.txt", "", `"classpath=" is no part of a class path`},
		{"@quoted.txt", "", "leave out the quotes"},
		{"@latin1.txt", "", "is not UTF-8"},
		{"@lib/a.jar", "", "leave out the @"},
		{"classes:lib/a.jar;lib/b.jar", "", "join entries with ':'"},
		{"classes:lib/a.jar lib/b.jar", "", "join entries with ':'"},
		{"WARNING: log4j.properties is not found.\nlib/a.jar", "", "a line of a log"},
		{"classes:lib/a.jar # Hive", "", "a comment on a line of its own"},
		{"CP=lib/a.jar:classes", "", "leave out the NAME="},
		{"file://host/a.jar", "", "names a host"},
		{"file:DIR/colon%3Adir/t.jar", "", "can't name"},
	} {
		patterns, err := source.Parse(strings.ReplaceAll(c.text, "DIR", dir))
		var loaders *source.Loaders
		var warnings, paths []string
		if err == nil {
			loaders, err = source.Layers{Child: patterns}.Open("", time.Second)
		}
		if err != nil {
			warnings = []string{err.Error()}
		} else {
			warnings = loaders.Warnings
			for _, m := range loaders.Chain().Child {
				paths = append(paths, strings.TrimPrefix(m.Archive.Path(), dir+"/"))
			}
		}
		got, said := strings.Join(paths, " "), strings.Join(warnings, "\n")
		if got != c.want || (err != nil) != (c.want == "") || !strings.Contains(said, c.warning) || c.warning == "" && said != "" {
			t.Errorf("%q: got %q and %q; want %q and %q", c.text, got, said, c.want, c.warning)
		}
	}
}

func TestLibraries(t *testing.T) {
	dir := workIn(t)
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("HADOOP_CONF_DIR", dir)
	for _, c := range []struct{ url, env, want string }{
		{"", "", dir + "/.local/share/jarfs/library"},
		{"", "/env", "/env"},
		{"rel/", "/env", dir + "/rel"},
		{"~/lib", "", dir + "/lib"},
		{"./a:b", "", dir + "/a:b"},
		{"file:///a%20b", "", "/a b"},
		{"hdfs://localhost:1/lib/", "", "hdfs://localhost:1/lib"},
		{url: "s3a://bucket/lib"}, {url: "viewfs:///lib"}, {url: "localhost:8020/lib"}, {url: "hdfs//localhost/lib"}, {url: "file:lib"},
	} {
		t.Setenv("JARFS_LIBRARY", c.env)
		store, err := source.OpenLibrary(c.url, source.Transfer{})
		if (err != nil) != (c.want == "") || err == nil && store.String() != c.want {
			t.Errorf("%q: got %v, %v; want %q", c.url, store, err, c.want)
		}
	}
}
