package integration

import (
	"path/filepath"
	"regexp"
	"testing"
)

func TestDemo(t *testing.T) {
	s := newSite(t)
	demo, err := filepath.Abs("../scripts/demo")
	s.must(err)
	out := s.sh("mkdir tmp; TMPDIR=$PWD/tmp JARFS_BIN=" + built + "/bin '" + demo + "'")
	story := `(?s)NoSuchMethodError.*Greeter lacks static java.lang.String hello.*winner +parent +\S*/greeter-2.0.jar.*` +
		`Hello from greeter 2.0.*uploaded +app.jar.*app.jar.md5.*unchanged +app.jar`
	if !regexp.MustCompile(story).MatchString(out) {
		t.Errorf("the demo printed:\n%s", out)
	}
	s.want("ls -A tmp", "")
}
