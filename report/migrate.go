package report

import (
	"slices"

	"github.com/driftscan/driftscan/internal/digest"
)

// migrate completes a report that was read with what the first release of driftscan did not write, so that no other code
// need know of that release. It goes by what is absent, and not by Tool: a later report carries the baseline's releases
// forward, and a merge can hold the scans of both.
//
// What it adds is not written back, so a stored report converts to the same JSON, and is migrated each time it is read.
func (r *Report) migrate() {
	for i := range r.Clusters {
		r.Clusters[i].Scope.migrate()
	}
	for _, releases := range [][]Release{r.Releases, r.Unscanned} {
		for i := range releases {
			releases[i].migrate()
		}
	}
}

// isRemovalRetold reports whether a change to a zero can be what the baseline has as a removal, as earlier releases had it.
func isRemovalRetold(before, now *Finding) bool {
	isZero := slices.Contains([]string{"false", "0", `""`, "null"}, string(now.Actual))
	return before.Type == TypeRemoved && now.Type == TypeChanged && isZero && digest.SameJSON(before.Expected, now.Expected)
}

// isSameFalse reports whether that is certain. A definition's field that has a false is never absent.
func isSameFalse(before, now *Finding) bool {
	return isRemovalRetold(before, now) && now.ObjectKey().Group == "apiextensions.k8s.io" && string(now.Actual) == "false"
}

// migrate tells where a scan without Searched looked for unlisted objects. It did so everywhere only if it had no filter.
func (s *Scope) migrate() {
	hasFilter := len(s.Namespaces) > 0 || len(s.Releases) > 0 || s.Selector != ""
	s.searchedEverywhere = s.Searched == nil && !hasFilter
}

// migrate gives a Record to a release that was read and has none. All that is known of it is the compared revision, which
// counts as an upgrade.
func (r *Release) migrate() {
	if r.Record == nil && r.wasRead() {
		r.Record = &Record{Deploys: []Deploy{{Type: Upgraded, Revision: r.ComparedRevision, Time: r.DeployedAt}}}
	}
}
