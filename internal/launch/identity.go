package launch

import (
	"path"
	"path/filepath"

	"jarfs/resolve/jar"
)

// landmarks are the files that show that a jar's classes must stay in it.
var landmarks = map[string]bool{
	// These programs look up their own jar, to send it to a cluster.
	"org/apache/hadoop/hive/ql/exec/mr/ExecDriver.class":         true,
	"org/apache/flink/yarn/YarnClusterDescriptor.class":          true,
	"org/apache/hadoop/tools/DistCp.class":                       true,
	"org/apache/hadoop/streaming/StreamJob.class":                true,
	"org/apache/hadoop/examples/ExampleDriver.class":             true,
	"org/apache/hadoop/hbase/mapreduce/TableMapReduceUtil.class": true,
	"org/apache/pig/Main.class":                                  true,
	"org/apache/sqoop/Sqoop.class":                               true,

	// These have their framework search the jar that they are in for classes.
	"META-INF/beans.xml":        true,
	"META-INF/persistence.xml":  true,
	"META-INF/ejb-jar.xml":      true,
	"META-INF/web-fragment.xml": true,
	"META-INF/faces-config.xml": true,
	"META-INF/kmodule.xml":      true,
	"drill-module.conf":         true,
}

// onPythonPath stays by itself, since Spark puts its jar on PYTHONPATH. Python would index a merged one at each start.
const onPythonPath = "org/apache/spark/api/python/PythonUtils$.class"

// needsIdentity reports whether a jar would not work, or not the same, if its classes were in another.
func needsIdentity(a *jar.Archive, manifest jar.Manifest) (bool, error) {
	agent := manifest.Main.Get("Premain-Class") != "" || manifest.Main.Get("Agent-Class") != "" // it attaches by its own path
	if agent || a.ManifestFault() != nil || a.Unnamed() != "" {
		return true, nil
	}
	for e := range a.Entries() {
		if landmarks[e.Name()] || path.Ext(e.Base()) == ".tasty" { // Scala 3 wants those beside their classes
			return true, nil
		}
	}
	signers, err := a.Signers()
	return signers != "", err
}

func isKept(a *jar.Archive, patterns []string) bool {
	for _, pattern := range patterns {
		if ok, _ := filepath.Match(pattern, filepath.Base(a.Path())); ok { // the command has checked the pattern
			return true
		}
	}
	return false
}
