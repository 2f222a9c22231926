package integration

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"jarfs/integration/pyspark"
	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

// These match the jars that a test has no use for, and that would only make its warming slow.
const (
	beyondSQL  = `^(rocksdb|breeze|spire|cats|algebra|kubernetes|vertx|arpack|lapack|netty-(codec-native|tcnative-boring)|spark-(mllib|graphx|kubernetes|pipelines))`
	beyondCore = beyondSQL + `|^(hive|derby|datanucleus|parquet|orc|arrow|icu4j|curator|zookeeper|scala-compiler|spark-(catalyst|sql|connect|hive|repl|streaming))`
)

const hiveClass = "org.apache.hadoop.hive.ql.metadata.Hive"

// installSpark makes spark/ a real Spark less some jars, with its settings in conf/ and SparkProbe in app.jar.
func (s *site) installSpark(without string) {
	s.Helper()
	home, err := pyspark.Home()
	s.must(err)
	jars, err := filepath.Glob(home + "/jars/*.jar")
	s.must(err)
	s.must(os.MkdirAll(s.path("spark/jars"), 0o755))
	unwanted := regexp.MustCompile(without)
	for _, path := range jars {
		if name := filepath.Base(path); !unwanted.MatchString(name) {
			s.must(os.Symlink(path, s.path("spark/jars/"+name)))
		}
	}
	for _, dir := range []string{"/bin", "/python"} {
		s.must(os.Symlink(home+dir, s.path("spark"+dir)))
	}
	s.write("conf/spark-defaults.conf", "spark.ui.enabled false\nspark.sql.shuffle.partitions 1\nspark.master local[1]\n")
	s.must(os.Mkdir(s.path("tmp"), 0o700))
	s.env = append(s.env, "SPARK_HOME="+s.path("spark"), "SPARK_CONF_DIR="+s.path("conf"), "SPARK_LOCAL_IP=127.0.0.1", "TMPDIR="+s.path("tmp"),
		"SPARK_SUBMIT_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xlog:class+load:file=loaded::filecount=0",
		"PYTHONPATH="+home+"/python/lib/pyspark.zip", "PYSPARK_PYTHON=python3", "PYSPARK_DRIVER_PYTHON=python3", "PYSPARK_DRIVER_PYTHON_OPTS=-i")
	s.compile("spark/jars/*", "Probe", "SparkProbe")
	s.write("classes/SparkProbe.txt", "once")
	s.sh("jar cfe app.jar SparkProbe -C classes .; rm -r classes")
}

func (s *site) write(name, text string) {
	s.Helper()
	jartest.Write(s, s.path(name), []byte(text))
}

// spark runs a script, and returns its stdout and what jarfs said. It waits for the JVMs that outlive a launcher.
func (s *site) spark(script string) (stdout, said string) {
	s.Helper()
	var stderr bytes.Buffer
	cmd := s.command(script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s\n%s", script, err, out, &stderr)
	}
	s.await("Spark to end", func() bool { return len(s.processes()) == 0 })
	return strings.TrimSpace(string(out)), strings.Join(regexp.MustCompile(`(?m)^jarfs: warning: .*`).FindAllString(stderr.String(), -1), "\n")
}

// wantSpark runs a script that must print just those lines, and get no warning from jarfs.
func (s *site) wantSpark(script string, lines ...string) {
	s.Helper()
	if out, warnings := s.spark(script); out != strings.Join(lines, "\n") || warnings != "" {
		s.Fatalf("%s:\n%s\n%s\nwant:\n%s", script, warnings, out, strings.Join(lines, "\n"))
	}
}

// wantSparkArchived looks at the last driver.
func (s *site) wantSparkArchived(want bool) {
	s.Helper()
	if line := s.sh("grep -F ' org.apache.spark.SparkContext source' loaded; rm loaded"); strings.Contains(line, "shared objects file") != want {
		s.Fatalf("want Spark's classes from the archive: %t, and got %s", want, line)
	}
}

func TestEachOfSparksLaunchersWarmedAndNot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	watched := make(chan string)
	go func() { watched <- s.watchPorts() }()
	t.Cleanup(func() { <-watched })
	s.installSpark(beyondSQL)

	// Each of the user's directories shares a file with the next, and the last with a jar of the child.
	for dir, files := range map[string]string{"extra": "a", "conf": "a b", "hadoop": "b c", "dist": "c d"} {
		for name := range strings.FieldsSeq(files) {
			s.write(dir+"/"+name, dir)
		}
	}
	s.write("conf/rootdoc.txt", "conf")                                // Scala's jars have one
	s.write("hadoop/common-version-info.properties", "version=hadoop") // Hive fails if this beats Hadoop's own
	s.write("bashenv", "export FROM_BASH_ENV=yes")
	s.env = append(s.env, "HADOOP_CONF_DIR="+s.path("hadoop"), "SPARK_DIST_CLASSPATH="+s.path("dist"), "BASH_ENV="+s.path("bashenv"))
	s.sh(`echo 'spark.driver.extraClassPath extra:.
		spark.jars user/util.jar
		spark.executor.extraJavaOptions -XX:TieredStopAtLevel=1' >> conf/spark-defaults.conf`)

	// The child's jars hide each other's classes, and these executors have an order of their own.
	s.classJar("user/util.jar", "user", "User")
	s.classJar("one/util.jar", "one", "One First", "d", "child")
	s.classJar("a,b c#d[1]*%41é.jar", "odd", "Odd First One Packed")
	s.classJar("staged.jar", "staged", "Staged First One Packed Odd "+strings.ReplaceAll(hiveClass, ".", "/"))
	s.classJar("lib/first.jar", "first", "First")
	s.write("classes/Packed.class", jartest.Class("Packed", "packed"))
	s.sh(`jarfs mount mnt --parent 'spark/jars/*' --child lib/first.jar:one/util.jar:classes; cp app.jar a,b*.jar staged.jar mnt/`)

	const classes = "First One Packed Odd Staged User"
	launchers := func(verb string, warmed bool) {
		t.Helper()
		s.wantSpark(`jarfs run mnt -- spark/bin/spark-submit --master 'local-cluster[1,1,1024]' mnt/app.jar `+
			`'resources a' 'resources b' 'resources c' 'resources d' 'resource rootdoc.txt' 'resources SparkProbe.txt' `+
			`'method `+hiveClass+` getWithoutRegisterFns' 'env BASH_ENV' 'env FROM_BASH_ENV' 'setting spark.driver.extraClassPath' `+
			`'executor `+classes+`' 'naming .cache/jarfs/' 'executor-has .cache/jarfs/' 'exit 7' || echo $?`,
			"[extra, conf]", "[conf, hadoop]", "[hadoop, dist]", "[dist, child]", "conf", "[once]",
			"true", s.path("bashenv"), "yes", "extra:.", "[first, one, packed, odd, staged, user]", "[]", "false", "7")
		s.wantSparkArchived(warmed)

		s.wantSpark(`jarfs run mnt -- spark/bin/spark-shell <<< 'println("\nsaw " + classOf[Staged].getFields.head.getName + spark.range(3).count)' | grep ^saw`, "saw staged3")
		s.wantSparkArchived(warmed)

		s.wantSpark(`jarfs run mnt -- spark/bin/pyspark --driver-library-path /nowhere <<< '`+
			`print("saw", spark._jvm.SparkProbe.fields("Staged"), sc.parallelize([0], 1).map(lambda _: "merged-" in __import__("os").environ["PYTHONPATH"]).collect())' | grep ^saw`,
			"saw staged [False]")
		s.wantSparkArchived(warmed)

		s.wantSpark(`jarfs `+verb+` mnt -- spark/bin/spark-sql -e "create table if not exists t (n int) stored as textfile; insert overwrite t values (20), (22); `+
			`select sum(n), reflect('SparkProbe', 'fields', 'Odd') from t"`, "42\todd")
		s.wantSparkArchived(warmed)
		s.want("ls tmp | grep jarfs || true", "")
	}
	launchers("warm", false)
	launchers("run", true)

	// The same warming serves java.
	s.sh("java -Xlog:class+load:file=loaded @mnt/.jarfs/args Probe 'fields org.apache.spark.SparkContext'")
	s.wantSparkArchived(true)
}

func TestSparksSettingsKeepTheirPrecedence(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.installSpark(beyondCore)
	for _, name := range []string{"defaults", "file", "conf", "flag", "early", "late"} {
		s.jar(name+".jar", "from", name)
	}
	s.write("own.conf", "spark.jars = \\\r\n  file.jar \r\n")
	s.write("conf/spark-env.sh", "exec 2> redirected")
	s.sh("echo spark.jars defaults.jar >> conf/spark-defaults.conf; jarfs mount mnt --parent 'spark/jars/*'; cp early.jar app.jar late.jar mnt/")
	const run = "jarfs run mnt -- spark/bin/spark-submit "
	for arguments, last := range map[string]string{
		"mnt/app.jar":                        "defaults",
		"--properties-file own.conf app.jar": "file",
		"--properties-file own.conf -c spark.jars=conf.jar mnt/app.jar":  "conf",
		"--jars 'mnt/*.jar,flag.jar' -c spark.jars=conf.jar mnt/app.jar": "flag",
	} {
		s.wantSpark(run+arguments+" 'resources from' 'resources SparkProbe.txt'", "[early, late, "+last+"]", "[once]")
	}
	s.sh("test -s redirected; rm conf/spark-env.sh")

	// A signal reaches the driver, and its status comes back.
	cmd := s.command("exec " + run + "mnt/app.jar 'resource from' wait")
	out, err := cmd.StdoutPipe()
	s.must(err)
	s.must(cmd.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	s.must(cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); line != "early\n" || cmd.ProcessState.ExitCode() != 128+int(syscall.SIGTERM) {
		t.Errorf("the driver printed %q, and ended with %v", line, err)
	}

	s.refused(run+"--master spark://127.0.0.1:1 --deploy-mode cluster mnt/app.jar", "does not send the driver local files")
	s.refused(run+"--remote sc://127.0.0.1:1 mnt/app.jar", "under Spark Connect")
	s.refused("jarfs run mnt -- spark/bin/pyspark --remote sc://127.0.0.1:1", "under Spark Connect")
	s.write("vendor/spark-submit", "#!/bin/sh\nunset BASH_ENV\nexec spark/bin/spark-submit \"$@\"")
	s.refused("chmod +x vendor/*; jarfs run mnt -- vendor/spark-submit app.jar", "ran without the mount's jars")
	s.refused("jarfs run mnt -- vendor/spark-submit --class Missing app.jar", "ran without the mount's jars")
	s.want("ls tmp | grep jarfs || true", "")

	// So does the one that can't be caught.
	cmd = s.command("exec " + run + "mnt/app.jar 'resource from' wait")
	out, err = cmd.StdoutPipe()
	s.must(err)
	s.must(cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	s.must(errors.Join(err, cmd.Process.Kill()))
	_ = cmd.Wait() // it was killed
	s.await("the driver to end", func() bool { return len(s.processes()) == 0 })
}

func TestPythonJobsAndSettingsThatCouldLoseTheHook(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.installSpark(beyondCore)
	// Its Class-Path makes jarfs send a copy, and executors refuse two files of one name that differ.
	s.classJar("both.jar", "both", "Both", jar.ManifestName, "Class-Path: missing.jar\n", "shipped.py", "word = 'shipped'", "job.py", `
from pyspark import SparkContext
sc = SparkContext()
print(sc._jvm.SparkProbe.fields("Both"), sc.parallelize([0], 1).map(lambda _: __import__("shipped").word).collect())`)
	s.sh("jarfs mount mnt --parent 'spark/jars/*' --child app.jar:both.jar")
	s.wantSpark("jarfs run mnt -- spark/bin/spark-submit --master 'local-cluster[1,1,1024]' --py-files both.jar mnt/job.py", "both ['shipped']")

	// A java that only shows what Spark's scripts would have started.
	s.write("jdk/bin/java", "#!/bin/sh\ncase $* in *launcher.Main*) exec java \"$@\" ;; esac\necho \"${BASH_ENV-none} $*\"")
	s.write("python", "#!/bin/sh\nexec spark/bin/spark-submit pyspark-shell")
	s.write("conf/spark-env.sh", "export BASH_ENV=/later")
	s.sh("chmod +x jdk/bin/java python")
	for _, launcher := range []string{"pyspark", "spark-shell"} {
		s.want("env SHELLOPTS=braceexpand JAVA_HOME=$PWD/jdk PYSPARK_DRIVER_PYTHON=./python jarfs run mnt -- spark/bin/"+launcher+
			" < /dev/null | grep -c '^/later .* --jars [^ ]*app.jar'", "1")
	}
}

func TestSparkOnAChildFirstMountWithAnotherParent(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.installSpark(beyondCore)
	s.classJar("parent.jar", "parent", "p/Both p/Parent")
	s.classJar("child.jar", "child", "p/Both", "r", "child")
	s.classJar("loser.jar", "loser", "p/Both", "r", "loser")
	const mount = "jarfs mount mnt --parent 'spark/jars/*:parent.jar' --child app.jar:child.jar:loser.jar --order child-first"
	const run, questions = "jarfs run mnt -- spark/bin/spark-submit ", " app.jar 'fields p.Both' 'fields p.Parent' 'setting spark.executor.userClassPathFirst'"
	s.sh(mount)
	// A child-first executor has an order of its own even in the driver's JVM, for the user's jars too.
	s.classJar("user/0.jar", "user", "p/Both")
	s.sh("for i in 1 2 3 4 5 6 7; do cp user/0.jar user/$i.jar; done")
	out, warnings := s.spark(run + "--jars 'user/*.jar'" + questions + " 'executor p.Both'")
	if out != "child\nparent\ntrue\n[child]" || !strings.Contains(warnings, `loser.jar" has files that`) {
		t.Errorf("the job printed:\n%s\n%s", out, warnings)
	}

	out, warnings = s.spark(run + "--master 'local-cluster[1,1,1024]' -c spark.driver.userClassPathFirst=false" + questions)
	if out != "parent\nparent\ntrue" || !regexp.MustCompile(`parent.jar" is no part of Spark.*\n.*overrules the mount's --order.*\n.*loser.jar" has files that`).MatchString(warnings) {
		t.Errorf("the job printed:\n%s\n%s", out, warnings)
	}
	s.refused("jarfs unmount mnt; "+mount+" --protect p; "+run+questions, "--protect changes which classes win")
}

// Java 25 has more to say about an archive and Spark's module options, and would say it on stdout.
func TestWarmedSparkOnJDK25(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.installSpark(beyondCore)
	s.env = append(s.env, "JAVA_HOME="+jdk25(t))
	// Only the application is staged, since this Spark's Hadoop fails on any --jars under Java 25.
	s.sh("jarfs mount mnt --parent 'spark/jars/*'; cp app.jar mnt/")
	for _, verb := range []string{"warm", "run"} {
		s.wantSpark("jarfs "+verb+" mnt -- spark/bin/spark-submit --class SparkProbe mnt/app.jar 'setting java.specification.version' 'executor Missing'", "25", "[absent]")
		s.wantSparkArchived(verb == "run")
	}
}

func TestJobOnYARNThroughRun(t *testing.T) {
	s := newSite(t)
	y, _ := s.yarn("SparkSubmit", "yarn.ApplicationMaster", "YarnCoarseGrainedExecutorBackend")
	s.installSpark(beyondCore)
	s.compile("spark/jars/*", "Witness", "SparkWitness")
	s.sh(`jar cf witness.jar -C classes .; rm -r classes; echo 'spark.master yarn
		spark.yarn.jars local:'$PWD'/spark/jars/*
		spark.yarn.populateHadoopClasspath false
		spark.executor.instances 1' >> conf/spark-defaults.conf`)
	jars, classes, answers := s.awkwardJars()
	s.sh("jarfs mount mnt --parent 'spark/jars/*' " + strings.Replace(jars, "--parent", "--child", 1) + "; cp witness.jar mnt/")
	s.sh("jarfs warm mnt -- spark/bin/spark-submit --master local --class SparkWitness mnt/witness.jar local.out App; rm loaded")

	// Spark uploads these itself, so they are the job's own, and Witness says where.
	submitted := s.submit(`jarfs run mnt -- spark/bin/spark-submit --deploy-mode cluster --class SparkWitness mnt/witness.jar "$PWD/cluster.out"` + classes +
		"; sed 's/ in .*/ PUBLIC/' cluster.out")
	s.must(y.StartNode())
	submitted.wantSaw(answers)
	s.sh("grep -F ' org.apache.spark.deploy.SparkSubmit source: shared objects file' loaded")
	s.want("cat cluster/containers/*/*/launch_container.sh | grep -cF .cache/jarfs/ || true", "0")
}
