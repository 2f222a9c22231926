package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"jarfs/integration/maven"
	"jarfs/internal/jartest"
)

// mountedFrom returns the entries of a mount of that class path, which must give no warning.
func (s *site) mountedFrom(classPath string) []string {
	s.Helper()
	s.want("jarfs mount mnt --parent "+classPath, "")
	defer s.sh("jarfs unmount mnt")
	return s.status().ClassPath
}

func (s *site) wantMountedFrom(classPath string, want []string) {
	s.Helper()
	if got := s.mountedFrom(classPath); !slices.Equal(got, want) {
		s.Errorf("%s gave %q, want %q", classPath, got, want)
	}
}

func TestHadoopsClassPath(t *testing.T) {
	s := newSite(t)
	jars, err := maven.Jars("hadoop")
	s.must(err)
	// The layout of Bigtop's packages, with a link without the version beside each jar.
	var want []string
	jartest.Write(t, s.path("etc/conf.empty/core-site.xml"), []byte("<configuration/>"))
	for _, name := range []string{"etc/conf.empty", "hadoop/lib/guava.jar", "hadoop/common-3.jar", "hdfs", "hdfs/lib/netty.jar", "hdfs/hdfs-3.jar"} {
		if want = append(want, s.path(name)); strings.HasSuffix(name, ".jar") {
			s.jar(name, "v", name)
		}
	}
	s.sh("mkdir hadoop/libexec; ln -s conf.empty etc/conf; ln -s common-3.jar hadoop/common.jar; ln -s hdfs-3.jar hdfs/hdfs.jar")
	printed := strings.ReplaceAll("D/etc/conf:D/hadoop/lib/*:D/hadoop/libexec/../../hadoop/.//*:D/hdfs/./:D/hdfs/lib/*:D/hdfs/.//*", "D/", s.dir+"/")
	s.wantMountedFrom("'"+printed+"'", want)

	// The class behind `hadoop classpath --glob`. It prints the class path that it was started with.
	globbed := s.sh(fmt.Sprintf("java -XX:TieredStopAtLevel=1 -cp '%s:%s/*' org.apache.hadoop.util.Classpath --glob", printed, jars))
	jartest.Write(t, s.path("glob.txt"), []byte(globbed+"\n"))
	got, clean := s.mountedFrom("@glob.txt"), s.mountedFrom("'"+printed+":"+jars+"/*'")
	slices.Sort(got[len(want):]) // which are in the order of the disk
	slices.Sort(clean[len(want):])
	if !slices.Equal(got, clean) || len(got) < len(want)+10 {
		t.Errorf("--glob gave %q, want %q", got, clean)
	}
}

func TestMavensClassPath(t *testing.T) {
	s := newSite(t)
	jars, err := maven.Jars("pekko") // which fetches the plugin too
	s.must(err)
	mvn := "mvn -f " + jars + "/../pom.xml -DincludeScope=runtime org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath "
	run := func(options string) {
		cmd := s.command("MAVEN_OPTS=\"${MAVEN_OPTS-} -XX:TieredStopAtLevel=1\" " + mvn + options)
		cmd.Env = nil // Maven needs its own home
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	run("-Dmdep.outputFile=" + s.path("file.txt") + " > log.txt")
	run("-q -Dmdep.outputFile=/dev/stdout | cat > quiet.txt")
	want := strings.Split(s.sh("tr : '\\n' < file.txt | xargs -d '\\n' realpath"), "\n")
	for _, classPath := range []string{"@file.txt", "@quiet.txt", `"$(cat quiet.txt)"`, "@<(cat file.txt)"} {
		s.wantMountedFrom(classPath, want)
	}
	for _, classPath := range []string{"@log.txt", `"$(cat log.txt file.txt)"`} {
		s.refused("jarfs mount mnt --parent "+classPath, "add -Dmdep.outputFile=cp.txt and give @cp.txt")
	}
}

func TestAListFileHoweverItIsSaved(t *testing.T) {
	s := newSite(t)
	s.jar("my libs é/b.jar", "v", "b")
	s.jar("real/a.jar", "v", "a")
	s.sh("ln -s real link")
	list := "\r\nmy libs é/b.jar:\r\n \r\n./link/*:\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	for _, text := range []string{"\uFEFF" + list, utf16} {
		jartest.Write(t, s.path("lists/cp é.txt"), []byte(text))
		s.wantMountedFrom("'@lists/cp é.txt'", []string{s.path("my libs é/b.jar"), s.path("real/a.jar")})
	}
}

func TestASlipWithAWildcardSaysWhatToType(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"two/a.jar", "two/b.JAR", "text/a.jar"} {
		s.jar(name, "v", "")
	}
	s.sh("touch text/notes.txt")
	for _, command := range []string{"mount mnt %s", "mount %s", "which %s v", "which %s", "conflicts %s", "prepare %s", "prepare %s -- true"} {
		for _, layer := range []string{"--parent two/*", "--child text/*"} {
			s.refused("jarfs "+fmt.Sprintf(command, layer), "quote it: --parent '")
		}
	}
	for _, command := range []string{"mount mnt", "which v", "conflicts", "prepare"} {
		if out, _ := s.try("jarfs " + command + " --child two"); !strings.Contains(out, fmt.Sprintf("write %q", s.path("two/*"))) {
			t.Errorf("%s of a directory of jars: %s", command, out)
		}
	}
	s.sh("jarfs prepare --child text/a.jar -- test -f text/notes.txt")
}
