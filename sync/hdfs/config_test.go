package hdfs

import (
	"fmt"
	"strings"
	"testing"

	"jarfs/integration/cluster"
)

// configure connects to nothing, so none of these names is ever looked up.
func TestConfigure(t *testing.T) {
	const (
		unlisted = "dfs.ha.namenodes.prod=b,a dfs.namenode.rpc-address.prod.a=localhost:1 dfs.namenode.rpc-address.prod.b=localhost "
		ha       = unlisted + "fs.defaultFS=hdfs://prod dfs.nameservices=prod,logs,empty dfs.namenode.rpc-address.logs=localhost:2 "
	)
	for _, c := range []struct{ url, conf, want string }{
		{"hdfs://localhost:9000/lib/", "", "localhost:9000 /lib [localhost:9000]"},
		{"HDFS://localhost/a b%20#c?", "", "localhost /a b%20#c? [localhost:8020]"},
		{"hdfs://[::1]:9000/", "", "[::1]:9000 / [[::1]:9000]"},
		{"hdfs:/lib", "fs.default.name=hdfs://localhost:1/", "localhost:1 /lib [localhost:1]"},

		{"hdfs:///lib", ha, "prod /lib [localhost:8020 localhost:1]"},
		{"hdfs://prod/lib", unlisted, "prod /lib [localhost:8020 localhost:1]"},
		{"hdfs://logs/lib", ha, "logs /lib [localhost:2]"},
		{"hdfs://logs/lib", ha + "fs.defaultFS=viewfs://all", "logs /lib [localhost:2]"},
		{"hdfs://localhost:3/lib", ha, "localhost:3 /lib [localhost:3]"},
		{"hdfs://empty/lib", ha, `dfs.namenode.rpc-address.empty is ""`},
		{"hdfs:///lib", ha + "dfs.namenode.rpc-address.prod.a=${unset}:1", `dfs.namenode.rpc-address.prod.a is "${unset}:1"`},

		// The authority is spelled as in fs.defaultFS.
		{"hdfs://LOCALHOST:8020/lib", "fs.defaultFS=hdfs://localhost", "localhost /lib [localhost:8020]"},
		{"hdfs://localhost/lib", "fs.defaultFS=hdfs://localhost:8020", "localhost:8020 /lib [localhost:8020]"},
		{"hdfs://prod:8020/lib", ha, "prod /lib [localhost:8020 localhost:1]"},
		{"hdfs://localhost:1/lib", ha, "prod /lib [localhost:8020 localhost:1]"},

		{"hdfs:///lib", "", "set HADOOP_CONF_DIR"},
		{"hdfs:///lib", "fs.defaultFS=file:///", "not an HDFS cluster"},
		{"hdfs:///lib", "fs.defaultFS=viewfs://all", "write the directory that it links to"},
		{"viewfs://all/lib", "", "write the directory that it links to"},
		{"hdfs://localhost/lib", "dfs.replication=many", `dfs.replication is "many"`},
		{"hdfs://lib", "", "not an HDFS directory"},
		{"hdfs:lib", "", "not an HDFS directory"},
		{"hdfs://localhost:port/lib", "", "not an HDFS directory"},
		{"hdfs://localhost:70000/lib", "", "not an HDFS directory"},
		{"hdfs://:9000/lib", "", "not an HDFS directory"},
		{"hdfs:///localhost:9000/lib", ha, "not an HDFS directory"},
	} {
		t.Setenv("HADOOP_CONF_DIR", writeFiles(t, "core-site.xml", cluster.SiteXML(strings.Fields(c.conf)...)))
		conf, err := configure(c.url, Options{})
		if got := fmt.Sprint(conf.url.Host, " ", conf.url.Path, " ", conf.nameNodes); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q, %v; want %q", c.url, got, err, c.want)
		}
	}
}
