package rules

import (
	"cmp"
	"encoding/json"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// IgnoreStale drops the stale findings that an ignore rule matches. No scan sees those, so without it nothing could
// retire the findings of a cluster that is gone. A finding does not hold all that a scan knows: rules that ask for
// labels or a condition match none. With list, the dropped findings go to r.Ignored.
func (s *Set) IgnoreStale(r *report.Report, list bool) {
	set, used := (*policy.Set)(s), policy.NewUsage()
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool {
		if f.Baseline != report.Stale {
			return false
		}
		rule := set.Ignoring(subjectOf(&f, r), used)
		if rule == nil {
			return false
		}
		r.Summary.Ignored++
		if f.IgnoredBy = rule.Waiver(); list {
			r.Ignored = append(r.Ignored, f)
		}
		return true
	})
	r.Rules.Unused = slices.DeleteFunc(r.Rules.Unused, used.Has)
	r.Settle()
}

func subjectOf(f *report.Finding, r *report.Report) *policy.Subject {
	object := &policy.Object{Cluster: f.Cluster, Release: f.Release, Chart: f.Chart, Resource: *cmp.Or(f.Resource, &report.Resource{})}
	if i := slices.IndexFunc(r.Releases, func(other report.Release) bool { return other.Cluster == f.Cluster && other.Ref() == f.Release }); i >= 0 {
		object.Chart = cmp.Or(r.Releases[i].Chart, f.Chart)
	}
	return &policy.Subject{
		Object: object, Type: f.Type, Path: field.Reread(f.Field, f.Path), Value: valueOf(f), Check: f.Check,
		Evidence: func() (report.Cause, string) { return f.Cause, managerOf(*f) },
		Holds:    func(policy.Condition) bool { return false },
	}
}

// valueOf returns what a rule's value is matched against, or nil where the report does not hold it as it is.
func valueOf(f *report.Finding) (value any) {
	var shown json.RawMessage
	switch {
	case f.Redacted || f.Truncated:
	case f.Type == report.TypeRemoved:
		shown = f.Expected
	default:
		shown = f.Actual
	}
	_ = kjson.Unmarshal(shown, &value) // an absent value stays nil
	return value
}
