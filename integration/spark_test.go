package integration

import (
	"os"
	"path/filepath"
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
	job, err := filepath.Abs("testdata/java/Job.java")
	s.must(err)
	s.sh("javac -proc:none -cp 'spark/*' -d classes '" + job + "'; jar cf app.jar -C classes .")

	s.want("jarfs mount mnt --parent 'spark/*' --library hdfs://"+lib+"; cp app.jar hive-exec-2.3.8/*.jar mnt/", "")
	if out := s.sh("SPARK_LOCAL_IP=127.0.0.1 java -cp mnt com.example.Job"); !strings.Contains(out, "rows [[0,166833], [1,166167], [2,166500]]") {
		t.Errorf("the job printed:\n%s", out)
	}
	s.sh(`grep -qP '^org/apache/hadoop/hive/ql/metadata/Hive.class\t.*/hive-exec-2.3.10-core.jar$' mnt/.jarfs/index`)
	s.sh("jarfs unmount mnt")

	s.run(c.Shell("-get", lib, "got"))
	s.sh("cmp app.jar got/app.jar; cmp hive-exec-2.3.8/*.jar got/hive-exec-2.3.8.jar")
}
