package text_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
	"github.com/driftscan/driftscan/report/text"
)

func written(t *testing.T, r *report.Report) string {
	t.Helper()
	r.Settle()
	var out strings.Builder
	if err := text.Write(&out, r, text.Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAnApplicationIsSyncedFromACommit(t *testing.T) {
	r := scenario.Scan("prod", "cart", "web")
	app := &r.Releases[0]
	app.Storage, app.Chart, app.ChartVersion = report.StorageApplication, "cart", "0123456789abcdef0123456789abcdef01234567"
	r.Events = []report.Event{
		{Type: report.Upgraded, Cluster: "prod", Release: app.Ref(), Revision: 3},
		{Type: report.Upgraded, Cluster: "prod", Release: r.Releases[1].Ref(), Revision: 3},
	}
	wantParts(t, written(t, r), "shop/cart was synced\n", "shop/web was upgraded (revision 3)\n",
		"2 releases in sync with Helm's records or what Argo CD applied.")

	edit := scenario.Edit(*app, report.Low, "metadata.labels.team")
	edit.Expected, edit.ExpectedUnknown = nil, true
	r.Findings = append(r.Findings, edit)
	wantParts(t, written(t, r), "drifted · chart cart at 0123456\n", "expected (not known), actual")
}

func TestNothingIsInSyncBesideUncheckedMarks(t *testing.T) {
	r := scenario.Scan("prod", "web")
	r.Clusters[0].Scope.Notes = []report.Note{{Topic: report.TopicArgoCDMarks, Message: "2 objects were not checked."}}
	wantParts(t, written(t, r), "No drift found in 1 release; objects that carry Argo CD's marks were not checked.")
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
