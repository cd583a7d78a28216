package policy

import (
	"slices"

	"github.com/driftscan/driftscan/report"
)

// IgnoreStale applies the ignore rules to the findings that a baseline has added to a report: the stale ones, and those
// about rewritten records. No scan sees these, so nothing else could retire the findings of a cluster that is gone.
//
// The findings that match are dropped and counted. If list is true they move to r.Ignored, where they keep their age.
// A finding does not hold all that a scan knows, so a rule with `labels`, `annotations`, `targetOf` or `when` matches none.
func (s *Set) IgnoreStale(r *report.Report, list bool) {
	used := NewUsage()
	subjectOf := SubjectsOf(r)
	wasScanned := map[string]bool{}
	for _, c := range r.Clusters {
		wasScanned[c.Name] = true
	}
	ruleFor := func(f *report.Finding) *Rule {
		if f.Baseline != report.Stale && !f.IsRecordRewritten() {
			return nil
		}
		return s.ignoringStale(f, subjectOf(f), wasScanned[f.Cluster], used)
	}

	ignore := func() {
		r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool {
			rule := ruleFor(&f)
			if rule == nil {
				return false
			}

			r.Summary.Ignored++
			if list {
				listAsIgnored(r, f, rule)
			}
			return true
		})
	}

	// A rule that names one of a finding's releases leaves the others as they are.
	if slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Baseline == report.Stale && len(f.Releases) > 0 }) {
		r.ByRelease(ignore)
	} else {
		ignore()
	}

	r.Rules.Unused = slices.DeleteFunc(r.Rules.Unused, used.Has)
	r.Settle()
}

// ignoringStale returns the rule that ignores a finding which no scan has seen, or nil. A rule that names a cluster which the
// run did not scan retires even its critical findings: nothing else can, and the next scan of it would report them again.
func (s *Set) ignoringStale(f *report.Finding, subject *Subject, wasScanned bool, used Usage) *Rule {
	if rule := s.Ignoring(subject, func() bool { return f.Severity == report.Critical }, used); rule != nil {
		return rule
	}

	rule := s.Ignoring(subject, func() bool { return false }, used)
	if rule == nil || wasScanned || len(rule.Match.Cluster) == 0 {
		return nil
	}
	return rule
}

// listAsIgnored adds a finding to those that the report lists as ignored. Such a one can be stale, but is never new or
// changed.
func listAsIgnored(r *report.Report, f report.Finding, rule *Rule) {
	f.IgnoredBy = rule.Waiver()
	if f.Baseline != report.Stale {
		f.Baseline = ""
	}

	r.Ignored = append(r.Ignored, f)
	r.Rules.Accepted = append(r.Rules.Accepted, f.ID)
}
