package integration

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"jarfs/integration/maven"
)

// fetch links a directory of Maven's jars into the site, under its name.
func (s *site) fetch(name string) {
	s.Helper()
	dir, err := maven.Jars(name)
	s.must(err)
	s.must(os.Symlink(dir, s.path(name)))
}

// A user's hive-exec 2.3.8 came ahead of Spark's 2.3.9, and jobs died of a NoSuchMethodError.
func TestSpark42539(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"spark", "hive-exec-2.3.8", "hive-exec-2.3.9"} {
		s.fetch(name)
	}
	const question = "'method org.apache.hadoop.hive.ql.metadata.Hive getWithoutRegisterFns'"
	// Hive's signatures need Hadoop and the like. Spark's own hive-exec must not be what answers.
	s.sh(`mkdir rest; ln -s "$PWD"/spark/*.jar rest/; rm rest/hive-exec-*`)
	s.want(`java -cp "hive-exec-2.3.8/*:hive-exec-2.3.9/*:rest/*:$PROBE" Probe `+question, "false")

	s.sh(`jarfs mount mnt --parent "hive-exec-2.3.9/*:rest/*:$PROBE"; cp hive-exec-2.3.8/hive-exec-2.3.8.jar mnt/`)
	s.wantStaged("hive-exec-2.3.8.jar uploaded")
	s.wantInEveryView(question, "true")
}

func TestASparkJobFromAMountWithItsJarsOnHDFS(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	s.fetch("spark")
	s.fetch("hive-exec-2.3.8")
	s.compile("spark/*", "Job")
	s.sh("jar cf app.jar -C classes .")

	s.want("jarfs mount mnt --parent 'spark/*' --library hdfs://"+lib+"; cp app.jar hive-exec-2.3.8/*.jar mnt/", "")
	if out := s.sh("SPARK_LOCAL_IP=127.0.0.1 java -cp mnt com.example.Job"); !strings.Contains(out, "rows [[0,166833], [1,166167], [2,166500]]") {
		t.Errorf("the job printed:\n%s", out)
	}
	s.sh(`grep -qP '^org/apache/hadoop/hive/ql/metadata/Hive.class\t.*/hive-exec-2.3.10-core.jar$' mnt/.jarfs/index`)
	s.sh("jarfs unmount mnt")

	s.run(c.Shell("-get", lib, "got"))
	s.sh("cmp app.jar got/app.jar; cmp hive-exec-2.3.8/*.jar got/hive-exec-2.3.8.jar")
}

func TestPromise1EveryClassOfSpark(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.fetch("spark")
	s.fetch("hive-exec-2.3.8")
	const classPaths = `spark=$(LC_ALL=C; echo spark/*.jar | tr ' ' :) hive=hive-exec-2.3.8/hive-exec-2.3.8.jar; `
	// With the child first, only its own classes can come out otherwise.
	for _, c := range []struct {
		order, jars string
		atLeast     int
	}{{"parent-first", "$spark:$hive", 100_000}, {"child-first", "$hive", 10_000}} {
		out := s.sh(classPaths + `jarfs mount mnt --parent 'spark/*' --child $hive --order ` + c.order + `
			java -cp "$PROBE:$spark" EveryClass mnt ` + c.jars + " " + c.order + ` $spark $hive; jarfs unmount mnt`)
		if compared, _ := strconv.Atoi(out); compared < c.atLeast {
			t.Errorf("%s: want only a count of over %d classes, and got:\n%.2000s", c.order, c.atLeast, out)
		}
	}
}

func TestPromise1SparkWithHiveAndLogging(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.fetch("spark")
	s.fetch("hive-exec-2.3.8")
	s.compile("spark/*", "HiveJob")
	s.sh("jar cf app.jar -C classes .; jarfs mount mnt --parent 'spark/*'; cp hive-exec-2.3.8/*.jar app.jar mnt/")
	run := func(options, sum string) {
		t.Helper()
		out := s.sh("SPARK_LOCAL_IP=127.0.0.1 java -XX:TieredStopAtLevel=1 -Xlog:class+load:file=loaded -cp mnt " +
			"--add-opens java.base/java.net=ALL-UNNAMED " + options + " HiveJob")
		if !regexp.MustCompile(`(?m)^[\d/]+ [\d:]+ WARN job: sum `+sum+`$`).MatchString(out) || strings.Contains(out, "ERROR") {
			t.Fatalf("the job printed:\n%s", out)
		}
	}
	const hiveFrom = `sed -n 's/.* org.apache.hadoop.hive.ql.metadata.Hive source: .*\/\(.\+\)/\1/p' loaded`
	run("", "42")
	s.want(hiveFrom, "mnt/")

	// This is the isolated loader of SPARK-42539. It finds the table that the first job made.
	run(`-Dspark.sql.hive.metastore.jars="$(cat mnt/.jarfs/classpath)"`, "84")
	s.sh(hiveFrom + " | grep -x hive-exec-2.3.10-core.jar")
}

func TestTheConflictsOfStockSparkFitOnAScreen(t *testing.T) {
	s := newSite(t)
	s.fetch("spark")
	s.fetch("hive-exec-2.3.8")
	report := s.sh("jarfs conflicts --parent 'spark/*' --check")
	if lines := strings.Split(report, "\n"); len(lines) > 24 || !strings.HasPrefix(report, "hive-common-2.3.10.jar (parent) hides hive-storage-api") {
		t.Errorf("the report is:\n%s", report)
	}
	s.want("jarfs conflicts --parent 'spark/*' --child 'hive-exec-2.3.8/*' --check 2>&1 | grep '^several versions' || echo $?",
		"several versions of hive-exec: hive-exec-2.3.10-core.jar (parent), hive-exec-2.3.8.jar (child)\n3")
}
