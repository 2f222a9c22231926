package workspace

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"jarfs/internal/launch"
	"jarfs/internal/xdg"
	"jarfs/resolve/jar"
	jarsync "jarfs/sync"
)

// StatusVersion changes when a field of Status is removed or takes another meaning.
const StatusVersion = 1

// Status is .jarfs/mount.json.
type Status struct {
	Version   int            `json:"version"`
	Pid       int            `json:"pid"`
	Mount     string         `json:"mount"`
	ReadOnly  bool           `json:"readOnly"`
	Library   string         `json:"library"`
	State     string         `json:"state"`
	Log       string         `json:"log,omitempty"`
	Order     string         `json:"order"`
	Protect   []string       `json:"protect"`
	Release   int            `json:"release"`
	Indexed   time.Time      `json:"indexed"`
	Layers    []LayerStatus  `json:"layers"`
	Staged    []StagedStatus `json:"staged"`
	Uploading []string       `json:"uploading"`
	Failed    []FailedStatus `json:"failed"`
	Warnings  []string       `json:"warnings"`

	ChainWarnings []string `json:"chainWarnings"`      // those about what the loaders read
	Outdated      bool     `json:"outdated,omitempty"` // the layers have changed, and can't be read; a warning says why

	AllowOther bool `json:"allowOther"`

	Fetched     map[string]string `json:"fetched"` // for each entry that is a copy of a jar on HDFS, its URL
	Replication int               `json:"replication,omitempty"`

	ClassPath []string `json:"classPath"` // as .jarfs/classpath has it
	Cache     string   `json:"cache"`     // "" if the user has no home

	Origins map[string]string `json:"origins,omitempty"` // for another user, the real path of each entry in SharedDir
}

// StagedStatus is a staged jar.
type StagedStatus struct {
	Name   string         `json:"name"`
	Result string         `json:"result"` // "uploaded", "unchanged", or "pending" for a new library
	MD5    jarsync.Digest `json:"md5"`
	Size   int64          `json:"size"`
	Time   time.Time      `json:"time"`
	Path   string         `json:"path"`
}

// FailedStatus is a name whose last copy failed.
type FailedStatus struct {
	Name  string    `json:"name"`
	Cause string    `json:"cause"`
	Time  time.Time `json:"time"`
	Kept  string    `json:"kept,omitempty"` // the file that has its bytes
}

func (w *Workspace) statusReports(s *Snapshot) []*Report {
	return []*Report{
		w.newReport(StatusJSON, func(out io.Writer) error { return w.status(s).write(out, StatusJSON) }),
		w.newReport(StatusText, func(out io.Writer) error { return w.status(s).write(out, StatusText) }),
	}
}

// write takes the path of one of the two reports.
func (s *Status) write(out io.Writer, path string) error {
	if path == StatusText {
		return s.WriteText(out, nil)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}

// Uploading reports whether an upload runs.
func (w *Workspace) Uploading() bool { return len(w.Snapshot().uploading) > 0 }

// chainStatus is the part of the status that says what a JVM gets.
func (w *Workspace) chainStatus(s *Snapshot) *Status {
	cache, _ := xdg.Cache() // only warm needs one, and says so
	status := &Status{Mount: w.config.Mount, Order: ParentFirst, ClassPath: append([]string{}, s.flat.paths...), Cache: cache}
	chain := s.View.Chain()
	if chain.ChildFirst {
		status.Order = ChildFirst
	}
	for i, layer := range chain.Parents {
		status.Layers = append(status.Layers, describeLayer("parent", w.config.Parents[i], layer))
	}
	status.Layers = append(status.Layers, describeLayer("child", w.config.Child, chain.Child))
	return status
}

// status makes empty lists and not nil ones, so that JSON readers meet no null.
func (w *Workspace) status(s *Snapshot) *Status {
	chain := w.chainStatus(s)
	status := &Status{
		Version:   StatusVersion,
		Pid:       os.Getpid(),
		Mount:     chain.Mount,
		ReadOnly:  w.config.ReadOnly,
		Library:   w.library.String(),
		State:     w.dir.path,
		Log:       w.config.LogFile,
		Order:     chain.Order,
		Protect:   append([]string{}, w.config.Protect...),
		Release:   w.config.Release.Version,
		Indexed:   s.loaders.Indexed,
		Layers:    chain.Layers,
		Staged:    []StagedStatus{},
		Uploading: slices.Compact(append([]string{}, slices.Sorted(slices.Values(s.uploading))...)),
		Failed:    []FailedStatus{},
		Warnings:  append(append([]string{}, w.allWarnings(s)...), s.hidden()...),

		AllowOther:    w.config.AllowOther,
		ChainWarnings: append([]string{}, w.chainWarnings(s)...),
		Outdated:      s.outdated != "",
		Fetched:       s.loaders.Fetched,
		Replication:   w.config.Replication,
		ClassPath:     chain.ClassPath,
		Cache:         chain.Cache,
	}
	for _, j := range s.state.Staged {
		result := string(j.Result)
		if j.Library != status.Library {
			result = "pending"
		}
		status.Staged = append(status.Staged, StagedStatus{j.Name, result, j.MD5, j.Size, j.Time, j.opened.Archive.Path()})
	}
	for _, f := range s.state.Failed {
		failed := FailedStatus{Name: f.Name, Cause: f.Cause, Time: f.Time}
		if f.Kept != nil {
			failed.Kept = w.dir.copyPath(*f.Kept, f.Name)
		}
		status.Failed = append(status.Failed, failed)
	}
	return status
}

// WriteText writes .jarfs/status, with a line for each warming that it is given.
func (s *Status) WriteText(w io.Writer, warmed []launch.Warming) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) // which holds any error for Flush
	line := func(label, text string) { _, _ = fmt.Fprintf(out, "%s\t%s\n", label, text) }

	mode := ""
	if s.ReadOnly {
		mode = ", read-only"
	}
	if s.AllowOther {
		mode += ", other users may read"
	}
	line("mount", fmt.Sprintf("%s (pid %d%s)", jar.Quote(s.Mount), s.Pid, mode))
	line("library", jar.Quote(s.Library))
	line("state", jar.Quote(s.State))
	if s.Log != "" {
		line("log", jar.Quote(s.Log))
	}
	order := s.Order
	if s.Order == ChildFirst && len(s.Protect) > 0 {
		order += ", but for " + strings.Join(s.Protect, " ")
	}
	line("order", order)
	line("release", fmt.Sprint("Java ", s.Release))
	for _, layer := range s.Layers {
		line(layer.Role, layer.summary())
	}
	for _, w := range warmed {
		jvm := jar.Quote(strings.Join(append([]string{w.Java}, w.Options...), " "))
		if w.Unused == "" {
			line("warmed", fmt.Sprintf("%s at %s", jvm, w.Time.Format(time.DateTime)))
		} else {
			line("cold", fmt.Sprintf("%s: %s", jvm, jar.Quote(w.Unused)))
		}
	}
	for _, j := range s.Staged {
		line(j.Result, fmt.Sprintf("%s (md5 %s)", jar.Quote(j.Name), j.MD5))
	}
	for _, name := range s.Uploading {
		line("uploading", jar.Quote(name))
	}
	for _, f := range s.Failed {
		line("failed", fmt.Sprintf("%s at %s: %s", jar.Quote(f.Name), f.Time.Format(time.DateTime), jar.Quote(f.Cause)))
		if f.Kept != "" {
			line("", "its bytes are kept at "+jar.Quote(f.Kept))
		}
	}
	for _, warning := range s.Warnings {
		line("warning", jar.Quote(warning))
	}
	return out.Flush()
}
