package cluster

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// The cluster's realm trusts that of the staff, as it would a company's directory.
const (
	Realm      = "JARFS.TEST"
	StaffRealm = "STAFF.TEST"
)

const krb5Conf = `[libdefaults]
  default_realm = JARFS.TEST
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
[realms]
  JARFS.TEST = {
    kdc = %[1]s
  }
  STAFF.TEST = {
    kdc = %[1]s
  }
`

const kdcConf = `[kdcdefaults]
  kdc_listen = %[1]s
  kdc_tcp_listen = %[1]s
[realms]
  JARFS.TEST = {
    database_name = %[2]s/cluster.db
    key_stash_file = %[2]s/cluster.stash
  }
  STAFF.TEST = {
    database_name = %[2]s/staff.db
    key_stash_file = %[2]s/staff.stash
  }
[logging]
  default = FILE:%[2]s/kdc.log
`

// A Secure is a cluster that takes only Kerberos, and MIT's KDC for it.
type Secure struct {
	*Cluster
	Krb5Conf string // for KRB5_CONFIG
	KDC      *exec.Cmd
}

// StartSecure is Start with Kerberos. ConfDir has what a client needs, and these settings.
func StartSecure(settings ...string) (*Secure, error) {
	s := &Secure{}
	if _, err := create(func(c *Cluster) error { return s.start(c, settings) }); err != nil {
		s.stopKDC()
		return nil, err
	}
	return s, nil
}

func (s *Secure) start(c *Cluster, settings []string) error {
	s.Cluster, s.Krb5Conf = c, c.path("krb5.conf")
	if err := s.startKDC(); err != nil {
		return err
	}
	const principal = "hdfs/localhost@" + Realm
	keytab := c.path("hdfs.keytab")
	const trust = "addprinc -pw trust krbtgt/" + Realm + "@" + StaffRealm
	err := errors.Join(s.Kadmin(Realm, trust), s.Kadmin(StaffRealm, trust))
	for _, name := range []string{principal, "HTTP/localhost"} {
		err = errors.Join(err, s.Kadmin(Realm, "addprinc -randkey "+name), s.Kadmin(Realm, "ktadd -k "+keytab+" "+name))
	}
	if err != nil {
		return err
	}
	c.javaFlags = []string{"-Djava.security.krb5.conf=" + s.Krb5Conf}
	settings = append(settings, "hadoop.security.authentication=kerberos")
	err = c.start(0, append([]string{
		"dfs.namenode.kerberos.principal=" + principal, "dfs.namenode.keytab.file=" + keytab,
		"dfs.datanode.kerberos.principal=" + principal, "dfs.datanode.keytab.file=" + keytab,
		"dfs.web.authentication.kerberos.principal=HTTP/localhost@" + Realm, "dfs.block.access.token.enable=true",
		"hadoop.security.auth_to_local=RULE:[1:$1] DEFAULT",
		"ignore.secure.ports.for.testing=true", // or it wants HTTPS for its web pages
	}, settings...))
	if err != nil {
		return err
	}
	return c.write("hdfs-site.xml", SiteXML(append(settings, "dfs.namenode.kerberos.principal=hdfs/_HOST@"+Realm)...))
}

func (s *Secure) startKDC() error {
	address, err := freeAddress()
	if err != nil {
		return err
	}
	if err := errors.Join(
		s.write("krb5.conf", fmt.Sprintf(krb5Conf, address)), s.write("kdc.conf", fmt.Sprintf(kdcConf, address, s.ConfDir)),
		run(s.mit("kdb5_util", "-r", Realm, "create", "-s", "-P", "master")),
		run(s.mit("kdb5_util", "-r", StaffRealm, "create", "-s", "-P", "master")),
	); err != nil {
		return err
	}
	kdc := s.mit("krb5kdc", "-n", "-r", Realm, "-r", StaffRealm)
	kdc.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := kdc.Start(); err != nil {
		return err
	}
	s.KDC = kdc
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
	}
	log, _ := os.ReadFile(s.path("kdc.log"))
	return fmt.Errorf("the KDC did not start:\n%s", log)
}

// Kadmin runs a command of kadmin, whose words have no spaces.
func (s *Secure) Kadmin(realm, command string) error {
	return run(s.mit("kadmin.local", append([]string{"-r", realm, "-p", "admin"}, strings.Fields(command)...)...))
}

// Stop ends the KDC too.
func (s *Secure) Stop() error {
	s.stopKDC()
	return s.Cluster.Stop()
}

func (s *Secure) stopKDC() {
	if s.KDC != nil {
		_ = s.KDC.Process.Kill() // it may have ended already
		_ = s.KDC.Wait()
	}
}

func (s *Secure) mit(tool string, args ...string) *exec.Cmd {
	if _, err := exec.LookPath(tool); err != nil {
		tool = "/usr/sbin/" + tool // Debian puts that only on root's PATH
	}
	cmd := exec.Command(tool, args...)
	cmd.Env = append(os.Environ(), "KRB5_CONFIG="+s.Krb5Conf, "KRB5_KDC_PROFILE="+s.path("kdc.conf"))
	return cmd
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s (`make tools` installs Kerberos): %w\n%s", cmd, err, out)
	}
	return nil
}
