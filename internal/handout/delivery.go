package handout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"

	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

// Options say which copies a job is handed.
type Options struct {
	Format Format
	ByName bool // NAME.jar itself, where a job can take that
	Lend   bool // packed jars are the run's own, and go when it ends
}

// A Ref is where a job finds a Jar.
type Ref struct {
	*Jar
	URL *url.URL

	// After Send, what became of that copy, and of NAME.jar if it was brought up to date beside it.
	Result, NameResult jarsync.Result
}

// A Delivery is the jars of one job, on their way to a library.
type Delivery struct {
	Refs []Ref

	library  *jarsync.Library
	run      *jarsync.Run
	pins     []jarsync.Pin
	uploads  []upload
	warnings []string
}

type upload struct {
	jar    jarsync.Jar
	send   func(context.Context, jarsync.Jar) (jarsync.Result, error)
	result *jarsync.Result
	spare  bool // the job does not use this copy
}

// NewDelivery takes what Plan returned. It sends nothing.
func NewDelivery(library *jarsync.Library, jars []*Jar, options Options) (*Delivery, error) {
	d := &Delivery{Refs: make([]Ref, len(jars)), library: library, run: library.NewRun()}
	if warning, err := options.check(library.URL(".")); err != nil {
		return nil, err
	} else if warning != "" {
		d.warnings = append(d.warnings, warning)
	}
	// A MapReduce task takes the files that end in .jar through a wildcard, in no order, and then the
	// others as they are listed. A #link would be cheaper, but Hadoop loses it on HDFS.
	var late map[*jar.Archive]bool
	if options.Format == XML {
		late = losers(jars)
	}
	for i, j := range jars {
		handed := upload{jar: j.Jar, result: &d.Refs[i].Result}
		if handed.jar.Name = j.Link; late[j.archive] {
			handed.jar.Name += ".zip"
		}
		var path string
		byName := options.ByName && j.Named && handed.jar.Name == j.Name
		switch pin := (jarsync.Pin{MD5: j.MD5, Name: handed.jar.Name}); {
		case byName:
			handed.send, path = library.Publish, j.Name
		case options.Lend && j.Packed:
			handed.send, path = d.run.Lend, d.run.LentPath(pin.Name)
		default:
			handed.send, path, d.pins = d.run.Pin, pin.Path(), append(d.pins, pin)
		}
		if options.ByName && !byName && !j.Packed {
			d.warnings = append(d.warnings, fmt.Sprintf("%q is handed out as the pin %s, since it can't be by name without harm to the job or the library", j.Source, handed.jar.Name))
		}
		d.Refs[i], d.uploads = Ref{Jar: j, URL: library.URL(path)}, append(d.uploads, handed)
		if j.Named && !byName {
			d.uploads = append(d.uploads, upload{j.Jar, library.Publish, &d.Refs[i].NameResult, true})
		}
	}
	return d, nil
}

// Size returns how many bytes Send would upload to an empty library.
func (d *Delivery) Size() (size int64) {
	for _, u := range d.uploads {
		size += u.jar.Size
	}
	return size
}

// A Tracker calls upload on jar, or on one with the same bytes, and returns what that returns.
type Tracker func(jar jarsync.Jar, upload func(jarsync.Jar) (jarsync.Result, error)) (jarsync.Result, error)

// Send uploads what the library lacks. Unless it fails, End must follow.
func (d *Delivery) Send(ctx context.Context, track Tracker) (warnings []string, err error) {
	refusals := make([]error, len(d.uploads))
	if err = d.run.Begin(ctx, d.pins); err == nil {
		err = jarsync.Parallel(ctx, len(d.uploads), func(ctx context.Context, i int) error {
			u := d.uploads[i]
			result, err := track(u.jar, func(j jarsync.Jar) (jarsync.Result, error) { return u.send(ctx, j) })
			if err == nil {
				*u.result = result
				return nil
			}
			err = fmt.Errorf("%q: %w", u.jar.Name, err)
			if u.spare && errors.Is(err, fs.ErrPermission) { // the name is another team's
				refusals[i] = err
				return nil
			}
			return err
		})
	}
	if err != nil {
		d.run.Abort(ctx)
		return nil, err
	}

	warnings = d.warnings
	if refusals = slices.DeleteFunc(refusals, func(err error) bool { return err == nil }); len(refusals) > 0 {
		warnings = append(warnings, fmt.Sprintf("the job has its pins, but %d of the library's names could not be brought up to date: %v", len(refusals), refusals[0]))
	}
	if d.run.Unrecorded != nil {
		warnings = append(warnings, fmt.Sprintf("'jarfs library gc' can't know that this job uses its pins: %v", d.run.Unrecorded))
	}
	if d.library.URL(".").Scheme == "hdfs" {
		if dir, mode := d.library.ClosedAncestor(ctx); dir != "" {
			warnings = append(warnings, fmt.Sprintf("%q has mode %03o, which rules out YARN's public cache, so each user's jobs fetch their own copies; 'hdfs dfs -chmod o+x' on it mends that", dir, uint32(mode)))
		}
	}
	return warnings, nil
}

// End notes when the pins were handed out, and removes the jars that were lent.
func (d *Delivery) End(ctx context.Context) error { return d.run.End(ctx) }
