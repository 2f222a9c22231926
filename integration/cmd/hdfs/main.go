// Command hdfs runs a throwaway HDFS in the foreground. It is `make hdfs`.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"jarfs/integration/cluster"
)

func main() {
	port := flag.Int("port", 19000, "the NameNode's port")
	flag.Parse()
	if err := run(*port); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(port int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	c, err := cluster.Start(port)
	if err != nil {
		return err
	}
	fmt.Printf("HDFS is ready at %s\n\n  --library %[1]s/lib\n  --library hdfs:///lib    with HADOOP_CONF_DIR=%s\n\nCtrl-C stops it and removes its data.\n", c.URL, c.ConfDir)
	select {
	case <-ctx.Done():
	case <-c.Ended():
		fmt.Println("HDFS has stopped.")
	}
	return c.Stop()
}
