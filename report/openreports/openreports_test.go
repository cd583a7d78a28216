package openreports

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

// dashboard holds objects by namespace and name, as a cluster does after some applies.
type dashboard map[string]object

// apply reads a report's output as kubectl does, and checks what the API server and Policy Reporter need of it.
func (d dashboard) apply(t *testing.T, r *report.Report) dashboard {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, r); err != nil {
		t.Fatal(err)
	}

	seen := map[string]bool{}
	for _, document := range strings.Split("\n"+out.String(), "\n---\n")[1:] {
		var o object
		encoded, err := yaml.YAMLToJSON([]byte(document))
		if err == nil {
			err = json.Unmarshal(encoded, &o)
		}
		if err != nil || len(encoded) > 250<<10 {
			t.Fatalf("got %d bytes, %v", len(encoded), err)
		}

		problems := validation.IsDNS1123Subdomain(o.Metadata.Name)
		for _, value := range o.Metadata.Labels {
			problems = append(problems, validation.IsValidLabelValue(value)...)
		}
		key := o.Metadata.Namespace + "/" + o.Metadata.Name
		counts := map[status]int{pass: 0, fail: 0, warn: 0, unchecked: 0, skip: 0}
		ids := []string{key}
		for _, result := range o.Results {
			counts[result.Result]++
			ids = append(ids, result.Properties["resultID"])
		}
		for _, id := range ids {
			if seen[id] {
				problems = append(problems, id+" is not unique")
			}
			seen[id] = true
		}
		if len(problems) > 0 || !maps.Equal(counts, o.Summary) {
			t.Fatalf("%s: %q, with the summary %v of %v", key, problems, o.Summary, counts)
		}
		d[key] = o
	}
	return d
}

// want checks the results, each as "KIND RELEASE RESULT".
func (d dashboard) want(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, o := range d {
		for _, r := range o.Results {
			got = append(got, strings.Join(strings.Fields(fmt.Sprint(o.Kind, " ", r.Properties["release"], " ", r.Result)), " "))
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got %.60q, want %q", got[:min(len(got), 20)], want)
	}
}

func changed(r *report.Report, change func(*report.Report)) *report.Report {
	change(r)
	r.Settle()
	return r
}

func withEdits(n int, severity report.Severity) *report.Report {
	return changed(scenario.Clean(), func(r *report.Report) {
		for i := range n {
			r.Findings = append(r.Findings, scenario.Edit(r.Releases[0], severity, fmt.Sprint("data.key", i)))
		}
	})
}

func TestEveryScenarioIsValid(t *testing.T) {
	for _, r := range scenario.All() {
		if len(dashboard{}.apply(t, r)) == 0 {
			t.Error("kubectl refuses an empty file")
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{"no", "on", "1e3", "0x1f", "1:30", "null", "~", "<<", "=", "2026-01-01", "1_000", ".inf", "a: b", "#"} {
		dashboard{}.apply(t, scenario.Hostile(text))
	}
}

func TestAFullPartOfTheLongestTextsFitsTheAnnotation(t *testing.T) {
	for _, letter := range []string{"x", "<", `"`, "\x00", "語"} {
		r := scenario.Hostile(strings.Repeat(letter, 1000))
		f := r.Findings[0]
		f.Check, f.Resource.APIVersion, f.FirstSeen, f.Baseline = f.Field, f.Field, scenario.Night, report.Unchanged
		r.Errors, r.Findings = nil, nil
		for i := range 2 * partSize {
			f.ID = fmt.Sprintf("%016d", i)
			r.Findings = append(r.Findings, f)
		}
		dashboard{}.apply(t, r)
	}
}

func TestOnlyWhatWasCheckedPasses(t *testing.T) {
	const app, db = "Report shop/app ", "Report shop/db "
	for name, test := range map[string]struct {
		r    *report.Report
		want []string
	}{
		"clean":        {scenario.Clean(), []string{app + "pass", db + "pass"}},
		"drift":        {withEdits(1, report.Low), []string{app + "fail", db + "pass"}},
		"info":         {withEdits(1, report.Info), []string{app + "pass", app + "warn", db + "pass"}},
		"error":        {scenario.Incomplete(), []string{app + "error", db + "pass"}},
		"acknowledged": {scenario.Acknowledged(), []string{app + "skip", db + "pass"}},
		"aborted": {
			changed(scenario.Clean(), func(r *report.Report) { r.Clusters[0].Aborted = true }),
			[]string{app + "error", db + "error"},
		},
		"desired state unread": {
			changed(scenario.Clean(), func(r *report.Report) {
				r.Errors = []report.Error{{Code: report.CodeNotChecked, Topic: report.TopicDesired, Cluster: "prod"}}
			}),
			[]string{"ClusterReport error", app + "error", db + "error"},
		},
		"stale": {
			changed(withEdits(1, report.Low), func(r *report.Report) { r.Findings[0].Baseline = report.Stale }),
			[]string{app + "fail", db + "pass"},
		},
		"narrowed by severity": {
			changed(withEdits(1, report.Low), func(r *report.Report) { r.Narrow(report.Narrowing{MinSeverity: report.High}) }),
			[]string{app + "warn", db + "pass"},
		},
		"attached to both": {
			changed(withEdits(1, report.High), func(r *report.Report) {
				r.Findings[0].Releases = []report.Attachment{{Namespace: "shop", Name: "app"}, {Namespace: "shop", Name: "db"}}
			}),
			[]string{app + "fail", db + "fail"},
		},
	} {
		t.Run(name, func(t *testing.T) { dashboard{}.apply(t, test.r).want(t, test.want...) })
	}
}

func TestAnApplyReplacesLastNightsResults(t *testing.T) {
	after := func(last, tonight *report.Report) dashboard {
		tonight.ApplyBaseline(last)
		return dashboard{}.apply(t, last).apply(t, tonight)
	}
	after(withEdits(3*partSize, report.High), scenario.Clean()).want(t, "Report shop/app pass", "Report shop/db pass")
	after(withEdits(1, report.High), scenario.Scan("prod", "db")).want(t, "Report shop/db pass")

	unreachable := changed(scenario.Scan("prod"), func(r *report.Report) {
		r.Clusters[0].Aborted = true
		r.Errors = []report.Error{{Code: report.CodeUnreachable, Cluster: "prod"}}
	})
	after(scenario.Clean(), unreachable).want(t, "ClusterReport error", "Report shop/app error", "Report shop/db error")

	narrowed := changed(scenario.Scan("prod", "db"), func(r *report.Report) { r.Clusters[0].Scope.Releases = []string{"db"} })
	after(withEdits(1, report.High), narrowed).want(t, "Report shop/app fail", "Report shop/db pass")
}

func TestNoReportGoesToANamespaceThatMayNotExist(t *testing.T) {
	r := changed(scenario.Scan("prod"), func(r *report.Report) {
		gone := scenario.Release("prod", "gone", "argo")
		gone.Storage = report.StorageApplication
		missing := scenario.Edit(gone, report.High, "")
		missing.Type = report.TypeMissing
		gone.Coverage = &report.Coverage{Manifest: 1, Objects: []report.SyncedObject{{Resource: *missing.Resource}}}

		here := scenario.Release("prod", "shop", "argo")
		here.Storage = report.StorageApplication
		here.Coverage = &report.Coverage{Manifest: 1, Objects: []report.SyncedObject{{Resource: report.Resource{Namespace: "shop"}}}}

		wanted := scenario.Edit(scenario.Release("prod", "new", "wanted"), report.High, report.FieldInstalled)
		wanted.Type, wanted.Resource = report.TypeRelease, nil
		r.Releases, r.Findings = []report.Release{gone, here}, []report.Finding{missing, wanted}
	})
	dashboard{}.apply(t, r).want(t, "ClusterReport gone/argo fail", "ClusterReport new/wanted fail", "Report shop/argo pass")

	fleet, err := report.Merge(scenario.Scan("eu", "app"), scenario.Scan("us", "app"))
	if err != nil {
		t.Fatal(err)
	}
	dashboard{}.apply(t, fleet).want(t, "ClusterReport shop/app pass", "ClusterReport shop/app pass")
}

func TestNoValueIsShown(t *testing.T) {
	r := withEdits(1, report.High)
	f := &r.Findings[0]
	f.Actual, f.Diff, f.Message = []byte(`"canary"`), "+canary", "It failed."+report.HelmSays+"canary"
	unmasked := withEdits(1, report.High)
	unmasked.Unmasked, unmasked.Findings[0].Field, unmasked.Findings[0].Message = true, "data.canary", "canary"
	unmasked.Errors = []report.Error{{Code: report.CodeDamagedRecord, Cluster: "prod", Message: "canary"}}

	for _, r := range []*report.Report{r, unmasked} {
		if got := fmt.Sprint(dashboard{}.apply(t, r)); strings.Contains(got, "canary") {
			t.Error(got)
		}
	}
}
