package openreports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// status is what a result says of its subject.
type status string

const (
	pass status = "pass"
	fail status = "fail"
	// warn is for what differs, but is no drift.
	warn      status = "warn"
	unchecked status = "error"
	// skip is for what the user chose not to have checked.
	skip status = "skip"
)

// rank orders the results of a sheet, the highest first.
func (s status) rank() int {
	return slices.Index([]status{warn, fail, skip, unchecked, pass}, s)
}

// result is one entry of a Report.
//
// Its schema requires the nanos of a timestamp, even if they are zero.
type result struct {
	Source     string
	Category   string
	Policy     string
	Rule       string          `yaml:",omitempty"`
	Severity   report.Severity `yaml:",omitempty"`
	Result     status
	Scored     bool
	Message    string
	Timestamp  struct{ Seconds, Nanos int64 } `yaml:",flow"`
	Resources  []reference                    `yaml:",flow"`
	Properties map[string]string

	// identity tells the result from the others of its release.
	identity string
}

type reference struct {
	APIVersion string `yaml:"apiVersion,omitempty"`
	Kind       string
	Namespace  string `yaml:",omitempty"`
	Name       string
}

func findingResult(r *report.Report, f *report.Finding) result {
	// Helm's words can quote a value. In an unmasked report so can a field, and with it the message.
	message, _, _ := strings.Cut(f.Message, report.HelmSays)
	rule := cmp.Or(view.Field(f), string(f.Type))
	if r.Unmasked {
		message, rule = view.Subject(f)+" differs.", string(f.Type)
	}

	own := result{
		Policy: f.Check, Rule: rule, Severity: f.Severity, Result: statusOf(f), Message: message, identity: f.ID,
		Properties: map[string]string{"id": f.ID, "author": view.Author(f), "baseline": string(f.Baseline)},
	}
	if !f.FirstSeen.IsZero() {
		own.Properties["firstSeen"] = f.FirstSeen.UTC().Format(time.RFC3339)
	}
	if o := f.Resource; o != nil {
		own.Resources = []reference{{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}}
	}
	return own
}

func statusOf(f *report.Finding) status {
	if f.Severity == report.Info {
		return warn
	}
	return fail
}

// sharedResult stands for attached objects whose results are among those of other releases. The worst comes first.
func sharedResult(findings []*report.Finding) result {
	worst := findings[0]
	return result{
		Policy: worst.Check, Rule: "shared", Severity: worst.Severity, Result: statusOf(worst), identity: "shared",
		Message: fmt.Sprintf("This release shares %s with others. The worst is %s, among the results of %s.",
			view.Count(len(findings), "attached object"), worst.Resource, worst.Release),
	}
}

// errorResult stands for the errors that have one code, and that rules all acknowledge or all do not.
func errorResult(r *report.Report, errors []report.Error) result {
	first := errors[0]
	own := result{Policy: "scan-error", Rule: string(first.Code), Severity: report.Medium, Result: unchecked, Message: first.Message}
	own.identity = own.Rule
	if r.Unmasked {
		own.Message = "Something could not be checked."
	}
	if len(errors) > 1 {
		own.Message = fmt.Sprintf("The first of %d errors: %s", len(errors), own.Message)
	}
	if first.Acknowledged != nil {
		own.Result, own.Severity = skip, report.Info
		own.Properties = map[string]string{"acknowledged": view.Waiver(first.Acknowledged)}
	}
	return own
}

// releaseResult says how a release stands as a whole.
func releaseResult(s status, message string) result {
	return result{Policy: "release-in-sync", Result: s, Message: message}
}

// about completes a result for a release or a cluster, and makes its texts safe and short. Their limits add up to what
// partSize counts on.
func (own result) about(r *report.Report, key report.ReleaseKey) result {
	own.Source, own.Category = source, "Drift"
	own.Scored = own.Result != warn
	own.identity = key.Release.String() + " " + own.identity
	own.Timestamp.Seconds = cmp.Or(r.ScanOf(key).ScannedAt, r.StartedAt).Unix()

	properties := map[string]string{"cluster": key.Cluster}
	maps.Copy(properties, own.Properties)
	subject := reference{Kind: "Cluster", Name: key.Cluster}
	if key.Release != (report.ReleaseRef{}) {
		subject = reference{Kind: "Release", Namespace: key.Release.Namespace, Name: key.Release.Name}
		properties["release"] = key.Release.String()
	}
	if own.Result == fail {
		properties["details"] = view.Rescan(r, key)
	}
	// Policy Reporter shows only the first of a result's resources.
	if len(own.Resources) > 0 {
		subject = own.Resources[0]
	}

	own.Policy, own.Rule, own.Message = fit(own.Policy, 100), fit(own.Rule, 250), fit(own.Message, 600)
	own.Resources = []reference{{fit(subject.APIVersion, 100), fit(subject.Kind, 63), fit(subject.Namespace, 63), fit(subject.Name, 253)}}
	own.Properties = map[string]string{}
	for name, value := range properties {
		if value != "" {
			own.Properties[name] = fit(value, maxProperty[name])
		}
	}
	return own
}

var maxProperty = map[string]int{
	"id": 40, "baseline": 20, "firstSeen": 20, "cluster": 150, "release": 150, "author": 250, "details": 400, "acknowledged": 400,
}

// fit returns a text escaped, and cut so that it takes at most some bytes as a string of Go's JSON, and an ellipsis.
func fit(text string, bytes int) string {
	text = display.Escape(text)
	for i, r := range text {
		switch r {
		case '<', '>', '&':
			bytes -= len(`\u003c`)
		case '"', '\\':
			bytes -= len(`\"`)
		default:
			bytes -= utf8.RuneLen(r)
		}
		if bytes < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
