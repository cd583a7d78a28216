package plan

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/preview/internal/server"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

func TestDrift(t *testing.T) {
	changed := report.Finding{Type: report.TypeChanged, Path: "/spec/hostname"}
	added := report.Finding{Type: report.TypeAdded, Path: "/spec/hostname"}
	removed := report.Finding{Type: report.TypeRemoved, Path: "/spec/hostname"}
	byWebhook := func(finding report.Finding) report.Finding {
		finding.Cause = report.CauseAdmission
		return finding
	}

	const (
		none   = `{}`
		chart  = `{hostname: chart}`
		edited = `{hostname: edited}`
	)

	// Each version is the spec of a Pod.
	for _, test := range []struct {
		name                   string
		finding                report.Finding
		old, live, next, after string
		conflict               field.Path
		want                   result.Fate
		wantDeclared           bool
	}{
		{
			name: "a change is overwritten", finding: changed,
			old: chart, live: edited, next: chart, after: chart,
			want: result.Overwritten,
		},
		{
			name: "a change is kept", finding: changed,
			old: chart, live: edited, next: chart, after: edited,
			want: result.Kept,
		},
		{
			name: "the new chart agrees with a change", finding: changed,
			old: chart, live: edited, next: edited, after: edited,
			want: result.Kept, wantDeclared: true,
		},
		{
			name: "a change is in conflict", finding: changed,
			old: chart, live: edited, next: chart, after: chart,
			conflict: field.Keys("spec", "hostname"),
			want:     result.Conflict,
		},
		{
			name: "a conflict around the field counts", finding: changed,
			old: chart, live: edited, next: chart, after: chart,
			conflict: field.Keys("spec"),
			want:     result.Conflict,
		},
		{
			name: "a conflict in a field with a longer name does not", finding: changed,
			old: chart, live: edited, next: chart, after: chart,
			conflict: field.Keys("spec", "hostnameOverride"),
			want:     result.Overwritten,
		},
		{
			name: "an addition is kept", finding: added,
			old: none, live: edited, next: none, after: edited,
			want: result.Kept,
		},
		{
			name: "the new chart sets an added field", finding: added,
			old: none, live: edited, next: chart, after: chart,
			want: result.Overwritten,
		},
		{
			name: "a removal is undone", finding: removed,
			old: chart, live: none, next: chart, after: chart,
			want: result.Overwritten,
		},
		{
			name: "a removal is kept", finding: removed,
			old: chart, live: none, next: chart, after: none,
			want: result.Kept,
		},
		{
			name: "the new chart agrees with a removal", finding: removed,
			old: chart, live: none, next: none, after: none,
			want: result.Kept, wantDeclared: true,
		},
		{
			name: "a webhook repeats its change", finding: byWebhook(changed),
			old: chart, live: edited, next: chart, after: chart,
			want: result.Kept,
		},
		{
			name: "a webhook's addition gives way to the chart", finding: byWebhook(added),
			old: none, live: edited, next: chart, after: chart,
			want: result.Overwritten,
		},
		{
			name:    "a new field inside an added item leaves the item",
			finding: report.Finding{Type: report.TypeAdded, Path: "/spec/containers/1"},
			old:     `{containers: [{name: a}]}`,
			live:    `{containers: [{name: a}, {name: b}]}`,
			next:    `{containers: [{name: a}]}`,
			after:   `{containers: [{name: a}, {name: b, image: b}]}`,
			want:    result.Kept,
		},
		{
			name:    "a new order leaves the edit of an item",
			finding: report.Finding{Type: report.TypeChanged, Path: "/spec/initContainers/0/image"},
			old:     `{initContainers: [{name: a, image: chart}, {name: b}]}`,
			live:    `{initContainers: [{name: a, image: edited}, {name: b}]}`,
			next:    `{initContainers: [{name: b}, {name: a, image: edited}]}`,
			after:   `{initContainers: [{name: b}, {name: a, image: edited}]}`,
			want:    result.Kept, wantDeclared: true,
		},
		{
			name:    "a new item does not touch the live one at its index",
			finding: report.Finding{Type: report.TypeChanged, Path: "/spec/containers/0/image"},
			old:     `{containers: [{name: a, image: chart}]}`,
			live:    `{containers: [{name: a, image: edited}]}`,
			next:    `{containers: [{name: new}, {name: a, image: chart}]}`,
			after:   `{containers: [{name: new}, {name: a, image: edited}]}`,
			want:    result.Kept,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			pod := func(spec string) map[string]any { return fixture.Fields(t, "spec: "+spec) }
			versions := objectVersions{Old: pod(test.old), Live: pod(test.live), Next: pod(test.next), After: pod(test.after)}
			var conflicts []server.Conflict
			if test.conflict != nil {
				conflicts = append(conflicts, server.Conflict{Manager: "kubectl", Path: test.conflict})
			}
			differ := diff.Differ{Shape: shape.Of(corev1.SchemeGroupVersion.WithKind("Pod"))}

			got := newFatePredictor(versions, conflicts, differ.Compare).Drift(test.finding)

			if got.Fate != test.want || got.Declared != test.wantDeclared {
				t.Errorf("got %s and declared %t, want %s and %t", got.Fate, got.Declared, test.want, test.wantDeclared)
			}
			if got.Path != test.finding.Path {
				t.Errorf("got the finding about %q, want %q", got.Path, test.finding.Path)
			}
		})
	}
}
