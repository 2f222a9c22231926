package handout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	jarsync "jarfs/sync"
)

// Options say which copies a job is handed.
type Options struct {
	ByName bool // NAME.jar itself, where a job can take that
	Lend   bool // packed jars are the run's own, and go when it ends
}

// A Ref is where a job finds a Jar.
type Ref struct {
	*Jar
	URL    *url.URL
	Result jarsync.Result // after Send
}

// A Delivery is the jars of one job, on their way to a library.
type Delivery struct {
	Refs []Ref

	library  *jarsync.Library
	run      *jarsync.Run
	uploads  []upload
	warnings []string
}

type upload struct {
	jar    jarsync.Jar
	send   func(context.Context, jarsync.Jar) (jarsync.Result, error)
	result *jarsync.Result // nil if the job does not use this copy
}

// NewDelivery takes what Plan returned. It sends nothing.
func NewDelivery(library *jarsync.Library, jars []*Jar, options Options) *Delivery {
	d := &Delivery{Refs: make([]Ref, len(jars)), library: library}
	byName := func(j *Jar) bool { return options.ByName && j.Named && j.Link == j.Name }
	lent := func(j *Jar) bool { return options.Lend && j.Packed }
	var pins []jarsync.Pin
	for _, j := range jars {
		if !byName(j) && !lent(j) {
			pins = append(pins, jarsync.Pin{MD5: j.MD5, Name: j.Link})
		}
	}
	d.run = library.NewRun(pins)

	for i, j := range jars {
		handed, path := upload{j.Jar, d.run.Pin, &d.Refs[i].Result}, jarsync.Pin{MD5: j.MD5, Name: j.Link}.Path()
		switch handed.jar.Name = j.Link; {
		case byName(j):
			handed.send, path = library.Publish, j.Name
		case lent(j):
			handed.send, path = d.run.Lend, d.run.LentPath(j.Link)
		case options.ByName && !j.Packed:
			d.warnings = append(d.warnings, fmt.Sprintf("%q is handed out as the pin %s, since a job would lose it under its own name", j.Source, j.Link))
		}
		d.Refs[i], d.uploads = Ref{Jar: j, URL: library.URL(path)}, append(d.uploads, handed)
		if j.Named && !byName(j) {
			d.uploads = append(d.uploads, upload{jar: j.Jar, send: library.Publish})
		}
	}
	if dir := library.URL(".").Path; strings.ContainsAny(dir, `,*?[]{}\`) {
		d.warnings = append(d.warnings, fmt.Sprintf("Spark takes the library's path %q for a list or a glob, whatever its escapes; give it one with a plain name", dir))
	}
	return d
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
	if err = d.run.Begin(ctx); err == nil {
		err = jarsync.Parallel(ctx, len(d.uploads), func(ctx context.Context, i int) error {
			u := d.uploads[i]
			result, err := track(u.jar, func(j jarsync.Jar) (jarsync.Result, error) { return u.send(ctx, j) })
			if err != nil {
				err = fmt.Errorf("%q: %w", u.jar.Name, err)
			}
			if u.result != nil {
				*u.result = result
			} else if errors.Is(err, fs.ErrPermission) { // the name is another team's, and the job does not need it
				refusals[i], err = err, nil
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
