package hdfs

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"
	"testing"

	"jarfs/internal/jartest"
)

// Neither target follows an include, which could name any file of this machine.

// What a site was read as, written plainly, reads the same.
func FuzzHadoopXML(f *testing.F) {
	for _, seed := range []string{
		configuration(property(" k ", "${x}${env.JARFS_UNSET:-d}"), property("x", "${k}${k}")),
		"\uFEFF" + configuration(`<property name="fs.default.name" value="a" final="true"/>`, property("fs.defaultFS", "b")),
		`<?xml version="1.0" encoding="ISO-8859-1"?>` + configuration(property("k", "\xe9<!-- c --><![CDATA[<]]>")), "<configuration>", "",
	} {
		f.Add([]byte(seed))
	}
	read := func(text []byte) (*site, error) {
		s := &site{values: map[string]string{}, final: map[string]bool{}}
		root, err := parseXML(text)
		if err != nil || root.Tag == "include" || root.FindElement("//include") != nil {
			return nil, err
		}
		return s, s.visit(root, nil)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, _ := read(text)
		if s == nil {
			return
		}
		escape := func(text string) string {
			var escaped strings.Builder
			_ = xml.EscapeText(&escaped, []byte(text))
			return escaped.String()
		}
		var plain []string
		for key, value := range s.values {
			if got := s.get(key); !strings.Contains(value, "${") && got != strings.TrimSpace(value) {
				t.Fatalf("%q is %q, and was got as %q", key, value, got)
			}
			plain = append(plain, property(escape(key), escape(value)))
		}
		if again, err := read([]byte(configuration(plain...))); err != nil || !maps.Equal(again.values, s.values) {
			t.Fatalf("read %q, and then %v, %v", s.values, again, err)
		}
	})
}

// Windows line ends and comments change nothing.
func FuzzKrb5Conf(f *testing.F) {
	for _, seed := range []string{shipped, "[realms]\nA = {\nkdc =\n}\n}\n[\n= {\n", "[domain_realm]*\n=\n"} {
		f.Add(seed)
	}
	file := f.TempDir() + "/krb5.conf"
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "include", "#")
		plain, other := profile{}, profile{}
		err := plain.load(jartest.Write(t, file, []byte(text)))
		otherErr := other.load(jartest.Write(t, file, []byte(strings.ReplaceAll(text, "\n", " \r\n ; a = {\r\n"))))
		if (err == nil) != (otherErr == nil) || !maps.EqualFunc(plain, other, slices.Equal) {
			t.Fatalf("got %q, %v, and then %q, %v", plain, err, other, otherErr)
		}
		if got := plain.config().LibDefaults.DefaultRealm; !strings.Contains(text, got) {
			t.Fatalf("the realm is %q", got)
		}
	})
}
