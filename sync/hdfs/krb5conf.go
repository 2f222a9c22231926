package hdfs

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	krbconfig "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
)

// A profile is a krb5.conf, by keys such as "realms EXAMPLE.COM kdc". gokrb5's own reader knows no
// includes, and fails on settings that distributions ship, such as dns_canonicalize_hostname = fallback.
type profile map[string][]string

// includable matches the names that includedir takes, which leaves out what editors and packages drop.
var includable = regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)

// maxBraces is far past the two levels that any setting has.
const maxBraces = 16

func (p profile) load(file string) error { return p.loadIncluded(&configFiles{}, file, nil) }

// loadIncluded reads a file that the files in via have included.
func (p profile) loadIncluded(files *configFiles, file string, via []string) error {
	text, err := files.read(file, via)
	if err != nil {
		return err
	}
	var at []string // the section, and the braces that are open
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		key, value, isRelation := strings.Cut(line, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		switch {
		case len(words) == 0 || strings.ContainsAny(words[0][:1], "#;"):
		case len(words) > 1 && (words[0] == "include" || words[0] == "includedir"):
			if err := p.include(files, words[0], strings.TrimSpace(strings.TrimSpace(line)[len(words[0]):]), append(via, file)); err != nil {
				return err
			}
		case words[0][0] == '[':
			at = []string{strings.Trim(words[0], "[]*")}
		case words[0][0] == '}' && len(at) > 1:
			at = at[:len(at)-1]
		case strings.HasPrefix(value, "{"):
			if at = append(at, key); len(at) > maxBraces {
				return fmt.Errorf("%s is nested past the limit of %d levels; close its braces", file, maxBraces)
			}
		case isRelation:
			key = strings.Join(at, " ") + " " + key
			p[key] = append(p[key], strings.Trim(value, `"`))
		}
	}
	return nil
}

func (p profile) include(files *configFiles, directive, name string, via []string) error {
	if directive == "include" {
		return p.loadIncluded(files, name, via)
	}
	entries, err := os.ReadDir(name)
	for _, e := range entries {
		if err == nil && !e.IsDir() && includable.MatchString(e.Name()) {
			err = p.loadIncluded(files, filepath.Join(name, e.Name()), via)
		}
	}
	return err
}

// setting returns a value of [libdefaults], where the first wins.
func (p profile) setting(name string) string { return cmp.Or(p["libdefaults "+name]...) }

// aesCiphers are the only ones with which the client can sign its handshake.
var aesCiphers = []int32{
	etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96, etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128,
}

// config returns what gokrb5 needs to find a KDC.
func (p profile) config() *krbconfig.Config {
	c := krbconfig.New()
	c.LibDefaults.DefaultRealm = p.setting("default_realm")
	c.LibDefaults.DNSLookupKDC = !slices.Contains([]string{"false", "no", "n", "off", "nil", "0"}, strings.ToLower(p.setting("dns_lookup_kdc")))
	if limit, err := strconv.Atoi(p.setting("udp_preference_limit")); err == nil {
		c.LibDefaults.UDPPreferenceLimit = limit
	}
	c.LibDefaults.DefaultTGSEnctypeIDs = aesCiphers
	for key, values := range p {
		switch at := strings.Fields(key); {
		case len(at) == 2 && at[0] == "domain_realm":
			c.DomainRealm[strings.ToLower(at[1])] = values[0]
		case len(at) == 3 && at[0] == "realms" && at[2] == "kdc":
			realm := krbconfig.Realm{Realm: at[1]}
			for _, value := range values {
				host, _, _ := strings.Cut(value, " ")
				u := url.URL{Host: host}
				realm.KDC = append(realm.KDC, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "88")))
			}
			c.Realms = append(c.Realms, realm)
		}
	}
	return c
}
