package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

type verified struct {
	Path   string         `json:"path"`
	Result string         `json:"result"` // "ok", "mismatch", "unrecorded" or "failed"
	MD5    jarsync.Digest `json:"md5,omitzero"`
	Error  string         `json:"error,omitempty"`
}

func verifyCommand() *cobra.Command {
	return onLibrary(&cobra.Command{
		Use:     "verify",
		Short:   "Hash every jar and pin, and compare it with its digest",
		Long:    "Hash every jar and pin, and compare it with its digest. The exit status is 3 on a mismatch.",
		Example: "  jarfs library verify --library hdfs:///lib",
		Args:    cobra.NoArgs,
	}, verify)
}

func verify(ctx context.Context, library *jarsync.Library, _ []string, r *report[verified]) error {
	jars, err := library.Jars(ctx)
	if err != nil {
		return err
	}
	results := make([]verified, len(jars))
	stopped := jarsync.Parallel(ctx, len(jars), func(ctx context.Context, i int) error {
		sum, recorded, err := library.Verify(ctx, jars[i].Path)
		v := verified{Path: jars[i].Path, Result: "ok", MD5: sum}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, fs.ErrNotExist): // it has just been removed
			return nil
		case errors.Is(err, jarsync.ErrMismatch):
			v.Result, v.Error = "mismatch", err.Error()
		case err != nil:
			v.Result, v.Error = failed, err.Error()
		case !recorded:
			v.Result = "unrecorded"
		}
		if results[i] = v; errors.Is(err, jarsync.ErrUnavailable) {
			return library.Ping(ctx) // a lost block is no reason to stop, but a lost cluster is
		}
		return nil
	})

	errs, mismatches := []error{stopped}, 0
	for _, v := range results {
		if v.Path != "" {
			r.add(v, fmt.Sprintf("%-10s", v.Result), v.Path)
		}
		if v.Error != "" {
			errs = append(errs, fmt.Errorf("%q: %s", v.Path, jar.Quote(v.Error)))
		}
		if v.Result == "mismatch" {
			mismatches++
		}
	}
	if mismatches > 0 {
		errs = append(errs, finding{fmt.Errorf("%s failed the check; push or prepare the right bytes, and if that finds them unchanged and this stays, run 'jarfs library rm' first", count(mismatches, "jar"))})
	}
	return errors.Join(errs...)
}
