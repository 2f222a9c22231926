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
	"time"

	"jarfs/integration/maven"
)

//go:embed Yarn.java
var yarnSource []byte

const yarnLogConfig = `log4j.rootLogger=INFO, err
log4j.appender.err=org.apache.log4j.ConsoleAppender
log4j.appender.err.target=System.err
log4j.appender.err.layout=org.apache.log4j.SimpleLayout
`

// A Yarn is a running ResourceManager, with every port on loopback. It has no node until StartNode,
// so a job that is submitted before then waits, with none of its files localized.
type Yarn struct {
	Env []string // for clients: HADOOP_CONF_DIR, HADOOP_CLASSPATH and what the containers get too

	log     string
	server  *exec.Cmd
	orders  io.WriteCloser // the server's standard input, so that it never outlives us
	replies *bufio.Scanner
}

// StartYarn returns once YARN takes jobs. Its servers and containers all work under dir.
func (c *Cluster) StartYarn(dir string) (*Yarn, error) {
	jars, err := maven.Jars("yarn")
	if err != nil {
		return nil, err
	}
	conf, patched := filepath.Join(dir, "conf"), filepath.Join(dir, "patched")
	classPath := conf + ":" + jars + "/*"
	y := &Yarn{log: filepath.Join(dir, "log"), Env: []string{
		"HADOOP_CONF_DIR=" + conf, "HADOOP_CLASSPATH=" + classPath, "LC_ALL=C.UTF-8", "SPARK_LOCAL_IP=127.0.0.1",
		"JDK_JAVA_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.net.preferIPv4Stack=true",
	}}
	if err := errors.Join(
		os.MkdirAll(conf, 0o755),
		os.MkdirAll(patched, 0o755),
		os.WriteFile(filepath.Join(conf, "log4j.properties"), []byte(yarnLogConfig), 0o644),
		os.WriteFile(filepath.Join(dir, "Yarn.java"), yarnSource, 0o644),
	); err != nil {
		return nil, err
	}
	log, err := os.Create(y.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	y.server = exec.Command("java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", patched+":"+classPath, "Yarn.java", c.URL)
	y.server.Dir, y.server.Stderr = dir, log
	y.server.Env = append(os.Environ(), y.Env...)
	if y.orders, err = y.server.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := y.server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	y.replies = bufio.NewScanner(stdout)
	if err := y.server.Start(); err != nil {
		return nil, err
	}
	if err := y.awaitReady("the ResourceManager"); err != nil {
		return nil, errors.Join(err, y.Stop())
	}
	return y, nil
}

// StartNode starts the one NodeManager, with an empty cache.
func (y *Yarn) StartNode() error {
	if _, err := io.WriteString(y.orders, "\n"); err != nil {
		return err
	}
	return y.awaitReady("the NodeManager")
}

// Stop ends the servers and every container.
func (y *Yarn) Stop() error {
	defer y.deadline().Stop()
	return errors.Join(y.orders.Close(), y.server.Wait())
}

func (y *Yarn) awaitReady(what string) error {
	defer y.deadline().Stop()
	for y.replies.Scan() {
		if y.replies.Text() == "ready" {
			return nil
		}
	}
	output, _ := os.ReadFile(y.log)
	return fmt.Errorf("%s did not start:\n%s", what, output)
}

// deadline kills a server that hangs.
func (y *Yarn) deadline() *time.Timer {
	return time.AfterFunc(2*time.Minute, func() { _ = y.server.Process.Kill() })
}
