package report_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/slack"
)

// scanOfDefinition returns the report of a release with one finding about a field of a definition, and the patches for that object.
func scanOfDefinition(f report.Finding, patches ...report.Patch) *report.Report {
	release := report.Release{Cluster: "prod", Namespace: "shop", Name: "app", Status: "deployed", Revision: 1, ComparedRevision: 1}
	f.Cluster, f.Release, f.Severity = release.Cluster, release.Ref(), report.High
	f.Resource = &report.Resource{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Name: "q", Origin: report.OriginCRDs}
	f.ID = f.Identity()
	for i := range patches {
		patches[i].Cluster, patches[i].Release, patches[i].Resource = f.Cluster, f.Release, *f.Resource
	}

	r := &report.Report{
		Clusters: []report.Cluster{{Name: "prod", ServerVersion: "v1.34.3"}},
		Releases: []report.Release{release}, Findings: []report.Finding{f}, Patches: patches,
	}
	r.Settle()
	return r
}

func servedFalse(cause report.Cause, manager string) report.Finding {
	return report.Finding{
		Type: report.TypeChanged, Check: "other-drift", Field: "spec.versions[name=v1].served", Path: "/spec/versions/0/served",
		Expected: json.RawMessage("true"), Actual: json.RawMessage("false"), Cause: cause, ChangedBy: &report.Author{Manager: manager},
	}
}

// wantInFormats checks each format that people read for what it must and must not say.
func wantInFormats(t *testing.T, r *report.Report, want string, unwanted ...string) {
	t.Helper()
	for _, name := range []string{"txt", "md", "html", "sarif"} {
		written := strings.ReplaceAll(render(t, formats()[name], r), `\`, "")
		if !strings.Contains(written, want) {
			t.Errorf("%s lacks %q", name, want)
		}
		if i := slices.IndexFunc(unwanted, func(text string) bool { return strings.Contains(written, text) }); i >= 0 {
			t.Errorf("%s has %q", name, unwanted[i])
		}
	}
}

func TestFormatsSayWhereAnAutomaticWriteIsConfigured(t *testing.T) {
	admitted := servedFalse(report.CauseAdmission, "helm")
	admitted.AdmittedBy = []string{"MutatingAdmissionPolicy/retire"}

	for want, f := range map[string]report.Finding{
		"written by the program migrator; change it in":                           servedFalse(report.CauseController, "migrator"),
		"written at admission, through MutatingAdmissionPolicy/retire; change it": admitted,
	} {
		// The first release of driftscan put such a field into its patch.
		undoing := report.Patch{Patch: []report.Operation{{Op: report.OpReplace, Path: f.Path, Value: f.Expected}}}
		leaving := report.Patch{Unrestored: []report.Unrestored{{Field: f.Field, Obstacle: report.ObstacleImmutable}}}
		for _, patch := range []report.Patch{undoing, leaving} {
			r := scanOfDefinition(f, patch)
			wantInFormats(t, r, want, "Restore the manifest", "helm (admission)")
			if message := render(t, slack.Write, r); !strings.Contains(message, "written by "+f.Writer()) {
				t.Errorf("the message names no writer: %s", message)
			}
		}
	}
}

func TestFormatsSayWhyAnExcuseIsRevoked(t *testing.T) {
	f := servedFalse(report.CauseController, "my-script")
	f.ExcusedBy = &report.Waiver{Rule: "ours"}
	f.RevokeExcuse(report.High, []string{"alice"})

	r := scanOfDefinition(f)
	wantInFormats(t, r, "The rule ours does not excuse it, since the audit log points to alice.", "the program my-script")
	wantInFormats(t, r, "the scan made no patch")
}

func TestADefinitionOfAnotherChart(t *testing.T) {
	const key = "spec.versions[name=v1].schema.openAPIV3Schema.properties.spec.properties.colour"
	f := report.Finding{
		Type: report.TypeChanged, Check: "definition-outdated", Field: "spec", Path: "/spec", Cause: report.CauseHelm,
		ChangedKeys: slices.Repeat([]string{key}, 20),
	}
	r := scanOfDefinition(f, report.Patch{
		Unrestored: []report.Unrestored{{Field: "spec", Obstacle: report.ObstacleOtherRelease, Reason: "installed by release ops/first"}},
	})

	wantInFormats(t, r, "or another chart", "another revision", strings.Repeat(key+", ", 5))
	wantInFormats(t, r, "installed by release ops/first", "--force-conflicts", "by hand", `"byHand":`)
}

func TestAFalseThatTheBaselineHasAsARemoval(t *testing.T) {
	removed := servedFalse(report.CauseUnknown, "")
	removed.Type, removed.Actual, removed.ChangedBy = report.TypeRemoved, nil, nil
	baseline := scanOfDefinition(removed)

	r := scanOfDefinition(servedFalse(report.CauseManual, "kubectl-edit"))
	r.ApplyBaseline(baseline)
	if f := r.Findings[0]; len(r.Findings) != 1 || len(r.Resolved) > 0 || f.Baseline != report.Unchanged || f.ID != baseline.Findings[0].ID {
		t.Errorf("want the same finding, got %+v, and as resolved %+v", r.Findings, r.Resolved)
	}
}

func TestAdviceOnAnObjectByAnUnknownProgram(t *testing.T) {
	for _, kind := range []report.Type{report.TypeAttached, report.TypeUnlisted} {
		r := scanOfDefinition(report.Finding{Type: kind, Cause: report.CauseController, ChangedBy: &report.Author{Manager: "grant-access"}})
		wantInFormats(t, r, "written by the program grant-access", "the controller grant-access")
		wantInFormats(t, r, "Add it to the chart, or delete it.")
	}
}

func TestARevokedExcuseOfAnObjectIsExplainedOnce(t *testing.T) {
	f := report.Finding{Type: report.TypeAttached, Message: "It is attached.", ExcusedBy: &report.Waiver{Rule: "ours"}}
	f.RevokeExcuse(report.High, []string{"alice"})
	for _, name := range []string{"txt", "md", "html"} {
		if n := strings.Count(render(t, formats()[name], scanOfDefinition(f)), "does not excuse it"); n != 1 {
			t.Errorf("%s says it %d times", name, n)
		}
	}
}
