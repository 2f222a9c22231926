package hdfs

import (
	"fmt"
	"strings"
	"testing"
)

func TestConfigurationsAreBounded(t *testing.T) {
	files := []string{"core-site.xml", configuration(include("0.xml")), "40.xml", configuration(), "40.conf", "", "a=b.conf", "[s]\nk = v\n",
		"zero/core-site.xml", configuration(include("/dev/zero")), "zero.conf", "include /dev/zero\n",
		"deep.conf", strings.Repeat("a = {\n", maxBraces+1), "equals.conf", "include DIR/a=b.conf\n"}
	for i := range 40 { // each names the next twice
		files = append(files, fmt.Sprint(i, ".xml"), configuration(strings.Repeat(include(fmt.Sprint(i+1, ".xml")), 2)),
			fmt.Sprint(i, ".conf"), strings.Repeat(fmt.Sprintf("include DIR/%d.conf\n", i+1), 2))
	}
	dir := writeFiles(t, files...)
	site := func(dir string) error { _, err := loadSite(dir); return err }
	for want, errs := range map[string][]error{
		"limit of 1000 included files": {site(dir), profile{}.load(dir + "/0.conf")},
		"limit of 16 MiB":              {site(dir + "/zero"), profile{}.load(dir + "/zero.conf")},
		"limit of 16 levels":           {profile{}.load(dir + "/deep.conf")},
	} {
		for _, err := range errs {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
	if p := (profile{}); p.load(dir+"/equals.conf") != nil || len(p["s k"]) != 1 {
		t.Errorf("an include with '=' in its path gave %q", p)
	}
}
