// Command bench measures jarfs against its peers, on Spark's jars. It is `make bench`, and runs from
// the top of the repository.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"jarfs/integration/maven"
)

func main() {
	rounds := flag.Int("rounds", 7, "how often to run each contender")
	only := flag.String("only", "", "run only the parts whose name contains this, such as loading or uploads")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, flag.Arg(0), *rounds, *only)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A bench stops doing anything at its first error, so that its steps can be written without checks.
type bench struct {
	ctx     context.Context
	jarfs   string
	jars    string // Spark's
	dir     string
	rounds  int
	samples map[string][]time.Duration
	err     error
}

func run(ctx context.Context, jarfs string, rounds int, only string) (err error) {
	b := &bench{ctx: ctx, rounds: rounds, samples: map[string][]time.Duration{}}
	if b.jarfs, err = filepath.Abs(jarfs); err != nil {
		return err
	}
	if b.jars, err = maven.Jars("spark"); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "jarfs-bench-"); err != nil {
		return err
	}

	fmt.Printf("%d cores; medians of %d alternating rounds.\n\n", runtime.NumCPU(), rounds)
	fmt.Println("| Work | jarfs | Peer | Its time | Ratio |\n|---|---|---|---|---|")
	for _, part := range []struct {
		name string
		run  func()
	}{
		{"starts", b.starts},
		{"others", b.otherStarts},
		{"mounting", b.mounting},
		{"reports", b.reports},
		{"loading", b.classLoading},
		{"reading", b.reading},
		{"staging", b.staging},
		{"uploads", b.uploads},
		{"copying", b.copying},
		{"growth", b.growth},
		{"memory", b.memory}, // this and what follows come after the table
		{"rescans", b.rescans},
		{"scale", b.scale},
	} {
		if strings.Contains(part.name, only) {
			part.run()
		}
	}

	_ = exec.Command(b.jarfs, "unmount", b.path("mnt")).Run() // mounted only after an error
	return errors.Join(b.err, os.RemoveAll(b.dir))
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) do(step func() error) {
	if b.err == nil {
		b.err = step()
	}
}

// exec runs a command in the bench's directory, and returns its output.
func (b *bench) exec(name string, args ...string) (output string) {
	b.do(func() error {
		cmd := exec.CommandContext(b.ctx, name, args...)
		cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "LC_ALL=C.UTF-8", "XDG_CACHE_HOME="+b.path("cache"))
		out, err := cmd.CombinedOutput()
		if output = string(out); err != nil {
			return fmt.Errorf("%.300s: %w\n%s", cmd, err, out)
		}
		return nil
	})
	return output
}

func (b *bench) mount(parent string) {
	b.exec(b.jarfs, "mount", "mnt", "--parent", parent, "--state", "state", "--library", "library")
}

func (b *bench) unmount() { b.exec(b.jarfs, "unmount", "mnt") }

func (b *bench) time(label string, work func()) {
	start := time.Now()
	work()
	b.samples[label] = append(b.samples[label], time.Since(start))
}

func (b *bench) median(label string) time.Duration {
	return slices.Sorted(slices.Values(b.samples[label]))[len(b.samples[label])/2]
}

func (b *bench) row(work, peer string) { b.print(work, b.median(work), peer, b.median(peer)) }

// print says how many times as fast as the peer jarfs is.
func (b *bench) print(work string, ours time.Duration, peer string, theirs time.Duration) {
	if b.err == nil {
		cells := []string{work, show(ours), peer, show(theirs), fmt.Sprintf("%.2fx", theirs.Seconds()/ours.Seconds())}
		fmt.Println("|", strings.Join(cells, " | "), "|")
	}
}

func show(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}
