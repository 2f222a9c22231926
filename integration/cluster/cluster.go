// Package cluster runs Apache Hadoop's own NameNode and DataNode, and its command-line client.
package cluster

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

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

const coreSite = `<configuration>
  <property><name>fs.defaultFS</name><value>%s</value></property>
</configuration>
`

// A Cluster is a running HDFS, with every port on loopback and a new data directory.
type Cluster struct {
	URL     string // hdfs://127.0.0.1:PORT
	ConfDir string // for HADOOP_CONF_DIR

	jars     string
	server   *exec.Cmd
	ended    chan struct{}
	lifeline io.Closer // the server's standard input, so that it never outlives us
}

// Start returns once the cluster takes writes. Port 0 picks a free one. A setting is KEY=VALUE.
func Start(port int, settings ...string) (_ *Cluster, err error) {
	c := &Cluster{}
	if c.jars, err = maven.Jars("hadoop"); err != nil {
		return nil, err
	}
	if c.ConfDir, err = os.MkdirTemp("", "jarfs-hdfs-"); err != nil {
		return nil, err
	}
	if err := c.start(port, settings); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) start(port int, settings []string) error {
	if err := errors.Join(c.write("Cluster.java", source), c.write("log4j.properties", logConfig)); err != nil {
		return err
	}
	// The servers won't start without their web pages, which the Maven jars leave out. Empty ones do.
	for _, app := range []string{"hdfs", "datanode", "static"} {
		if err := os.MkdirAll(c.path("webapps/"+app), 0o755); err != nil {
			return err
		}
	}
	log, err := os.Create(c.path("log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server := c.java(append([]string{c.path("Cluster.java"), c.path("data"), strconv.Itoa(port)}, settings...)...)
	server.Stderr = log
	if c.lifeline, err = server.StdinPipe(); err != nil {
		return err
	}
	stdout, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	c.server, c.ended = server, make(chan struct{})
	defer func() { go func() { _ = server.Wait(); close(c.ended) }() }() // Wait closes stdout, so it comes last

	defer time.AfterFunc(2*time.Minute, func() { _ = server.Process.Kill() }).Stop()
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if url, ok := strings.CutPrefix(lines.Text(), "ready "); ok {
			c.URL = url
			return c.write("core-site.xml", fmt.Sprintf(coreSite, url))
		}
	}
	output, _ := os.ReadFile(log.Name())
	return fmt.Errorf("HDFS did not start:\n%s", output)
}

// Pid returns the id of the process that runs both servers.
func (c *Cluster) Pid() int { return c.server.Process.Pid }

// Ended is closed when that process ends.
func (c *Cluster) Ended() <-chan struct{} { return c.ended }

// Freeze makes the servers hang, with their sockets open, until thaw is called.
func (c *Cluster) Freeze() (thaw func() error, err error) {
	return func() error { return c.server.Process.Signal(syscall.SIGCONT) }, c.server.Process.Signal(syscall.SIGSTOP)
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
	if c.server != nil {
		_ = c.server.Process.Kill() // it may have ended already
		<-c.ended
	}
	return os.RemoveAll(c.ConfDir)
}

func (c *Cluster) java(args ...string) *exec.Cmd {
	flags := []string{"-XX:+UseSerialGC", "-Djava.net.preferIPv4Stack=true", "-cp", c.ConfDir + ":" + c.jars + "/*"}
	return exec.Command("java", append(flags, args...)...)
}

func (c *Cluster) path(name string) string { return filepath.Join(c.ConfDir, name) }

func (c *Cluster) write(name, content string) error {
	return os.WriteFile(c.path(name), []byte(content), 0o644)
}
