package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	krb "github.com/jcmturner/gokrb5/v8/client"
	krbconfig "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/krberror"
	"github.com/jcmturner/gokrb5/v8/types"

	jarsync "jarfs/sync"
)

func (k *kerberos) loginWithCache(config *krbconfig.Config, configured string) (*krb.Client, error) {
	file, advice, err := k.findCache(configured)
	if err != nil {
		return nil, err
	}
	var cache credentials.CCache
	if err := readSecret(file, cache.Unmarshal); errors.Is(err, fs.ErrNotExist) {
		return nil, denied(fmt.Sprintf("there is no ticket in %s; %s", file, advice))
	} else if err != nil {
		return nil, denied(fmt.Sprintf("%v; %s", err, advice))
	}
	ticket, ok := cache.GetEntry(types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+cache.GetClientRealm()))
	if ok && time.Now().After(ticket.EndTime) {
		return nil, denied(fmt.Sprintf("the ticket in %s expired at %s; %s", file, ticket.EndTime.Format(time.RFC3339), advice))
	}
	client, err := krb.NewFromCCache(&cache, config)
	if err != nil {
		return nil, denied(fmt.Sprintf("there is no ticket-granting ticket in %s; %s", file, advice))
	}
	return client, nil
}

// findCache also says how to put a ticket there. If krb5.conf names a cache that is no file, it takes
// the one that Hadoop's own tools then read.
func (k *kerberos) findCache(configured string) (file, advice string, err error) {
	uid := strconv.Itoa(os.Getuid())
	usual := "/tmp/krb5cc_" + uid
	configured = strings.NewReplacer("%{uid}", uid, "%{euid}", uid, "%{USERID}", uid, "%{TEMP}", os.TempDir()).Replace(configured)
	name := cmp.Or(k.cache, configured, usual)
	file, ok := k.file(name)
	switch {
	case ok:
		return file, "run kinit -c " + file, nil
	case k.cache == "":
		return usual, fmt.Sprintf("jarfs can't read the default cache, %s, so run kinit -c %s", name, usual), nil
	}
	return "", "", denied(fmt.Sprintf("KRB5CCNAME is %s, and jarfs reads only files; export KRB5CCNAME=FILE:%s, run kinit, and mount again", name, usual))
}

// loginWithKeytab logs in as the keytab's first principal, as MIT's library does.
func (k *kerberos) loginWithKeytab(config *krbconfig.Config) (*krb.Client, error) {
	const advice = "set KRB5_CLIENT_KTNAME to a keytab file, or unset it and run kinit"
	file, ok := k.file(k.keytab)
	if !ok {
		return nil, denied(fmt.Sprintf("%s is no file; %s", k.keytab, advice))
	}
	var all keytab.Keytab
	if err := readSecret(file, all.Unmarshal); err != nil || len(all.Entries) == 0 {
		return nil, denied(fmt.Sprintf("%v; %s", cmp.Or(err, errors.New(file+" has no keys")), advice))
	}
	// gokrb5 would choose among versions by their timestamps, and offer ciphers for which it has no key.
	principal, newest := all.Entries[0].Principal, keytab.New()
	for _, e := range all.Entries {
		switch {
		case e.Principal.String() != principal.String():
		case len(newest.Entries) == 0 || e.KVNO == newest.Entries[0].KVNO:
			newest.Entries = append(newest.Entries, e)
		case e.KVNO > newest.Entries[0].KVNO:
			newest.Entries = append(newest.Entries[:0], e)
		}
	}
	config.LibDefaults.DefaultTktEnctypeIDs = slices.DeleteFunc(slices.Clone(aesCiphers), func(cipher int32) bool {
		_, _, err := newest.GetEncryptionKey(types.PrincipalName{NameString: principal.Components}, principal.Realm, 0, cipher)
		return err != nil
	})
	if len(config.LibDefaults.DefaultTktEnctypeIDs) == 0 {
		return nil, denied(fmt.Sprintf("%s has no AES key for %s; get a keytab that has", file, principal))
	}

	// Active Directory does not answer the offer of FAST as gokrb5 wants.
	client := krb.NewWithKeytab(strings.Join(principal.Components, "/"), principal.Realm, newest, config, krb.DisablePAFXFAST(true))
	err := client.Login()
	switch {
	case err == nil:
		return client, nil
	case strings.Contains(err.Error(), krberror.NetworkingError):
		return nil, fmt.Errorf("%w: Kerberos: no KDC answers: %w", jarsync.ErrUnavailable, err)
	}
	return nil, denied(fmt.Sprintf("%s can't log in with %s; get a keytab with the current key: %v", principal, file, err))
}

// readSecret keeps what gokrb5 says of a damaged file to itself: its errors quote the keys, and it
// panics on a cache that is cut short.
func readSecret(file string, unmarshal func([]byte) error) (err error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	defer func() {
		if recover() != nil || err != nil {
			err = errors.New(file + " is damaged, or of another kind")
		}
	}()
	return unmarshal(slices.Clip(content))
}
