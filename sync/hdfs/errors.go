package hdfs

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	gohdfs "github.com/colinmarc/hdfs/v2"
	"github.com/jcmturner/gokrb5/v8/krberror"

	jarsync "jarfs/sync"
)

// A refusal is an error whose text is ready for the user.
type refusal struct {
	text string
	kind error // what errors.Is sees, or nil
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.kind }

// translate gives a client's error the kinds that sync.Store promises.
func translate(err error, user string) error {
	var callers callersError
	var remote gohdfs.Error
	switch {
	case err == nil, errors.As(err, new(refusal)):
		return err
	case errors.As(err, &callers):
		return callers.error
	case errors.As(err, &remote):
		text, _, _ := strings.Cut(remote.Message(), "\n") // a Java stack trace follows
		return refusal{"the NameNode refused: " + text, kindOf(remote.Exception(), text)}
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w for HDFS user %q", err, user)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrExist), errors.Is(err, fs.ErrInvalid), endsWith(err, " a directory"):
		return err
	case says(err, "negotiating data protection"):
		return fmt.Errorf("a DataNode offers less than dfs.data.transfer.protection asks for; set it as the cluster does: %w", err)
	}
	// What is left is the network's, and the client gives much of it only as text.
	return fmt.Errorf("%w: %w", jarsync.ErrUnavailable, err)
}

func kindOf(exception, text string) error {
	switch exception[strings.LastIndexByte(exception, '.')+1:] {
	case "SafeModeException", "RetriableException", "StandbyException", "NotReplicatedYetException", "LeaseExpiredException":
		return jarsync.ErrUnavailable
	case "DSQuotaExceededException", "NSQuotaExceededException", "QuotaByStorageTypeExceededException":
		return syscall.EDQUOT
	case "AccessControlException":
		return fs.ErrPermission
	case "FileNotFoundException":
		return fs.ErrNotExist
	}
	if strings.Contains(text, "minReplication") { // no DataNode takes the block, as after a restart
		return jarsync.ErrUnavailable
	}
	return nil
}

// translateHandshake tells a NameNode that won't have us from one that is down or standing by.
func translateHandshake(err error, address string) error {
	if err == nil {
		return nil
	}
	cause := strings.TrimPrefix(err.Error(), "no available namenodes: ")
	switch {
	case says(err, "StandbyException"):
		cause = "it is a standby"
	case says(err, errRPCProtection.text):
		return errRPCProtection
	case says(err, "unexpected sequence number"): // all that the client keeps of a refused connection
		return refusal{"the NameNode at " + address + " does not admit this user; if it wants Kerberos, " +
			"set HADOOP_CONF_DIR to the cluster's configuration", fs.ErrPermission}
	case says(err, "unexpected SASL state"), says(err, "kerberos authentication not supported"):
		return denied("the NameNode at " + address + " does not use it; set HADOOP_CONF_DIR to that cluster's configuration")
	case says(err, krberror.NetworkingError), says(err, "RetriableException"):
	case says(err, "[Root cause: "), says(err, "sasl call failed"):
		return denied(fmt.Sprintf("no access to the NameNode at %s; run kinit, and check dfs.namenode.kerberos.principal and the clock: %s", address, cause))
	}
	return fmt.Errorf("%w: NameNode %s: %s", jarsync.ErrUnavailable, address, cause)
}

// The client exports few of its errors, and wraps fewer.
func says(err error, text string) bool { return strings.Contains(err.Error(), text) }

func endsWith(err error, text string) bool { return err != nil && strings.HasSuffix(err.Error(), text) }
