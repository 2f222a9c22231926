package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/user"
	"path"
	"strconv"
	"strings"

	gohdfs "github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

const defaultPort = "8020"

// configure returns the URL with its cluster filled in, and the options that reach that cluster.
func configure(rawURL string) (u url.URL, options gohdfs.ClientOptions, err error) {
	if u, err = parse(rawURL); err != nil {
		return u, options, err
	}
	conf, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return u, options, fmt.Errorf("reading the Hadoop configuration: %w", err)
	}
	if u.Host == "" {
		if u.Host, err = defaultCluster(conf); err != nil {
			return u, options, fmt.Errorf("%s names no cluster, and %w", rawURL, err)
		}
	}

	options = gohdfs.ClientOptionsFromConf(conf)
	if options.KerberosClient != nil {
		return u, options, errors.New("the Hadoop configuration asks for Kerberos, which jarfs does not support; use a local library")
	}
	if options.Addresses = conf.NamenodesForNameservice(u.Host); options.Addresses == nil {
		options.Addresses = []string{net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort))}
	}
	if options.User = os.Getenv("HADOOP_USER_NAME"); options.User == "" {
		me, err := user.Current()
		if err != nil {
			return u, options, fmt.Errorf("%w; set HADOOP_USER_NAME", err)
		}
		options.User = me.Username
	}
	return u, options, nil
}

// parse takes the path as it is typed, like Hadoop's own tools: '%', '#' and '?' are plain characters.
func parse(rawURL string) (url.URL, error) {
	malformed := fmt.Errorf("%q is not an HDFS directory; write hdfs://HOST:PORT/PATH, hdfs://NAMESERVICE/PATH or hdfs:///PATH", rawURL)
	scheme, dir, _ := strings.Cut(rawURL, ":")
	var authority string
	if rest, ok := strings.CutPrefix(dir, "//"); ok {
		authority, _, _ = strings.Cut(rest, "/")
		dir = rest[len(authority):]
	}
	u, err := url.Parse("hdfs://" + authority)
	if err != nil || !strings.EqualFold(scheme, "hdfs") || u.Host != authority || !path.IsAbs(dir) || strings.Contains(dir, ":") {
		return url.URL{}, malformed
	}
	if _, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPort), 10, 16); err != nil || authority != "" && u.Hostname() == "" {
		return url.URL{}, malformed
	}
	u.Path = path.Clean(dir)
	return *u, nil
}

func defaultCluster(conf hadoopconf.HadoopConf) (string, error) {
	const fix = "set HADOOP_CONF_DIR, or write hdfs://HOST:PORT/PATH"
	value := strings.TrimSpace(cmp.Or(conf["fs.defaultFS"], conf["fs.default.name"]))
	if value == "" {
		return "", errors.New("no Hadoop configuration sets fs.defaultFS; " + fix)
	}
	u, err := parse(value + "/")
	if err != nil || u.Host == "" {
		return "", fmt.Errorf("fs.defaultFS is %q, which is not an HDFS cluster; %s", value, fix)
	}
	return u.Host, nil
}
