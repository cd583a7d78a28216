package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// Result is what was found about one or more objects.
type Result struct {
	Findings []report.Finding
	Patches  []report.Patch

	// Ignored holds the findings that a user's rule or an opt-out ignores. Under ShowIgnored it also holds those that
	// a built-in rule ignores. IgnoredCount always counts both.
	Ignored      []report.Finding
	IgnoredCount int
	// Accepted holds the ids of the findings that a user's rule or an opt-out ignores.
	Accepted []string

	// Checks holds the check of each finding, ignored or not, and so can have repeats.
	Checks []report.Check
	Notes  []report.Note

	// Needs names the definitions of the crds folder that have a declared field which the server drops.
	Needs []string
	// HasFilledKeys says that a controller has filled a declared key of a Secret or ConfigMap, and that this is no drift.
	HasFilledKeys bool
	// MustStand names an object with a change that a rollback would undo, and no fix may.
	MustStand string
	// Drift holds what lies behind the findings about declared objects. It keeps those objects in memory.
	Drift []Drift
	// Sources holds the line behind some findings, by their ids. The findings can be those of another result.
	Sources map[string]*report.Source
}

// Add joins another result to r.
func (r *Result) Add(other Result) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Patches = append(r.Patches, other.Patches...)
	r.Ignored = append(r.Ignored, other.Ignored...)
	r.IgnoredCount += other.IgnoredCount
	r.Accepted = append(r.Accepted, other.Accepted...)
	r.Checks = append(r.Checks, other.Checks...)
	r.Notes = append(r.Notes, other.Notes...)
	r.Needs = append(r.Needs, other.Needs...)
	r.HasFilledKeys = r.HasFilledKeys || other.HasFilledKeys
	r.MustStand = max(r.MustStand, other.MustStand) // the same one in any order
	r.Drift = append(r.Drift, other.Drift...)

	if r.Sources == nil && len(other.Sources) > 0 {
		r.Sources = map[string]*report.Source{}
	}
	maps.Copy(r.Sources, other.Sources)
}

// JoinReleases makes one finding of those about an attached object that are alike but for their release. The result must be
// about that object alone.
func (r *Result) JoinReleases() {
	var joined report.Report
	joined.ByRelease(func() { r.AddTo(&joined) })

	// The count is the same whether or not what built-in rules ignore is listed.
	r.IgnoredCount = len(joined.Ignored) + min(1, r.IgnoredCount-len(r.Ignored))
	r.Findings, r.Ignored, r.Accepted = joined.Findings, joined.Ignored, joined.Rules.Accepted
	r.Checks = slices.Clone(slices.Compact(r.Checks))
}

// AddTo puts the findings into a report, with their patches, checks and sources. The notes are left to the caller.
func (r *Result) AddTo(out *report.Report) {
	for _, findings := range [][]report.Finding{r.Findings, r.Ignored} {
		for i := range findings {
			findings[i].Source = cmp.Or(findings[i].Source, r.Sources[findings[i].ID])
		}
	}

	out.Findings = append(out.Findings, r.Findings...)
	out.Patches = append(out.Patches, r.Patches...)
	out.Checks = append(out.Checks, r.Checks...)
	out.Ignored = append(out.Ignored, r.Ignored...)
	out.Summary.Ignored += r.IgnoredCount
	out.Rules.Accepted = append(out.Rules.Accepted, r.Accepted...)
}

// Drift is the change and the objects behind a finding about a declared object. It is not masked.
type Drift struct {
	// ID, Severity and Cause are the finding's.
	ID       string
	Severity report.Severity
	Cause    report.Cause

	Change   diff.Change
	Declared declared.Object
	Resource report.Resource
	// Live is zero if the object is missing.
	Live Live
}
