package policy

import (
	"cmp"
	"encoding/json"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// This file recovers what rules match on from a finding in a report, which may have been read from a file.

// SubjectOf returns what a rule can see of one of the report's findings. No condition holds for it. It has no values if the
// finding is masked or truncated, since the report then does not hold the real ones.
func SubjectOf(f *report.Finding, r *report.Report) *Subject {
	subject := &Subject{
		Object:   objectOf(f, r),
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

// objectOf returns the release and the object of a finding. The revision is known only if the report has the release.
func objectOf(f *report.Finding, r *report.Report) *Object {
	object := &Object{Cluster: f.Cluster, Release: f.Release, Chart: f.Chart}
	if f.Resource != nil {
		object.Resource = *f.Resource
	}

	i := slices.IndexFunc(r.Releases, func(release report.Release) bool { return release.Key() == f.ReleaseKey() })
	if i >= 0 {
		object.Chart = cmp.Or(r.Releases[i].Chart, f.Chart)
		object.Revision = r.Releases[i].Revision
	}
	return object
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
