package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

const defaultPort = "8020"

const viewfsAdvice = "jarfs can't follow a viewfs mount table; write the directory that it links to, " +
	"as hdfs://NAMESERVICE/PATH (see fs.viewfs.mounttable.* in the Hadoop configuration)"

// parse takes the path as it is typed, like Hadoop's own tools: '%', '#' and '?' are plain characters.
func parse(rawURL string) (url.URL, error) {
	malformed := fmt.Errorf("%q is not an HDFS directory; write hdfs://HOST:PORT/PATH, hdfs://NAMESERVICE/PATH or hdfs:///PATH", rawURL)
	scheme, dir, _ := strings.Cut(rawURL, ":")
	if strings.EqualFold(scheme, "viewfs") {
		return url.URL{}, fmt.Errorf("%q is not an HDFS directory: %s", rawURL, viewfsAdvice)
	}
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

// locate returns the NameNodes of a URL's authority, and that authority as the cluster spells it.
// Spark copies a jar again unless its URL has the very text of fs.defaultFS.
func (s *site) locate(authority string) (string, []string, error) {
	home, err := s.defaultCluster()
	if authority == "" && err != nil {
		return "", nil, fmt.Errorf("it names no cluster, and %w", err)
	}
	if home != "" {
		nameNodes, _ := s.nameNodes(home) // a fault there is of no concern to another cluster
		isMeant := func(other string) bool { return strings.EqualFold(withPort(other), withPort(authority)) }
		if authority == "" || isMeant(home) || slices.ContainsFunc(nameNodes, isMeant) {
			authority = home
		}
	}
	nameNodes, err := s.nameNodes(authority)
	return authority, nameNodes, err
}

func (s *site) defaultCluster() (string, error) {
	const fix = "set HADOOP_CONF_DIR, or write hdfs://HOST:PORT/PATH"
	value := s.get("fs.defaultFS")
	u, err := parse(value + "/")
	switch {
	case s.values == nil && s.dir != "":
		return "", fmt.Errorf("HADOOP_CONF_DIR is %q, where there is no core-site.xml or hdfs-site.xml; correct it, or write hdfs://HOST:PORT/PATH", s.dir)
	case value == "":
		return "", errors.New("no Hadoop configuration sets fs.defaultFS; " + fix)
	case strings.HasPrefix(value, "viewfs:"):
		return "", fmt.Errorf("fs.defaultFS is %q: %s", value, viewfsAdvice)
	case err != nil || u.Host == "":
		return "", fmt.Errorf("fs.defaultFS is %q, which is not an HDFS cluster; %s", value, fix)
	}
	return u.Host, nil
}

// nameNodes takes a name for a nameservice if it has addresses, whether or not dfs.nameservices lists it.
func (s *site) nameNodes(authority string) (addresses []string, err error) {
	service := strings.TrimSuffix(authority, ":"+defaultPort)
	key := "dfs.namenode.rpc-address." + service
	var keys []string
	for _, id := range s.list("dfs.ha.namenodes." + service) {
		keys = append(keys, key+"."+id)
	}
	if keys == nil {
		if s.get(key) == "" && !slices.Contains(s.list("dfs.nameservices"), authority) {
			return []string{withPort(authority)}, nil
		}
		keys = []string{key}
	}
	for _, key := range keys {
		u, err := parse("hdfs://" + strings.TrimPrefix(s.get(key), "hdfs://") + "/")
		if err != nil || u.Host == "" {
			return nil, fmt.Errorf("%s is %q in %s; set it to a NameNode's HOST:PORT", key, s.get(key), s.dir)
		}
		addresses = append(addresses, withPort(u.Host))
	}
	return addresses, nil
}

func withPort(authority string) string {
	u := url.URL{Host: authority}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort))
}
