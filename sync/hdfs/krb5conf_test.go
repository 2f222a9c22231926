package hdfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
)

// It has what Fedora, Debian and FreeIPA put in theirs. Nothing here asks a KDC.
const shipped = `# comment
includedir DIR/conf.d/

[logging]
    default = FILE:/var/log/krb5libs.log

[libdefaults]
    dns_canonicalize_hostname = fallback
    qualify_shortname = ""
    pkinit_anchors = FILE:/etc/pki/tls/certs/ca-bundle.crt
#   default_realm = WRONG.TEST
    default_realm = A.TEST
    default_ccache_name = KEYRING:persistent:%{uid}
	v4_name_convert = {
		host = {
			rcmd = host
		}
	}
    udp_preference_limit = 0

[realms]
 A.TEST = {
  kdc = one.test
  auth_to_local_names = {
    kdc = nobody
  }
  kdc = [::1]:750
 }

[domain_realm]
 ; comment
 .A.test = A.TEST
`

func TestKrb5ConfAsDistributionsShipIt(t *testing.T) {
	k := kerberos{configs: "missing:krb5.conf:second.conf", workDir: writeFiles(t,
		"krb5.conf", shipped,
		"conf.d/crypto-policies", "[libdefaults]\npermitted_enctypes = aes256-cts-hmac-sha384-192 camellia256-cts-cmac\n",
		"conf.d/kcm.conf", "[libdefaults]\ndefault_ccache_name = KCM:\n",
		"conf.d/kcm.rpmsave", "[libdefaults]\ndefault_realm = WRONG.TEST\n",
		"second.conf", "[libdefaults]\ndefault_realm = WRONG.TEST\n[realms]\nA.TEST = {\nkdc = two.test:89\n}\n",
		"cycle.conf", "include DIR/cycle.conf\n",
	)}
	p, err := k.profile()
	if err != nil {
		t.Fatal(err)
	}
	c := p.config()
	got := fmt.Sprintln(c.LibDefaults.DefaultRealm, c.LibDefaults.DNSLookupKDC, c.LibDefaults.UDPPreferenceLimit,
		c.Realms[0].KDC, c.ResolveRealm("nn.a.test"), p.setting("default_ccache_name"))
	if want := "A.TEST true 0 [one.test:88 [::1]:750 two.test:89] A.TEST KCM:\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	for name, want := range map[string]string{"cycle.conf": "includes itself", "missing": "there is no " + k.workDir + "/missing"} {
		k.configs = name
		if _, err := k.profile(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestFindingTheTicketCache(t *testing.T) {
	usual := fmt.Sprint("/tmp/krb5cc_", os.Getuid())
	for _, c := range []struct{ env, configured, want string }{
		{"", "", usual},
		{"", "KEYRING:persistent:%{uid}", usual},
		{"", "FILE:/run/cc_%{uid}", fmt.Sprint("/run/cc_", os.Getuid())},
		{"FILE:cc", "KCM:", "/start/cc"},
		{"/a:b", "", "/a:b"},
		{"KCM:", "", ""},
		{"DIR:/run/caches", "", ""},
	} {
		k := kerberos{workDir: "/start", cache: c.env}
		file, advice, err := k.findCache(c.configured)
		if file != c.want || errors.Is(err, fs.ErrPermission) != (file == "") || !strings.HasSuffix(advice, file) {
			t.Errorf("%+v: got %q, %q, %v", c, file, advice, err)
		}
	}
}
