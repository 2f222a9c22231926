package integration

import (
	"encoding/xml"
	"maps"
	"testing"
)

// hadoopSettings runs a script that prints a Hadoop configuration.
func (s *site) hadoopSettings(script string) map[string]string {
	s.Helper()
	var conf struct {
		Properties []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	s.must(xml.Unmarshal([]byte(s.sh(script)), &conf))
	settings := map[string]string{}
	for _, p := range conf.Properties {
		settings[p.Name] = p.Value
	}
	return settings
}

func TestKiteAndJarfsShareALibrary(t *testing.T) {
	s := newSite(t)
	c, lib := s.hdfs()
	s.fetch("yarn")
	s.fetch("kite")
	s.compile("yarn/*:kite/*", "Kite")
	s.classJar("by-kite.jar", "v1", "A")
	s.classJar("by-us.jar", "v1", "B")
	s.env = append(s.env, "JARFS_LIBRARY="+c.URL+lib)
	const kite = `java -XX:TieredStopAtLevel=1 -cp "$HADOOP_CONF_DIR:classes:kite/*:yarn/*:by-kite.jar:by-us.jar" Kite "$JARFS_LIBRARY" `
	times := func() string { return s.run(c.Shell("-stat", "%n %Y", lib+"/*.jar", lib+"/*.md5")) }

	s.sh(kite + "A; jarfs push by-us.jar | grep uploaded")
	before := times()
	kites := s.hadoopSettings(kite + "A B")
	s.sh("jarfs push by-kite.jar | grep unchanged")
	ours := s.hadoopSettings("jarfs prepare --by-name --format xml --parent by-kite.jar:by-us.jar A B")
	if after := times(); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	if len(kites) != 2 || !maps.Equal(ours, kites) {
		t.Errorf("we set %q, and Kite %q", ours, kites)
	}

	// Each sees the other's change, although it knew the jar that was there.
	s.sh("cp by-us.jar v1.jar")
	s.classJar("by-us.jar", "v2", "B")
	s.sh(kite + "B; jarfs push by-us.jar | grep unchanged; cp by-us.jar v2.jar")
	s.sh("cp v1.jar by-us.jar; jarfs push by-us.jar | grep replaced; cp v2.jar by-us.jar; " + kite + "B")
	s.run(c.Shell("-get", lib+"/by-us.jar", "got.jar"))
	s.sh("cmp v2.jar got.jar")
}
