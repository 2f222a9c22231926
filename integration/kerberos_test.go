package integration

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"jarfs/integration/cluster"
	"jarfs/internal/jartest"
	jarsync "jarfs/sync"
)

// A realmSite has a principal of its own, whose key is in the file keytab, and a ticket cache named cache.
type realmSite struct {
	*site
	cluster *cluster.Secure
	user    string
}

func TestKerberos(t *testing.T) {
	c, err := cluster.StartSecure("dfs.data.transfer.protection=authentication")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Stop(); err != nil {
			t.Error(err)
		}
	})
	if _, err := c.Run("fs", "-chmod", "777", "/"); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name string
		run  func(realmSite)
	}{
		{"LoopbackOnly", func(s realmSite) { s.wantOnLoopback(c.Pid(), c.KDC.Process.Pid) }},
		{"TicketCache", ticketCache},
		{"DefaultCache", defaultCache},
		{"RotatedKeytab", rotatedKeytab},
		{"UserOfAnotherRealm", userOfAnotherRealm},
		{"Denials", denials},
		{"DamagedFilesKeepTheirSecrets", damagedFiles},
		// These change the servers.
		{"DataTransferProtection", dataTransferProtection},
		{"RPCProtection", rpcProtection},
		{"KDCDown", kdcDown},
	} {
		t.Run(test.name, func(t *testing.T) {
			for name, value := range map[string]string{
				"HADOOP_CONF_DIR": "conf", "KRB5_CONFIG": "krb5.conf", "KRB5CCNAME": "FILE:cache", "KRB5_CLIENT_KTNAME": "", "HADOOP_USER_NAME": "ignored",
			} {
				t.Setenv(name, value)
			}
			s := realmSite{newSite(t), c, strings.ToLower(test.name)}
			t.Chdir(s.dir)
			s.sh(fmt.Sprintf(`mkdir conf krb5.d; cp %[1]s/*-site.xml conf; cp %[1]s/krb5.conf krb5.d/realms
				printf 'includedir %%s/krb5.d\n[libdefaults]\n dns_canonicalize_hostname = fallback\n' "$PWD" > krb5.conf`, c.ConfDir))
			s.must(c.Kadmin(cluster.Realm, "addprinc -randkey +requires_preauth "+s.user))
			s.newKey()
			test.run(s)
		})
	}
}

// newKey adds a key to the keytab, and makes the older ones useless.
func (s realmSite) newKey() {
	s.Helper()
	s.must(s.cluster.Kadmin(cluster.Realm, "ktadd -k "+s.path("keytab")+" "+s.user))
}

func (s realmSite) kinit(flags string) {
	s.Helper()
	s.sh("kinit -k -t keytab " + flags + " " + s.user)
}

// configure gives the client further settings.
func (s realmSite) configure(settings ...string) {
	s.Helper()
	original, err := os.ReadFile(s.cluster.ConfDir + "/hdfs-site.xml")
	s.must(err)
	jartest.Write(s, "conf/hdfs-site.xml", []byte("<configuration>"+string(original)+cluster.SiteXML(settings...)+"</configuration>"))
}

func (s realmSite) lib() string { return "/" + s.user }

// roundTrip publishes new content with a new store, and reads it back.
func (s realmSite) roundTrip() error {
	store, content := s.openStore(s.lib(), 0), rand.Text()+jartest.Noise(1, 1<<20)
	if _, err := jarsync.NewLibrary(store, 10*time.Second).Publish(s.Context(), jarOf("app.jar", content)); err != nil {
		return err
	}
	var got strings.Builder
	if err := store.Read(s.Context(), "app.jar", &got); err != nil || got.String() == content {
		return err
	}
	return errors.New("other bytes came back")
}

// wantRefusal wants an error that the Library does not wait out.
func (s realmSite) wantRefusal(kind error, text string) {
	s.Helper()
	err := s.roundTrip()
	if !errors.Is(err, kind) || errors.Is(err, jarsync.ErrUnavailable) || !strings.Contains(err.Error(), text) {
		s.Errorf("got %v, want %q with %q", err, kind, text)
	}
}

func (s realmSite) wantOwner(name, owner string) {
	s.Helper()
	if got := s.tell(s.cluster.Process, "fs -stat %u "+s.lib()+"/"+name); got != owner {
		s.Errorf("%s belongs to %s, not to %s", name, got, owner)
	}
}

// keys returns those in the keytab and in the ticket cache, which must both exist.
func (s realmSite) keys() (keys [][]byte) {
	s.Helper()
	table, err := keytab.Load("keytab")
	s.must(err)
	for _, e := range table.Entries {
		keys = append(keys, e.Key.KeyValue)
	}
	cache, err := credentials.LoadCCache("cache")
	s.must(err)
	return append(keys, cache.GetEntries()[0].Key.KeyValue)
}

// wantNoSecrets searches text, and what jarfs has written about itself.
func (s realmSite) wantNoSecrets(keys [][]byte, text string) {
	s.Helper()
	text += s.sh("cat mnt/.jarfs/{status,mount.json} home/.local/state/jarfs/*/{jarfs.log,state.json}")
	for _, key := range keys {
		key = key[:9]
		for _, form := range []string{
			string(key), hex.EncodeToString(key), base64.StdEncoding.EncodeToString(key),
			strings.Trim(fmt.Sprintf("%d", key), "[]"), strings.Trim(fmt.Sprintf("%q", key), `"`),
		} {
			if strings.Contains(text, form) {
				s.Errorf("a key shows as %q", form)
			}
		}
	}
}

func ticketCache(s realmSite) {
	s.mountBase("--timeout 10m --library hdfs://" + s.lib())
	missing := fmt.Sprintf("there is no ticket in %[1]s; run kinit -c %[1]s", s.path("cache"))
	s.await("a warning", func() bool { return strings.Contains(fmt.Sprint(s.status().Warnings), missing) })
	s.refused("cp base.jar mnt/app.jar", "Permission denied")
	s.wantFailure("app.jar", missing)

	// A KDC that is slow to answer refuses a ticket that would have expired already.
	s.await("a short ticket", func() bool { _, err := s.try("kinit -k -t keytab -l 2s " + s.user); return err == nil })
	s.await("the ticket to expire", func() bool { _, err := s.try("klist -s"); return err != nil })
	s.refused("cp base.jar mnt/app.jar", "Permission denied")
	s.wantFailure("app.jar", "expired at")

	s.kinit("")
	s.sh("cp base.jar mnt/app.jar")
	s.wantOwner("app.jar", s.user)
	s.wantNoSecrets(s.keys(), "")
}

func defaultCache(s realmSite) {
	s.sh(`echo " default_ccache_name = FILE:$PWD/cc_%{uid}" >> krb5.conf; unset KRB5CCNAME; kinit -k -t keytab ` + s.user)
	s.Setenv("KRB5CCNAME", "")
	s.must(s.roundTrip())
}

func rotatedKeytab(s realmSite) {
	s.sh("cp keytab stale")
	s.newKey()
	s.sh("mv keytab current; mv stale keytab")
	s.env = append(s.env, "KRB5_CLIENT_KTNAME=keytab")
	s.mountBase("--timeout 10m --library hdfs://" + s.lib())
	s.refused("cp base.jar mnt/app.jar", "Permission denied")
	s.wantFailure("app.jar", "get a keytab with the current key")

	s.sh("mv current keytab; cp base.jar mnt/app.jar") // it has both keys
	s.wantOwner("app.jar", s.user)
	s.kinit("")
	s.wantNoSecrets(s.keys(), "")
}

func userOfAnotherRealm(s realmSite) {
	s.must(s.cluster.Kadmin(cluster.StaffRealm, "addprinc -pw password ann"))
	s.sh("echo password | kinit ann@" + cluster.StaffRealm)
	s.must(s.roundTrip())
	s.wantOwner("app.jar", "ann")
}

func denials(s realmSite) {
	s.kinit("")
	for setting, want := range map[string]string{
		"hadoop.security.authentication=simple":      "if it wants Kerberos, set HADOOP_CONF_DIR",
		"dfs.namenode.kerberos.principal=nn/_HOST":   "KDC_ERR_S_PRINCIPAL_UNKNOWN",
		"dfs.namenode.kerberos.principal=HTTP/_HOST": "check dfs.namenode.kerberos.principal",
		"dfs.namenode.kerberos.principal=\t":         "lacks dfs.namenode.kerberos.principal",
	} {
		s.configure(setting)
		s.wantRefusal(fs.ErrPermission, want)
	}
	simple, _ := s.hdfs()
	s.configure("fs.defaultFS=" + simple.URL)
	s.wantRefusal(fs.ErrPermission, "does not use it")

	s.configure()
	for _, cache := range []string{"KEYRING:persistent:1000", "KCM:"} {
		s.Setenv("KRB5CCNAME", cache)
		s.wantRefusal(fs.ErrPermission, "export KRB5CCNAME=FILE:")
	}
	s.Setenv("KRB5_CLIENT_KTNAME", "missing")
	s.wantRefusal(fs.ErrPermission, "set KRB5_CLIENT_KTNAME to a keytab file")
}

func damagedFiles(s realmSite) {
	s.kinit("")
	keys := s.keys()
	s.sh("truncate -s -5 keytab cache")
	s.mountBase("--library hdfs://" + s.lib())
	s.refused("cp base.jar mnt/app.jar", "Permission denied")
	s.wantFailure("app.jar", "cache is damaged")

	s.sh("jarfs unmount mnt; KRB5_CLIENT_KTNAME=keytab jarfs mount mnt --parent base.jar")
	s.refused("cp base.jar mnt/app.jar", "Permission denied")
	s.wantFailure("app.jar", "keytab is damaged")
	s.Setenv("KRB5_CLIENT_KTNAME", "keytab")
	s.wantNoSecrets(keys, fmt.Sprint(s.roundTrip()))
}

func dataTransferProtection(s realmSite) {
	s.kinit("")
	s.configure("dfs.data.transfer.protection=privacy")
	if err := s.roundTrip(); err == nil || errors.Is(err, jarsync.ErrUnavailable) || !strings.Contains(err.Error(), "offers less") {
		s.Errorf("with a DataNode that only authenticates: %v", err)
	}
	const aes = "dfs.encrypt.data.transfer.cipher.suites=AES/CTR/NoPadding"
	for _, settings := range [][]string{
		{"dfs.data.transfer.protection=integrity"},
		{"dfs.data.transfer.protection=privacy"},
		{"dfs.data.transfer.protection=privacy", aes},
		{"dfs.data.transfer.protection=", "dfs.encrypt.data.transfer=true", aes},
	} {
		s.must(s.cluster.Restart(settings...))
		s.configure(settings...)
		if err := s.roundTrip(); err != nil {
			s.Errorf("%s: %v", settings, err)
		}
	}
}

func rpcProtection(s realmSite) {
	s.kinit("")
	for _, level := range []string{"integrity", "privacy"} {
		setting := "hadoop.rpc.protection=" + level
		s.configure(setting) // only the client asks
		s.wantRefusal(errors.ErrUnsupported, "hadoop.rpc.protection")
		s.must(s.cluster.Restart(setting))
		s.configure() // only the NameNode asks
		s.wantRefusal(errors.ErrUnsupported, "hadoop.rpc.protection")
	}
	const either = "hadoop.rpc.protection=authentication,privacy"
	s.must(s.cluster.Restart(either))
	s.configure(either)
	s.must(s.roundTrip())
}

func kdcDown(s realmSite) {
	s.kinit("")
	s.must(s.cluster.KDC.Process.Kill())
	_, err := s.cluster.KDC.Process.Wait()
	s.must(err)
	for _, keytab := range []string{"", "keytab"} {
		s.Setenv("KRB5_CLIENT_KTNAME", keytab)
		if _, err := s.openStore(s.lib(), 0).Stat(s.Context(), "."); !errors.Is(err, jarsync.ErrUnavailable) || !strings.Contains(err.Error(), "KDC") {
			s.Errorf("with the keytab %q: %v", keytab, err)
		}
	}
}
