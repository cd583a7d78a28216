package rules

import (
	"slices"
	"testing"

	"github.com/driftscan/driftscan/report"
)

func TestARewrittenRecordIsReportedAsItsCheckIsListed(t *testing.T) {
	scanWith := func(digest string) *report.Report {
		record := &report.Record{DeployID: "1", ManifestDigest: digest}
		return &report.Report{Releases: []report.Release{{Name: "web", Revision: 1, ComparedRevision: 1, Record: record}}}
	}
	r := scanWith("edited")
	r.ApplyBaseline(scanWith("original"))
	if len(r.Findings) != 1 || len(r.Checks) != 1 {
		t.Fatalf("got the findings %+v and the checks %+v, want one of each", r.Findings, r.Checks)
	}

	entries := Builtin().List()
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.ID == r.Findings[0].Check })
	if i < 0 {
		t.Fatalf("the check %s is not listed", r.Findings[0].Check)
	}

	entry := entries[i]
	listed := report.Check{ID: entry.ID, Title: entry.Summary, Description: entry.Description, Help: entry.Help}
	if r.Checks[0] != listed || r.Findings[0].Severity != entry.Severity {
		t.Errorf("the report has %+v as %s, but the rules list %+v", r.Checks[0], r.Findings[0].Severity, entry)
	}
}
