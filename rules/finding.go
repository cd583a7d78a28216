package rules

import (
	"cmp"
	"encoding/json"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// This file recovers what rules match on from a finding in a report, which may have been read from a file.

// subjectOf returns what a rule can see of one of the report's findings. No condition holds for it.
func subjectOf(f *report.Finding, r *report.Report) *policy.Subject {
	value, expected := valuesOf(f)
	return &policy.Subject{
		Object:   objectOf(f, r),
		Type:     f.Type,
		Path:     field.Reread(f.Field, f.Path),
		Value:    value,
		Expected: expected,
		Check:    f.Check,
		Digests:  func() []string { return []string{digestOf(f), f.Checksum} },
		Evidence: func() (report.Cause, string) { return f.Cause, managerOf(f) },
		Holds:    func(policy.Condition) bool { return false },
	}
}

// objectOf returns the release and the object of a finding. The revision is known only if the report has the release.
func objectOf(f *report.Finding, r *report.Report) *policy.Object {
	object := &policy.Object{Cluster: f.Cluster, Release: f.Release, Chart: f.Chart}
	if f.Resource != nil {
		object.Resource = *f.Resource
	}

	i := slices.IndexFunc(r.Releases, func(release report.Release) bool {
		return release.Cluster == f.Cluster && release.Ref() == f.Release
	})
	if i >= 0 {
		object.Chart = cmp.Or(r.Releases[i].Chart, f.Chart)
		object.Revision = r.Releases[i].Revision
	}
	return object
}

// valuesOf returns what a rule's `value` and `expected` are matched against. Both are nil if the finding is masked or
// truncated, since the report then does not hold the real values.
func valuesOf(f *report.Finding) (value, expected any) {
	if f.Redacted || f.Truncated {
		return nil, nil
	}
	return decode(shownValue(f)), decode(f.Expected)
}

// shownValue returns the side of a finding that a rule's `value` means: the live one, or for a removal the declared one.
func shownValue(f *report.Finding) json.RawMessage {
	if f.Type == report.TypeRemoved {
		return f.Expected
	}
	return f.Actual
}

func decode(shown json.RawMessage) any {
	var value any
	_ = kjson.Unmarshal(shown, &value) // an absent value stays nil
	return value
}

// managerOf returns the field manager that made the change, or "" if none is known.
func managerOf(f *report.Finding) string {
	if f.ChangedBy == nil {
		return ""
	}
	return f.ChangedBy.Manager
}

// digestOf returns the digest that a scan gives a finding's values, which a rule's `digest` is matched against.
func digestOf(f *report.Finding) string {
	return cmp.Or(f.Digest, digest.Of(f.Expected, f.Actual))
}
