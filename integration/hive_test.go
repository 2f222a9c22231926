package integration

import (
	"strings"
	"testing"
)

func TestHiveAddsPinnedJars(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	s.env = append(s.env, "JARFS_LIBRARY="+c.URL+lib)
	s.fetch("spark")
	s.fetch("hive-cli")
	s.compile("spark/*", "Witness", "HiveWitness")
	s.classJar("app.jar", "ours", "App")
	s.classJar("theirs/app.jar", "theirs", "App")

	s.sh(`jarfs prepare --parent app.jar:classes | sed 's/.*/ADD JAR &;/' > jars.hql; jarfs push theirs/app.jar | grep replaced`)
	// Spark's jars have no Disruptor for the log, and no Calcite for the optimizer.
	out := s.sh(`java -XX:TieredStopAtLevel=1 -Djava.io.tmpdir="$PWD" --add-opens java.base/java.net=ALL-UNNAMED \
		-cp "$HADOOP_CONF_DIR:spark/*:hive-cli/*" org.apache.hadoop.hive.cli.CliDriver \
		--hiveconf hive.async.log.enabled=false --hiveconf hive.cbo.enable=false \
		--hiveconf hive.metastore.schema.verification=false --hiveconf datanucleus.schema.autoCreateAll=true \
		-i jars.hql -e "CREATE TEMPORARY FUNCTION witness AS 'HiveWitness'; SELECT witness('App')"`)
	if !strings.Contains(out, "\nsaw App ours ") {
		t.Errorf("Hive printed:\n%s", out)
	}
}
