package hdfs

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"

	gohdfs "github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

// A config is all that a store takes from its options, its environment and the Hadoop configuration.
type config struct {
	url         url.URL
	nameNodes   []string
	replication int // 0 for the NameNode's default
	timeout     time.Duration
	client      gohdfs.ClientOptions
	kerberos    *kerberos // nil for simple authentication
}

func configure(rawURL string, options Options) (c config, err error) {
	if c.url, err = parse(rawURL); err != nil {
		return c, err
	}
	s, err := findSite()
	if err != nil {
		return c, err
	}
	if c.url.Host, c.nameNodes, err = s.locate(c.url.Host); err != nil {
		return c, fmt.Errorf("%s: %w", rawURL, err)
	}
	c.timeout, c.replication = cmp.Or(options.Timeout, 30*time.Second), options.Replication
	if text := s.get("dfs.replication"); text != "" && c.replication == 0 {
		if c.replication, err = strconv.Atoi(text); err != nil || c.replication < 1 {
			return c, fmt.Errorf("dfs.replication is %q in %s; set it to a number above zero", text, s.dir)
		}
	}

	keys := []string{"dfs.client.use.datanode.hostname", "dfs.encrypt.data.transfer"}
	if strings.EqualFold(s.get("hadoop.security.authentication"), "kerberos") {
		keys = append(keys, "dfs.data.transfer.protection") // Hadoop ignores it otherwise
		c.kerberos, err = newKerberos(s)
	}
	conf := hadoopconf.HadoopConf{}
	for _, key := range keys {
		conf[key] = strings.ToLower(strings.Join(s.list(key), ","))
	}
	c.client = gohdfs.ClientOptionsFromConf(conf)
	if c.kerberos == nil && err == nil {
		c.client.User, err = simpleUser()
	}
	return c, err
}

func simpleUser() (string, error) {
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name, nil
	}
	me, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("%w; set HADOOP_USER_NAME", err)
	}
	return me.Username, nil
}

// patience is how long a server may be silent when there are others to turn to. It leaves time to
// reach one before the Library gives up.
func (c *config) patience() time.Duration { return max(c.timeout/3, time.Second) }
