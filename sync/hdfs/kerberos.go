package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path"
	"path/filepath"
	"strings"

	krb "github.com/jcmturner/gokrb5/v8/client"
)

// kerberos says where the credentials are. They are read anew for each client, and so may be renewed.
type kerberos struct {
	workDir string // a daemon leaves it, and the names below may be relative to it
	configs string // KRB5_CONFIG
	cache   string // KRB5CCNAME
	keytab  string // KRB5_CLIENT_KTNAME

	service    string // the NameNodes' principal
	protection string // the levels that they take
}

func newKerberos(s *site) (*kerberos, error) {
	workDir, err := os.Getwd()
	return &kerberos{
		workDir:    workDir,
		configs:    os.Getenv("KRB5_CONFIG"),
		cache:      os.Getenv("KRB5CCNAME"),
		keytab:     os.Getenv("KRB5_CLIENT_KTNAME"),
		service:    s.get("dfs.namenode.kerberos.principal"),
		protection: strings.ToLower(s.get("hadoop.rpc.protection")),
	}, err
}

// denied returns an error that no retry will cure.
func denied(why string) error { return refusal{"Kerberos: " + why, fs.ErrPermission} }

// login returns a client that the caller must destroy, and the principal of the NameNode at address.
func (k *kerberos) login(address string) (client *krb.Client, service string, err error) {
	if k.service == "" {
		return nil, "", denied("the Hadoop configuration lacks dfs.namenode.kerberos.principal; copy it from the cluster's hdfs-site.xml")
	}
	if k.protection != "" && !strings.Contains(k.protection, "authentication") {
		return nil, "", errRPCProtection
	}
	p, err := k.profile()
	if err != nil {
		return nil, "", denied(fmt.Sprintf("%v; mend that, or name another krb5.conf in KRB5_CONFIG", err))
	}
	config := p.config()
	service, realm, _ := strings.Cut(k.service, "@")
	if name, ok := strings.CutSuffix(service, "/_HOST"); ok {
		service = name + "/" + fullName(address)
	}
	if realm != "" {
		config.DomainRealm[path.Base(service)] = realm
	}
	if k.keytab != "" {
		client, err = k.loginWithKeytab(config)
	} else {
		client, err = k.loginWithCache(config, p.setting("default_ccache_name"))
	}
	return client, service, err
}

// fullName returns the host of an address as a principal has it. DNS completes a short name or a number.
func fullName(address string) string {
	host, _, _ := net.SplitHostPort(address)
	if net.ParseIP(host) != nil || !strings.Contains(host, ".") {
		ips, _ := net.LookupHost(host) // without an answer, the KDC gets the host as it is
		for _, ip := range ips {
			if names, _ := net.LookupAddr(ip); len(names) > 0 {
				host = names[0]
				break
			}
		}
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

// profile lets some of the files be missing, as kinit does, and the default one too: DNS may do.
func (k *kerberos) profile() (profile, error) {
	p, found := profile{}, k.configs == ""
	for _, name := range filepath.SplitList(cmp.Or(k.configs, "/etc/krb5.conf")) {
		if _, err := os.Stat(k.abs(name)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := p.load(k.abs(name)); err != nil {
			return nil, err
		}
		found = true
	}
	if !found {
		return nil, fmt.Errorf("there is no %s", k.abs(k.configs))
	}
	return p, nil
}

func (k *kerberos) abs(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(k.workDir, name)
}

// file returns the path in a name of the form [TYPE:]PATH, if that is a file.
func (k *kerberos) file(name string) (_ string, ok bool) {
	kind, rest, hasKind := strings.Cut(name, ":")
	if !hasKind || strings.Contains(kind, "/") {
		return k.abs(name), true
	}
	return k.abs(rest), kind == "FILE" || kind == "WRFILE"
}
