package hdfs

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	gohdfs "github.com/colinmarc/hdfs/v2"

	jarsync "jarfs/sync"
)

// A refusal is an exception from the NameNode, without its Java stack trace.
type refusal struct {
	text string
	kind error // what errors.Is sees, or nil
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.kind }

// translate gives a client's error the kinds that sync.Store promises.
func translate(err error, user string) error {
	var remote gohdfs.Error
	switch {
	case err == nil:
		return nil
	case errors.As(err, &remote):
		text, _, _ := strings.Cut(remote.Message(), "\n")
		return refusal{"the NameNode refused: " + text, kindOf(remote.Exception())}
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w for HDFS user %q", err, user)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrExist), errors.Is(err, fs.ErrInvalid):
		return err
	}
	// What is left is the network's, and the client gives much of it only as text.
	return fmt.Errorf("%w: %w", jarsync.ErrUnavailable, err)
}

func kindOf(exception string) error {
	switch exception[strings.LastIndexByte(exception, '.')+1:] {
	case "SafeModeException", "RetriableException", "StandbyException", "NotReplicatedYetException":
		return jarsync.ErrUnavailable
	case "DSQuotaExceededException", "NSQuotaExceededException", "QuotaByStorageTypeExceededException":
		return syscall.EDQUOT
	case "AccessControlException":
		return fs.ErrPermission
	case "FileNotFoundException":
		return fs.ErrNotExist
	}
	return nil
}

// isMissingXAttr goes by the text, since the client does not export the error.
func isMissingXAttr(err error) bool {
	return err != nil && strings.HasSuffix(err.Error(), "one or more keys not found")
}
