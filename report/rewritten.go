package report

import (
	"cmp"
	"fmt"
	"slices"
)

// FieldManifest is the field of the finding that Helm's record of a revision was rewritten.
const FieldManifest = "manifest"

// rewrittenCheck repeats the entry of rules/checks.yaml, which this package cannot import.
var rewrittenCheck = Check{
	ID:          "record-rewritten",
	Title:       "Helm's record was rewritten",
	Description: "The manifest of a revision is not what an earlier scan saw for that revision. Helm never changes one, and an edit to both the record and an object hides that drift.",
	Help:        "Find out who wrote to the record, and compare `helm get manifest` with what git renders. Then deploy from git. Do not roll back to that revision.",
}

// IsRecordRewritten reports whether a finding says that a revision's manifest has changed since a baseline.
func (f *Finding) IsRecordRewritten() bool { return f.Type == TypeRelease && f.Field == FieldManifest }

// findRewritten adds a finding for each release whose manifest is not the first that was seen for its revision.
func (c releaseChanges) findRewritten() {
	r := c.report
	for key, now := range c.checked.scanned {
		if now.Record == nil {
			continue
		}
		record := *now.Record
		if before := c.before[key]; before != nil && before.Record != nil && isSameDeploy(before, now) {
			record.OriginalDigest = cmp.Or(before.Record.OriginalDigest, before.Record.ManifestDigest)
		}
		if record.OriginalDigest == record.ManifestDigest {
			record.OriginalDigest = ""
		}
		now.Record = &record
		if record.OriginalDigest == "" {
			continue
		}

		f := Finding{
			Check: rewrittenCheck.ID, Severity: Critical, Type: TypeRelease, Cluster: now.Cluster, Release: now.Ref(),
			Field: FieldManifest, Path: "/" + FieldManifest, Digest: record.ManifestDigest, Cause: CauseUnknown,
			Message: fmt.Sprintf("The manifest of revision %d of release %s is not what an earlier scan saw. Someone has edited Helm's record.", now.ComparedRevision, now.Name),
		}
		f.ID = f.Identity()
		r.Findings = append(r.Findings, f)
		r.Checks = append(r.Checks, rewrittenCheck)
	}
}

// dropDerived removes all that an earlier ApplyBaseline added, but for the history.
func (r *Report) dropDerived() {
	isDerived := func(f Finding) bool { return f.Baseline == Stale || f.IsRecordRewritten() }
	r.Findings = slices.DeleteFunc(r.Findings, isDerived)
	r.Resolved = nil

	dropped := map[string]bool{}
	r.Ignored = slices.DeleteFunc(r.Ignored, func(f Finding) bool {
		if isDerived(f) {
			dropped[f.ID] = true
			r.Summary.Ignored--
		}
		return isDerived(f)
	})
	r.Rules.Accepted = slices.DeleteFunc(r.Rules.Accepted, func(id string) bool { return dropped[id] })
}
