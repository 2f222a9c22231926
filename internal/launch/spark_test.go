package launch

import (
	"archive/zip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

// inSparkSite moves to a new directory that has the named files, and returns that.
func inSparkSite(t *testing.T, files ...string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for _, name := range files {
		jartest.Write(t, name, jartest.Deflated(jar.ManifestName, "Main-Class: Main\n", name, ""))
	}
	return dir
}

func realFields(text string) []string { return RealEntries(strings.Fields(text)) }

func TestSparkSettingsHaveSparksPrecedence(t *testing.T) {
	inSparkSite(t)
	jartest.Write(t, "conf/spark-defaults.conf", []byte("# spark.jars no\r\nspark.master:yarn\r\n=\r\nspark.j\\u0061rs  é.jar, \\\r\n  \\ud83d\\ude00.jar ,\t\r\n"))
	jartest.Write(t, "own", []byte("spark.jars=own.jar\nspark.submit.deployMode cluster \n"))
	for _, c := range []struct{ options, env, args, want string }{
		{args: "app.jar --jars mine", want: "[é.jar 😀.jar] yarn false false"},
		{args: "--properties-file own app.jar", want: "[own.jar]  true false"},
		{args: "--load-spark-defaults --properties-file=own app.jar", want: "[own.jar] yarn true false"},
		{args: "--properties-file own -c spark.jars=a --conf spark.jars=b=c --deploy-mode client spark-shell", want: "[b=c] local[*] false false"},
		{args: "--jars a --jars b --conf spark.jars=c --master local app.jar", want: "[b] local false false"},
		{env: "MASTER=local", args: "--conf spark.jars= app.jar", want: "[] yarn false false"},
		{env: "SPARK_CONF_DIR=none MASTER=local DEPLOY_MODE=cluster", options: "-Dspark.jars=d", args: "app.jar", want: "[d] local true false"},
		{env: "SPARK_CONF_DIR=none SPARK_REMOTE=sc://h", args: "app.jar", want: "[]  false true"},
		{env: "SPARK_CONF_DIR=none SPARK_CONNECT_MODE=1", args: "app.jar", want: "[]  false true"},
		{env: "SPARK_CONF_DIR=none SPARK_CONNECT_MODE=1", args: "-c spark.api.mode=classic app.jar", want: "[]  false false"},
	} {
		env := map[string]string{"SPARK_HOME": "."}
		for variable := range strings.FieldsSeq(c.env) {
			name, value, _ := strings.Cut(variable, "=")
			env[name] = value
		}
		s, err := readSparkSettings(parseSubmission(strings.Fields(c.args)), JVM{Options: strings.Fields(c.options)}, func(name string) string { return env[name] })
		if got := fmt.Sprintf("%s %s %t %t", s.list("spark.jars"), s.master, s.cluster, s.connect); err != nil || got != c.want {
			t.Errorf("%s %s: got %q and %v, want %q", c.env, c.args, got, err, c.want)
		}
	}
}

func TestParentsTakeThePlaceOfSparksJars(t *testing.T) {
	dir := inSparkSite(t, "j/a.jar", "j/slf4j.jar", "j/spark-core_2.jar", "conf/x", "hadoop/x", "dist/d.jar", "extra.jar", "other/spark-core_3.jar")
	const usual = "conf/ j/slf4j.jar j/* hadoop/ dist/*"
	for _, c := range []struct{ classPath, parents, want, warning string }{
		{usual, "j/*", "conf j/a.jar j/slf4j.jar j/spark-core_2.jar hadoop dist/d.jar", ""},
		{usual, "hadoop j/spark-core_2.jar j/a.jar conf dist/*", "conf j/spark-core_2.jar j/a.jar j/slf4j.jar hadoop dist/d.jar", ""},
		{usual, "extra.jar j/*", "conf extra.jar j/a.jar j/slf4j.jar j/spark-core_2.jar hadoop dist/d.jar", "a remote executor will lack it"},
		{usual, "extra.jar", "conf j/slf4j.jar j/a.jar j/spark-core_2.jar hadoop dist/d.jar extra.jar", "a remote executor will lack it"},
		{usual, "dist/* j/*", "conf j/a.jar j/slf4j.jar j/spark-core_2.jar hadoop dist/d.jar", "the other way round"},
		{"j/spark-core_2.jar . missing/ j/*", "j/*", "j/spark-core_2.jar . j/a.jar j/slf4j.jar", "the other way round"},
		{usual, "other/*", "", "the launcher is that of"},
		{"conf/ dist/*", "j/*", "", "no directory of Spark's jars"},
	} {
		path, err := placeParents(strings.Fields(c.classPath), realFields(c.parents))
		said := strings.Join(path.warnings(sparkSettings{master: "yarn"}), "\n")
		if err != nil {
			said = err.Error()
		}
		if fmt.Sprint(path.entries) != fmt.Sprint(realFields(c.want)) || !strings.Contains(said, c.warning) || c.warning == "" && said != "" {
			t.Errorf("%s with the parents %s: got %s and %q", c.classPath, c.parents, strings.ReplaceAll(fmt.Sprint(path.entries), dir, ""), said)
		}
	}

	path, err := placeParents(strings.Fields(usual), realFields("j/* extra.jar"))
	settings := sparkSettings{master: "yarn", cluster: true, values: map[string]string{"spark.executor.extraClassPath": "extra.jar"}}
	if warnings := path.warnings(settings); err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "a remote driver") {
		t.Errorf("with the parent installed for executors: got %q and %v", warnings, err)
	}
}

func TestSparksOwnJarsAreKnownInAnotherUsersMount(t *testing.T) {
	dir := inSparkSite(t, "j/spark-core_2.13.jar", "extra.jar")
	core := dir + "/j/spark-core_2.13.jar"
	c := Chain{Parents: []string{"/m/1/spark-core_2.13.jar", "/m/2/extra.jar"}, Origins: map[string]string{"/m/1/spark-core_2.13.jar": core, "/m/2/extra.jar": dir + "/extra.jar"}}
	classPath := []string{"j/*"}
	if path, err := placeParents(classPath, c.parentsAmong(classPath)); err != nil || fmt.Sprint(path.entries) != fmt.Sprint([]string{core, "/m/2/extra.jar"}) {
		t.Errorf("got %q and %v", path.entries, err)
	}
}

func TestTheChildGoesInSparksJars(t *testing.T) {
	dir := inSparkSite(t, "state/app.jar", "state/lib.jar", "mnt/app.jar", "mnt/lib.jar", "mnt/new.jar", "mnt/.jarfs.jar",
		"user/lib.jar", "user/app.jar", "cache/fetched.jar", "a b/c.jar", "classes/x", "classes/.hidden", "run/x")
	if err := os.Link("state/app.jar", "app.jar"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ child, args, want string }{
		{"state/*", "mnt/app.jar mnt/lib.jar", "--jars state/lib.jar state/app.jar mnt/lib.jar"},
		{"state/*", "file://" + dir + "/mnt/lib.jar", "--class Main --jars state/app.jar,state/lib.jar spark-internal"},
		{"state/*", "--class C --jars mnt/lib.jar,hdfs:/x.jar app.jar", "--class C --jars state/lib.jar,hdfs:/x.jar state/app.jar"},
		{"state/*", "--jars user/l*.jar user/app.jar", "--jars copy:app-*.jar,copy:lib-*.jar,user/l*.jar user/app.jar"},
		{"state/*", "--files local:/x#lib.jar job.py", "--files local:/x#lib.jar --jars state/app.jar,copy:lib-*.jar job.py"},
		{"cache/* a?b/* classes", "spark-shell", "--jars copy:fetched.jar,copy:c.jar,copy:classes.jar spark-shell; lacks what is hidden"},
		{"state/*", "mnt/new.jar", "; was not a staged jar"},
		{"state/*", "--master spark://h --deploy-mode cluster app.jar", "; does not send the driver"},
	} {
		r := sparkRun{dir: dir + "/run", Plan: Plan{Mount: dir + "/mnt", Cache: dir + "/cache", Chain: Chain{Child: realFields(c.child), Staged: realFields("state/*")}}}
		submit := parseSubmission(strings.Fields(c.args))
		settings, err := readSparkSettings(submit, JVM{}, func(string) string { return "" })
		if err != nil {
			t.Fatal(err)
		}
		warnings, err := r.addChild(&submit, settings, nil)
		got := strings.Join(submit.args(), " ")
		if err != nil {
			got, warnings = "", []string{err.Error()}
		}
		for _, path := range strings.FieldsFunc(got, func(r rune) bool { return r == ' ' || r == ',' }) {
			if strings.HasPrefix(path, r.dir) {
				got = strings.Replace(got, path, describeCopy(t, path), 1)
			}
		}
		want, warning, _ := strings.Cut(c.want, "; ")
		if got = strings.ReplaceAll(got, dir+"/", ""); got != want || !strings.Contains(strings.Join(warnings, ""), warning) || warning == "" && warnings != nil {
			t.Errorf("%s: got %q and %q, want %q", c.args, got, warnings, c.want)
		}
	}
}

func TestShippedJarsGiveTheSameClassesInAnyOrder(t *testing.T) {
	dir := inSparkSite(t)
	jartest.Write(t, "a.jar", jartest.Deflated(jar.ManifestName, "Class-Path: b.jar\n", "A.class", "", "module-info.class", ""))
	jartest.Write(t, "b.jar", jartest.Deflated("A.class", "", "META-INF/versions/11/A.class", "", "B.class", "", "META-INF/versions/11/B.class", "", "module-info.class", ""))
	jartest.Write(t, "c/B.class", nil)
	jartest.Write(t, "c/C.class", nil)
	out := shipment{run: sparkRun{dir: dir}, names: map[string]bool{}, classes: map[string]bool{}}
	for i, want := range []string{"A.class META-INF/MANIFEST.MF module-info.class", "B.class META-INF/versions/11/B.class module-info.class", "C.class"} {
		path, err := out.add(realFields("a.jar b.jar c")[i])
		if err != nil {
			t.Fatal(err)
		}
		a, err := jar.Open(path, jar.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer a.Close()
		var names []string
		for e := range a.Entries() {
			names = append(names, e.Name())
		}
		if slices.Sort(names); strings.Join(names, " ") != want || len(a.ClassPath()) > 0 {
			t.Errorf("%s has %q and the Class-Path %q, want %q and none", path, names, a.ClassPath(), want)
		}
	}
}

// describeCopy checks that a copy is a jar, and has a * for the suffix that made its name unique.
func describeCopy(t *testing.T, path string) string {
	t.Helper()
	if content, err := zip.OpenReader(path); err != nil || len(content.File) == 0 || content.Close() != nil {
		t.Errorf("%s is no jar with files: %v", path, err)
	}
	if stem, _, suffixed := strings.Cut(filepath.Base(path), "-"); suffixed {
		return "copy:" + stem + "-*.jar"
	}
	return "copy:" + filepath.Base(path)
}

func TestTheHookWorksUnderOddPathsAndKeepsTheUsersOwn(t *testing.T) {
	dir := inSparkSite(t) + "/a \"b\" $c `d` \\e"
	r := sparkRun{dir: dir, BashEnv: "$OWN rc"}
	for name, text := range map[string][]byte{
		r.hook():      r.hookText("echo"),
		"my rc":       []byte("echo own"),
		"spark-class": []byte("set -e\nCMD=()\nCMD=(java 'x  y')\nexec \"${CMD[@]}\""),
	} {
		jartest.Write(t, name, text)
	}
	cmd := exec.Command("bash", "spark-class")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "OWN=my", bashEnv + "=" + r.hookVariable()}
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "own\nspark-driver "+dir+" java x  y\n" {
		t.Errorf("got %q and %v", out, err)
	}
}
