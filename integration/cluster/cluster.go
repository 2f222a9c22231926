// Package cluster runs Apache Hadoop's own NameNode and DataNode, and its command-line client.
package cluster

import (
	_ "embed"
	"errors"
	"fmt"
	"html"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"jarfs/integration/maven"
)

//go:embed Cluster.java
var source string

const logConfig = `log4j.rootLogger=WARN, err
log4j.appender.err=org.apache.log4j.ConsoleAppender
log4j.appender.err.target=System.err
log4j.appender.err.layout=org.apache.log4j.SimpleLayout
log4j.logger.org.apache.hadoop.util.NativeCodeLoader=ERROR
`

// A Cluster is a running HDFS, with every port on loopback and a new data directory.
type Cluster struct {
	URL     string // hdfs://127.0.0.1:PORT
	ConfDir string // for HADOOP_CONF_DIR

	*Process // runs both servers

	jars      string
	javaFlags []string
	processes []*Process
}

// Start returns once the cluster takes writes. Port 0 picks a free one. A setting is KEY=VALUE.
func Start(port int, settings ...string) (*Cluster, error) {
	return create(func(c *Cluster) error { return c.start(port, settings) })
}

// create gives start a cluster with a directory and no process, and cleans up if that fails.
func create(start func(*Cluster) error) (_ *Cluster, err error) {
	c := &Cluster{}
	if c.jars, err = maven.Jars("hadoop"); err != nil {
		return nil, err
	}
	if c.ConfDir, err = os.MkdirTemp("", "jarfs-hdfs-"); err != nil {
		return nil, err
	}
	err = errors.Join(c.write("Cluster.java", source), c.write("log4j.properties", logConfig))
	// The servers won't start without their web pages, which the Maven jars leave out. Empty ones do.
	for _, app := range []string{"hdfs", "datanode", "static"} {
		err = errors.Join(err, os.MkdirAll(c.path("webapps/"+app), 0o755))
	}
	if err == nil {
		err = start(c)
	}
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) start(port int, settings []string) (err error) {
	defaults := []string{fmt.Sprint("fs.defaultFS=hdfs://127.0.0.1:", port), "dfs.replication=1"}
	if c.Process, err = c.spawn("data", append(defaults, settings...)...); err != nil {
		return err
	}
	if err := c.script("format"); err != nil {
		return err
	}
	if c.URL, err = c.Run("namenode"); err != nil {
		return err
	}
	if err := c.script("set fs.defaultFS="+c.URL, "datanode", "await 1"); err != nil {
		return err
	}
	return c.write("core-site.xml", SiteXML("fs.defaultFS="+c.URL))
}

// Restart stops both servers, and starts them with the same data and URL and these further settings.
func (c *Cluster) Restart(settings ...string) error {
	if err := c.set(settings); err != nil {
		return err
	}
	return c.script("stop", "namenode", "datanode", "await 1")
}

// SiteXML returns a configuration file with settings of the form KEY=VALUE.
func SiteXML(settings ...string) string {
	var properties strings.Builder
	for _, setting := range settings {
		key, value, _ := strings.Cut(html.EscapeString(setting), "=")
		fmt.Fprintf(&properties, "  <property><name>%s</name><value>%s</value></property>\n", key, value)
	}
	return "<configuration>\n" + properties.String() + "</configuration>\n"
}

// Shell returns the command `hadoop fs ARGS`.
func (c *Cluster) Shell(args ...string) *exec.Cmd {
	return c.java(append([]string{"org.apache.hadoop.fs.FsShell"}, args...)...)
}

// Admin returns the command `hdfs dfsadmin ARGS`.
func (c *Cluster) Admin(args ...string) *exec.Cmd {
	return c.java(append([]string{"org.apache.hadoop.hdfs.tools.DFSAdmin"}, args...)...)
}

// Stop ends the servers and removes their data.
func (c *Cluster) Stop() error {
	for _, p := range c.processes {
		p.Kill()
	}
	return os.RemoveAll(c.ConfDir)
}

func (c *Cluster) java(args ...string) *exec.Cmd {
	flags := []string{"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true", "-cp", c.ConfDir + ":" + c.jars + "/*"}
	return exec.Command("java", slices.Concat(flags, c.javaFlags, args)...)
}

func (c *Cluster) path(name string) string { return filepath.Join(c.ConfDir, name) }

func (c *Cluster) write(name, content string) error {
	return os.WriteFile(c.path(name), []byte(content), 0o644)
}

// freeAddress is for a server that must be named before it starts.
func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
