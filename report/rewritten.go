package report

import (
	"cmp"
	"fmt"

	"github.com/driftscan/driftscan/internal/digest"
)

// FieldManifest is the Field of a finding which says that Helm's record of a revision was rewritten.
const FieldManifest = "manifest"

// RewrittenCheck describes the finding about a rewritten record. It is here, and not among the built-in rules' YAML, since
// [Report.ApplyBaseline] makes that finding and has no rules.
func RewrittenCheck() Check {
	return Check{
		ID:    "record-rewritten",
		Title: "Helm's record was rewritten",
		Description: "The manifest of a revision is not what an earlier scan saw for that revision. " +
			"Helm never changes one, and an edit to both the record and an object hides that drift. " +
			"The record's hooks and crds folder are not watched.",
		Help: "Find out who wrote to the record, and compare `helm get manifest` with what git renders. " +
			"Then deploy from git. Do not roll back to that revision.",
	}
}

// IsRecordRewritten reports whether a finding says that the manifest in Helm's record of a revision was edited after an
// earlier scan saw it.
func (f *Finding) IsRecordRewritten() bool {
	return f.Type == TypeRelease && f.Field == FieldManifest
}

// findRewrittenRecords adds a finding for each release whose manifest is not the one that was first seen for its
// revision. It keeps that first digest in the release's Record, so that the next scan makes the finding again.
func (c baselineDiff) findRewrittenRecords() {
	for key, now := range c.coverage.releases {
		if !now.Record.hasDigest() {
			continue
		}

		record := *now.Record
		before := c.before[key]
		if before != nil && before.Record.hasDigest() && isSameDeploy(before, now) {
			record.OriginalDigest = cmp.Or(before.Record.OriginalDigest, before.Record.ManifestDigest)
		}
		if sameDigest(record.OriginalDigest, record.ManifestDigest) {
			record.OriginalDigest = ""
		}
		now.Record = &record

		if record.OriginalDigest != "" {
			c.report.Findings = append(c.report.Findings, rewrittenFinding(now))
			c.report.Checks = append(c.report.Checks, RewrittenCheck())
		}
	}
}

// sameDigest reports whether two digests of a manifest are equal, in whichever form a report stored them. Read does not
// migrate the older form, since a stored field is written back as it was.
func sameDigest(a, b string) bool { return digest.Sealed(a) == digest.Sealed(b) }

func rewrittenFinding(release *Release) Finding {
	f := Finding{
		Check:    RewrittenCheck().ID,
		Severity: Critical,
		Type:     TypeRelease,
		Cluster:  release.Cluster,
		Release:  release.Ref(),
		Field:    FieldManifest,
		Path:     "/" + FieldManifest,
		Digest:   release.Record.ManifestDigest,
		Cause:    CauseUnknown,
		Message: fmt.Sprintf("Helm's record of revision %d of release %s is not what an earlier scan saw. "+
			"Someone has edited it.", release.ComparedRevision, release.Name),
	}
	f.ID = f.Identity()
	return f
}
