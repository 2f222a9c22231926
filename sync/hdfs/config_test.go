package hdfs

import (
	"fmt"
	"strings"
	"testing"

	"jarfs/internal/jartest"
)

// configure connects to nothing, so none of these names is ever looked up.
func TestConfigure(t *testing.T) {
	ha := []string{
		"fs.defaultFS", "hdfs://prod", "dfs.nameservices", "prod", "dfs.ha.namenodes.prod", "a,b",
		"dfs.namenode.rpc-address.prod.a", "localhost:1", "dfs.namenode.rpc-address.prod.b", "localhost:2",
	}
	for _, c := range []struct {
		url  string
		conf []string
		want string
	}{
		{"hdfs://localhost:9000/lib/", nil, "localhost:9000 /lib [localhost:9000]"},
		{"HDFS://localhost/a b%20#c?", nil, "localhost /a b%20#c? [localhost:8020]"},
		{"hdfs://[::1]:9000/", nil, "[::1]:9000 / [[::1]:9000]"},
		{"hdfs:///lib", ha, "prod /lib [localhost:1 localhost:2]"},
		{"hdfs:/lib", []string{"fs.defaultFS", " hdfs://localhost:1/ "}, "localhost:1 /lib [localhost:1]"},
		{"hdfs://localhost:3/lib", ha, "localhost:3 /lib [localhost:3]"},
		{"hdfs:///lib", nil, "set HADOOP_CONF_DIR"},
		{"hdfs:///lib", []string{"fs.defaultFS", "viewfs://all"}, "not an HDFS cluster"},
		{"hdfs://localhost/lib", []string{"hadoop.security.authentication", "kerberos"}, "Kerberos"},
		{"hdfs://lib", nil, "not an HDFS directory"},
		{"hdfs:lib", nil, "not an HDFS directory"},
		{"hdfs://localhost:port/lib", nil, "not an HDFS directory"},
		{"hdfs://localhost:70000/lib", nil, "not an HDFS directory"},
		{"hdfs://:9000/lib", nil, "not an HDFS directory"},
		{"hdfs:///localhost:9000/lib", ha, "not an HDFS directory"},
	} {
		var properties strings.Builder
		for i := 0; i < len(c.conf); i += 2 {
			fmt.Fprintf(&properties, "<property><name>%s</name><value>%s</value></property>", c.conf[i], c.conf[i+1])
		}
		dir := t.TempDir()
		jartest.Write(t, dir+"/core-site.xml", []byte("<configuration>"+properties.String()+"</configuration>"))
		t.Setenv("HADOOP_CONF_DIR", dir)

		u, options, err := configure(c.url)
		if got := fmt.Sprint(u.Host, " ", u.Path, " ", options.Addresses); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q, %v; want %q", c.url, got, err, c.want)
		}
	}
}
