package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"jarfs/integration/maven"
	"jarfs/internal/jartest"
)

func jarsIn(dir string) []string {
	paths, _ := filepath.Glob(dir + "/*.jar") // the pattern is well formed
	return paths
}

func (b *bench) sparkJars() []string { return jarsIn(b.jars) }

func (b *bench) eachZip(visit func(*zip.Reader)) { b.eachZipOf(b.sparkJars(), visit) }

func (b *bench) eachZipOf(paths []string, visit func(*zip.Reader)) {
	for _, path := range paths {
		b.do(func() error {
			archive, err := zip.OpenReader(path)
			if err != nil {
				return err
			}
			visit(&archive.Reader)
			return archive.Close()
		})
	}
}

func (b *bench) mounting() {
	const ours, peer = "`jarfs mount`, until it returns", "`archive/zip` opening the jars"
	for range b.rounds {
		b.time(ours, func() { b.mount(b.jars + "/*") })
		b.unmount()
		b.time(peer, func() { b.eachZip(func(*zip.Reader) {}) })
	}
	b.row(ours, peer)
}

// reports are meant to take at most twice as long as a mount.
func (b *bench) reports() {
	const mounting, hive = "`jarfs mount`", "org.apache.hadoop.hive.ql.metadata.Hive"
	var oldHive string
	b.do(func() (err error) {
		oldHive, err = maven.Jars("hive-exec-2.3.8")
		return err
	})
	spark := b.jars + "/*"
	works := [][]string{
		{"`jarfs which`", "which", "--parent", spark, hive},
		{"`jarfs which --mount`", "which", "--mount", "mnt", hive},
		{"`jarfs conflicts`", "conflicts", "--parent", spark},
		{"`jarfs conflicts --mount`", "conflicts", "--mount", "mnt"},
		{"`jarfs conflicts`, with another hive-exec as the child", "conflicts", "--parent", spark, "--child", oldHive + "/*"},
	}
	for range 3 * b.rounds { // they are short, and so noisy
		b.time(mounting, func() { b.mount(spark) })
		for _, work := range works {
			b.time(work[0], func() { b.exec(b.jarfs, work[1:]...) })
		}
		b.unmount()
	}
	for _, work := range works {
		b.row(work[0], mounting)
	}
}

func (b *bench) classLoading() {
	// In name order, as jarfs has them. The JVM's own wildcard would take the disk's.
	plain := strings.Join(b.sparkJars(), ":")
	count := b.listClasses(plain)
	b.mount(b.jars + "/*")
	b.exec("cp", "-r", "mnt", "directory")
	b.unmount()
	b.exec("sync")

	first := fmt.Sprintf("Loading %d classes from the tree, on a new mount", count)
	const later, jars, directory = "The same, in later runs", "the plain jars", "a directory on disk"
	load := func(label, classPath string) {
		b.time(label, func() { b.exec("java", "-cp", classPath+":programs", "Load", "classes.txt") })
	}
	for range b.rounds {
		b.mount(b.jars + "/*")
		load(first, "mnt")
		load(later, "mnt")
		b.unmount()
		load(jars, plain)
		load(directory, "directory")
	}
	for _, peer := range []string{jars, directory} {
		b.row(first, peer)
		b.row(later, peer)
	}
}

// listClasses runs a Spark SQL job, and writes the classes that it takes from jars to classes.txt.
func (b *bench) listClasses(classPath string) int {
	inJars := map[string]bool{} // the log also credits a jar with the classes that Spark generates
	b.eachZip(func(archive *zip.Reader) {
		for _, file := range archive.File {
			inJars[file.Name] = true
		}
	})
	var classes []string
	b.do(func() error {
		sources, err := filepath.Abs("integration/testdata/java")
		b.exec("javac", "-proc:none", "-cp", classPath, "-d", "programs", sources+"/Job.java", sources+"/Load.java")
		b.exec("java", "-Xlog:class+load:file=load.log", "-cp", classPath+":programs", "com.example.Job")
		log, readErr := os.ReadFile(b.path("load.log"))
		for _, match := range regexp.MustCompile(`(?m)(\S+) source: file:.*\.jar$`).FindAllStringSubmatch(string(log), -1) {
			if inJars[strings.ReplaceAll(match[1], ".", "/")+".class"] {
				classes = append(classes, match[1])
			}
		}
		return errors.Join(b.err, err, readErr, os.WriteFile(b.path("classes.txt"), []byte(strings.Join(classes, "\n")), 0o644))
	})
	return len(classes)
}

// staging shows whether a copy costs more on a large class path.
func (b *bench) staging() {
	const ours, peer = "`cp` of a new small jar, on Spark's jars", "the same on a mount of one jar"
	version := 0
	stage := func(label, parent string) {
		b.mount(parent)
		for range 5 {
			version++
			b.do(func() error {
				return os.WriteFile(b.path("app.jar"), jartest.Deflated("org/app/Main.class", fmt.Sprint(version)), 0o644)
			})
			b.time(label, func() { b.exec("cp", "app.jar", "mnt/") })
		}
		b.unmount()
	}
	for range b.rounds {
		stage(ours, b.jars+"/*")
		stage(peer, b.sparkJars()[0])
	}
	b.row(ours, peer)
}
