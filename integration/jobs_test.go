package integration

import (
	"fmt"
	"strings"
	"testing"

	"jarfs/internal/jartest"
)

// awkwardJars writes app.jar, somebody else's jar of that name, and all that is hard to hand to a job.
// It returns prepare's flags for them, the classes to ask Witness about, and its right answers.
func (s *site) awkwardJars() (flags, classes, answers string) {
	s.Helper()
	var classPath []string
	add := func(entry, field, winner, losers string) {
		if strings.HasSuffix(entry, ".jar") {
			s.classJar(entry, field, winner+losers)
		} else {
			for class := range strings.FieldsSeq(winner + losers) {
				jartest.Write(s, s.path(entry+"/"+class+".class"), []byte(jartest.Class(class, field)))
			}
		}
		classPath = append(classPath, entry)
		classes += " " + winner
		answers += fmt.Sprintf("saw %s %s PUBLIC\n", winner, field)
	}
	s.classJar("theirs/app.jar", "theirs", "App")
	add("app.jar", "ours", "App", "")
	add("one/util.jar", "one", "One", "")
	add("two/util.jar", "two", "Two", "")
	add("a,b c#d[1]{2}*?%41é.jar", "odd", "Odd", "")
	add("job.jar", "job", "Job", "") // MapReduce has a link of this name
	add("classes", "packed", "Packed", " One")
	// Each jar also has the classes of those before it, so just one of their 720 orders gives these answers.
	hidden := ""
	for _, name := range strings.Fields("E B F A D C") {
		add(name+".jar", "from"+name, name, hidden)
		hidden += " " + name
	}
	return "--parent '" + strings.Join(classPath, ":") + "'", classes, answers
}

const changedUnderIt = `app.jar changed on src filesystem`

// The node starts last, so each job is localized after its app.jar was replaced.
func TestJobOnMapReduceKeepsItsJars(t *testing.T) {
	s := newSite(t)
	y, lib := s.yarn("MRAppMaster")
	s.env = append(s.env, "JARFS_LIBRARY="+lib+"/with space")
	s.fetch("yarn")
	s.compile("yarn/*", "Witness", "MapReduceWitness")
	jars, classes, answers := s.awkwardJars()
	const hadoop = `java -cp "$HADOOP_CLASSPATH:classes" MapReduceWitness `

	s.sh("jarfs prepare --format xml --by-name --parent app.jar:classes:E.jar:B.jar > named.xml")
	pinned := s.submit("jarfs prepare --format xml " + jars + " -- sh -c '" + hadoop + `-conf "$JARFS_FILE"` + classes + "'")
	named := s.submit(hadoop + "-conf named.xml App")
	// Hadoop unescapes the URIs of -libjars and then parses them again, so there a path can't have a space.
	libjars := s.submit(`jarfs prepare --library ` + lib + ` --parent app.jar:classes -- sh -c '` +
		hadoop + `-D mapreduce.client.libjars.wildcard=false -libjars "$JARFS_JARS" App'`)
	s.sh("jarfs push theirs/app.jar | grep replaced; jarfs push --library " + lib + " theirs/app.jar | grep replaced")
	namedLate := s.submit(hadoop + "-conf named.xml App E B")
	s.must(y.StartNode())

	pinned.wantSaw(answers)
	libjars.wantSaw("saw App ours PUBLIC\n")
	named.wantFailure(changedUnderIt)
	namedLate.wantSaw("saw App theirs PUBLIC\nsaw E fromE PUBLIC\nsaw B fromB PUBLIC\n")
}

func TestJobOnSparkKeepsItsJars(t *testing.T) {
	s := newSite(t)
	y, lib := s.yarn("SparkSubmit", "yarn.ApplicationMaster", "YarnCoarseGrainedExecutorBackend")
	s.env = append(s.env, "JARFS_LIBRARY="+lib) // with no space, since Spark looks for a directory named with its %20
	s.fetch("spark")
	s.fetch("spark-yarn")
	s.compile("spark/*", "Witness", "SparkWitness")
	jars, classes, answers := s.awkwardJars()
	s.sh(`cat > spark.conf <<-END
		spark.master yarn
		spark.yarn.jars $(jarfs prepare --format list --parent 'spark/*:spark-yarn/*')
		spark.yarn.populateHadoopClasspath false
		spark.executor.instances 1
		spark.ui.enabled false
	END`)
	// Witness writes to a file, since a driver in the cluster can't print here.
	const submit = `java -cp "spark/*:spark-yarn/*:$HADOOP_CONF_DIR" org.apache.spark.deploy.SparkSubmit ` +
		`--properties-file spark.conf --class SparkWitness `

	inCluster := s.submit(submit + `--deploy-mode cluster --jars "$(jarfs prepare --format list ` + jars + `)" ` +
		`spark-internal "$PWD/cluster.out"` + classes + "; cat cluster.out")
	inClient := s.submit(`jarfs prepare ` + jars + ` -- sh -c '` +
		submit + `--jars "$JARFS_JARS" spark-internal client.out` + classes + "'; cat client.out")
	named := s.submit(submit + `--deploy-mode cluster --jars "$(jarfs prepare --format list --by-name --parent app.jar:classes)" ` +
		`spark-internal "$PWD/named.out" App`)
	s.sh("jarfs push theirs/app.jar | grep replaced")
	s.must(y.StartNode())

	inCluster.wantSaw(answers)
	inClient.wantSaw(answers)
	named.wantFailure(changedUnderIt)
}
