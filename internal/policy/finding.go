package policy

import (
	"cmp"
	"encoding/json"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// This file recovers what rules match on from a finding in a report, which may have been read from a file.

// SubjectsOf returns a function that gives what a rule can see of one of the report's findings. No condition holds for it. It
// has no values if the finding is masked or truncated, since the report then does not hold the real ones.
func SubjectsOf(r *report.Report) func(*report.Finding) *Subject {
	releases := r.ReleasesByKey()
	return func(f *report.Finding) *Subject { return subjectOf(f, releases[f.ReleaseKey()]) }
}

// subjectOf takes a zero release if the report does not list the finding's.
func subjectOf(f *report.Finding, release report.Release) *Subject {
	object := &Object{Cluster: f.Cluster, Release: f.Release, Chart: cmp.Or(release.Chart, f.Chart), Revision: release.Revision}
	if f.Resource != nil {
		object.Resource = *f.Resource
	}

	subject := &Subject{
		Object:   object,
		Type:     f.Type,
		Path:     field.Reread(f.Field, f.Path),
		Check:    f.Check,
		Digests:  func() []string { return []string{f.ValuesDigest(), f.Checksum} },
		Evidence: func() (report.Cause, string) { return f.Cause, f.Author().Manager },
		Holds:    func(Condition) bool { return false },
	}
	if !f.Redacted && !f.Truncated {
		subject.Value = ShownValue(f)
		subject.Expected = decode(f.Expected)
	}
	return subject
}

// ShownValue returns the side of a finding that a rule's `value` means: the live one, or for a removal the declared one.
func ShownValue(f *report.Finding) any {
	if f.Type == report.TypeRemoved {
		return decode(f.Expected)
	}
	return decode(f.Actual)
}

func decode(shown json.RawMessage) any {
	var value any
	_ = kjson.Unmarshal(shown, &value) // an absent value stays nil
	return value
}
