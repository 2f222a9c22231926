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
	Layers    []LayerStatus  `json:"layers"`
	Staged    []StagedStatus `json:"staged"`
	Uploading []string       `json:"uploading"`
	Failed    []FailedStatus `json:"failed"`
	Warnings  []string       `json:"warnings"`
}

// LayerStatus is one loader.
type LayerStatus struct {
	Role    string   `json:"role"` // "parent" or "child"
	Given   []string `json:"given"`
	Entries []string `json:"entries"` // real paths in order, staged jars included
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
		w.newReport(StatusJSON, func(out io.Writer) error {
			encoder := json.NewEncoder(out)
			encoder.SetIndent("", "  ")
			return encoder.Encode(w.status(s))
		}),
		w.newReport(StatusText, func(out io.Writer) error { return w.status(s).writeText(out) }),
	}
}

// status makes empty lists and not nil ones, so that JSON readers meet no null.
func (w *Workspace) status(s *Snapshot) *Status {
	status := &Status{
		Version:   StatusVersion,
		Pid:       os.Getpid(),
		Mount:     w.config.Mount,
		ReadOnly:  w.config.ReadOnly,
		Library:   w.library.String(),
		State:     w.dir.path,
		Log:       w.config.LogFile,
		Staged:    []StagedStatus{},
		Uploading: slices.Compact(append([]string{}, slices.Sorted(slices.Values(s.uploading))...)),
		Failed:    []FailedStatus{},
		Warnings:  append([]string{}, s.allWarnings()...),
	}
	for i, layer := range w.chain(s) {
		role, given := "child", w.config.Child
		if i < len(w.config.Parents) {
			role, given = "parent", w.config.Parents[i]
		}
		entries := make([]string, len(layer))
		for i, a := range layer {
			entries[i] = a.Path()
		}
		status.Layers = append(status.Layers, LayerStatus{role, append([]string{}, given...), entries})
	}
	for _, j := range s.state.Staged {
		result := string(j.Result)
		if j.Library != status.Library {
			result = "pending"
		}
		status.Staged = append(status.Staged, StagedStatus{j.Name, result, j.MD5, j.Size, j.Time, j.archive.Path()})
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

func (s *Status) writeText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) // which holds any error for Flush
	line := func(label, text string) { _, _ = fmt.Fprintf(out, "%s\t%s\n", label, text) }

	mode := ""
	if s.ReadOnly {
		mode = ", read-only"
	}
	line("mount", fmt.Sprintf("%s (pid %d%s)", quote(s.Mount), s.Pid, mode))
	line("library", quote(s.Library))
	line("state", quote(s.State))
	if s.Log != "" {
		line("log", quote(s.Log))
	}
	for _, layer := range s.Layers {
		line(layer.Role, layer.summary())
	}
	for _, j := range s.Staged {
		line(j.Result, fmt.Sprintf("%s (md5 %s)", quote(j.Name), j.MD5))
	}
	for _, name := range s.Uploading {
		line("uploading", quote(name))
	}
	for _, f := range s.Failed {
		line("failed", fmt.Sprintf("%s at %s: %s", quote(f.Name), f.Time.Format(time.DateTime), quote(f.Cause)))
		if f.Kept != "" {
			line("", "its bytes are kept at "+quote(f.Kept))
		}
	}
	for _, warning := range s.Warnings {
		line("warning", quote(warning))
	}
	return out.Flush()
}

func (l LayerStatus) summary() string {
	const shown = 3
	text := fmt.Sprintf("%d entries", len(l.Entries))
	if len(l.Entries) == 1 {
		text = "1 entry"
	}
	if len(l.Given) > 0 {
		text += ", from " + quote(strings.Join(l.Given[:min(len(l.Given), shown)], ":"))
	}
	if len(l.Given) > shown {
		text += fmt.Sprintf(" and %d more", len(l.Given)-shown)
	}
	return text
}
