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

// IgnoreStale drops the findings that come from a baseline and that an ignore rule matches: the stale ones, and those of
// rewritten records. No scan sees those, so without it nothing could retire a cluster that is gone. A finding does not hold all that a scan knows: rules that ask for
// labels, annotations, a target or a condition match none. With list, the dropped findings go to r.Ignored,
// where they keep their age.
func (s *Set) IgnoreStale(r *report.Report, list bool) {
	set, used := (*policy.Set)(s), policy.NewUsage()
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool {
		if f.Baseline != report.Stale && !f.IsRecordRewritten() {
			return false
		}
		rule := set.Ignoring(subjectOf(&f, r), used)
		if rule == nil {
			return false
		}
		r.Summary.Ignored++
		f.IgnoredBy = rule.Waiver()
		if f.Baseline != report.Stale {
			f.Baseline = ""
		}
		if list {
			r.Ignored = append(r.Ignored, f)
			r.Rules.Accepted = append(r.Rules.Accepted, f.ID)
		}
		return true
	})
	r.Rules.Unused = slices.DeleteFunc(r.Rules.Unused, used.Has)
	r.Settle()
}

// subjectOf returns what a rule can see of a finding of the report.
func subjectOf(f *report.Finding, r *report.Report) *policy.Subject {
	object := &policy.Object{Cluster: f.Cluster, Release: f.Release, Chart: f.Chart, Resource: *cmp.Or(f.Resource, &report.Resource{})}
	isOwn := func(release report.Release) bool { return release.Cluster == f.Cluster && release.Ref() == f.Release }
	if i := slices.IndexFunc(r.Releases, isOwn); i >= 0 {
		object.Chart = cmp.Or(r.Releases[i].Chart, f.Chart)
		object.Revision = r.Releases[i].Revision
	}

	subject := &policy.Subject{
		Object:   object,
		Type:     f.Type,
		Path:     field.Reread(f.Field, f.Path),
		Check:    f.Check,
		Digest:   func() string { return digestOf(f) },
		Evidence: func() (report.Cause, string) { return f.Cause, managerOf(f) },
		Holds:    func(policy.Condition) bool { return false },
	}
	// A report does not hold a masked or truncated value as it is.
	if !f.Redacted && !f.Truncated {
		subject.Expected = decode(f.Expected)
		subject.Value = decode(f.Actual)
	}
	if f.Type == report.TypeRemoved {
		subject.Value = subject.Expected
	}
	return subject
}

func managerOf(f *report.Finding) string { return cmp.Or(f.ChangedBy, &report.Author{}).Manager }

func decode(shown json.RawMessage) (value any) {
	_ = kjson.Unmarshal(shown, &value) // an absent value stays nil
	return value
}

// digestOf returns the digest that a scan gives a finding's values.
func digestOf(f *report.Finding) string {
	return cmp.Or(f.Digest, digest.Of(f.Expected, f.Actual))
}
