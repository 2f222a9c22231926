package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"jarfs/integration/pyspark"
)

// starts compares warmed JVMs with plain ones. Each timed job has a jar that the warming never saw.
func (b *bench) starts() {
	plain := strings.Join(b.sparkJars(), ":")
	count := b.listClasses(plain)
	b.javaStarts(plain, count)
	b.sparkStarts()
}

func (b *bench) stageNewJob(round int) {
	b.do(func() error { return os.WriteFile(b.path("programs/build"), fmt.Append(nil, round), 0o644) })
	b.exec("jar", "cf", "job.jar", "-C", "programs", ".")
	b.exec("cp", "job.jar", "mnt/")
}

// job runs com.example.Job, and makes sure that it got its rows.
func (b *bench) job(label, name string, args ...string) {
	var output string
	b.time(label, func() { output = b.exec(name, args...) })
	b.do(func() error {
		if !strings.Contains(output, "rows [[0,166833], [1,166167], [2,166500]]") || strings.Contains(output, "jarfs: warning") {
			return fmt.Errorf("%s:\n%s", label, output)
		}
		return nil
	})
}

func (b *bench) javaStarts(plain string, count int) {
	const job, args = "com.example.Job", "@mnt/.jarfs/args"
	const ours, wildcard = "A Spark SQL job by `java @args`, warmed", "`-cp 'jars/*'`"
	const jars, archived = "the plain jars, in name order", "the jars with their own archive"
	loading := fmt.Sprintf("Loading its %d classes, warmed", count)

	b.mount(b.jars + "/*")
	b.stageNewJob(-1)
	b.exec(b.jarfs, "warm", "mnt", "--", "java", job)
	b.exec("java", "-XX:DumpLoadedClassList=own.list", "-cp", plain+":job.jar", job)
	b.exec("java", "-Xshare:dump", "-XX:SharedClassListFile=own.list", "-XX:SharedArchiveFile=own.jsa", "-cp", plain)
	b.exec("sync")
	for round := range b.rounds {
		b.stageNewJob(round)
		b.job(ours, "java", args, job)
		b.job(wildcard, "java", "-cp", b.jars+"/*:job.jar", job)
		b.time(loading, func() { b.exec("java", args, "Load", "classes.txt") })
		b.time(jars, func() { b.exec("java", "-cp", plain+":job.jar", "Load", "classes.txt") })
		b.time(archived, func() {
			b.exec("java", "-Xshare:on", "-XX:SharedArchiveFile=own.jsa", "-cp", plain+":job.jar", "Load", "classes.txt")
		})
	}
	b.exec("rm", "mnt/job.jar")
	b.unmount()
	b.row(ours, wildcard)
	b.row(loading, jars)
	b.row(loading, archived)
}

func (b *bench) sparkStarts() {
	const ours, peer = "The job by `jarfs run -- spark-submit`, warmed", "`spark-submit`"
	var home string
	b.do(func() (err error) {
		home, err = pyspark.Home()
		return err
	})
	// submit returns the arguments of env.
	submit := func(jar string, through ...string) []string {
		return slices.Concat([]string{"SPARK_HOME=" + home}, through, []string{home + "/bin/spark-submit", "--class", "com.example.Job", jar})
	}
	b.mount(home + "/jars/*")
	b.stageNewJob(-1)
	b.exec("env", submit("mnt/job.jar", b.jarfs, "warm", "mnt", "--")...)
	b.exec("sync")
	for round := range b.rounds {
		b.stageNewJob(round)
		b.job(ours, "env", submit("mnt/job.jar", b.jarfs, "run", "mnt", "--")...)
		b.job(peer, "env", submit("job.jar")...)
	}
	b.exec("rm", "mnt/job.jar")
	b.unmount()
	b.row(ours, peer)
}
