package scanner_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// This file has the cases that turn on who made which of a release's revisions, and on which of them are pruned.

const (
	byHelm      = "helm"
	byTerraform = "terraform-provider-helm_v3.1.2"
	byFlux      = "helm-controller"
)

// revisions returns the records of a release from some revision on. Those without a status are superseded, but for the last.
func revisions(t *testing.T, first int, records ...fixture.Record) []*object {
	var stored []*object
	for i, r := range records {
		r.Namespace, r.Revision, r.Age = "a", first+i, time.Duration(100-first-i)*time.Hour
		if r.Status == "" && i < len(records)-1 {
			r.Status = "superseded"
		}
		stored = append(stored, r.Stored(t))
	}
	return stored
}

func made(manager, values string) fixture.Record {
	return fixture.Record{Manager: manager, Values: values}
}

// scanWithState scans some records against a state of Terraform's, whose release has further attributes.
func scanWithState(t *testing.T, attributes string, baseline *report.Report, records []*object) *report.Report {
	t.Helper()
	const state = `{"version": 4, "terraform_version": "1.9.0", "lineage": "x",
		"resources": [{"mode": "managed", "type": "helm_release", "name": "app", "instances": [{"attributes":
		{"name": "app", "namespace": "a", "chart": "app", "repository": "https://charts.test", "version": "1.0.0", %s}}]}]}`
	desired, err := scanner.ReadDesired(strings.NewReader(fmt.Sprintf(state, attributes)), "-")
	if err != nil {
		t.Fatal(err)
	}
	r := scanOf(t, serving(t, records...), scanner.Options{Desired: desired, Baseline: baseline})
	r.ApplyBaseline(baseline)
	return r
}

func TestNoRollbackLeadsToARevisionThatDidNotSucceed(t *testing.T) {
	for _, status := range []string{"pending-upgrade", "failed"} {
		broken := fixture.Record{Manager: byTerraform, Values: "tag: broken", Status: status}
		records := revisions(t, 1, made(byTerraform, "tag: old"), broken, made(byHelm, "tag: hot"))
		if got := scanWithState(t, `"values": ["tag: old"]`, nil, records).Releases[0].DeployerRevision; got != 1 {
			t.Errorf("%s: got revision %d", status, got)
		}
	}
}

func TestALostWriteOnlyValue(t *testing.T) {
	const (
		secret   = "Xk29fjs8Qm2z"
		stored   = `"set_wo_revision": 1, "values": ["tag: new"]`
		changeMe = "{tag: new, password: changeme}"
	)
	sent, lost := made(byTerraform, "{tag: old, password: "+secret+"}"), made(byTerraform, "tag: new")

	for name, c := range map[string]struct {
		attributes string
		later      []fixture.Record
		want       string
	}{
		"is missed":               {stored, []fixture.Record{lost}, "values.password"},
		"is put back with Helm":   {stored, []fixture.Record{lost, made(byHelm, "{tag: new, password: "+secret+"}")}, "values.password"},
		"lays a placeholder bare": {`"set_wo_revision": 1, "values": ["` + changeMe + `"]`, []fixture.Record{made(byTerraform, changeMe)}, "values.password"},
		"has become set_sensitive": {
			stored + `, "set_sensitive": [{"name": "password", "value": "changeme"}]`, []fixture.Record{made(byTerraform, changeMe)}, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := scanWithState(t, c.attributes, nil, revisions(t, 1, append([]fixture.Record{sent}, c.later...)...))
			var fields []string
			for _, f := range r.Findings {
				fields = append(fields, f.Field)
				if !f.WriteOnly {
					t.Errorf("got %+v", f)
				}
			}
			out := string(fixture.Encode(t, r))
			if strings.Join(fields, " ") != c.want || r.Releases[0].DeployerRevision != 0 || strings.Contains(out, secret) {
				t.Errorf("got %s", out)
			}
		})
	}

	t.Run("is resolved by sending it over its placeholder", func(t *testing.T) {
		const attributes = `"set_wo_revision": 1, "values": ["` + changeMe + `"]`
		bare, again := made(byTerraform, changeMe), made(byTerraform, "{tag: new, password: "+secret+"}")
		first := scanWithState(t, attributes, nil, revisions(t, 1, sent, bare))
		if r := scanWithState(t, attributes, first, revisions(t, 1, sent, bare, again)); *r.Summary.Baseline != (report.BaselineCounts{Resolved: 1}) {
			t.Errorf("got %+v", r.Findings)
		}
		hotfix := made(byHelm, "{tag: new, password: another}")
		wantFindings(t, scanWithState(t, attributes, nil, revisions(t, 1, again, hotfix)), "high values-differ values.password")
		wantFindings(t, scanWithState(t, attributes, nil, revisions(t, 1, sent)), "high values-differ values.tag")
	})

	t.Run("that Helm put back is no hotfix after pruning", func(t *testing.T) {
		repair := made(byHelm, "{tag: new, password: "+secret+"}")
		first := scanWithState(t, stored, nil, revisions(t, 1, sent, lost, repair))
		if r := scanWithState(t, stored, first, revisions(t, 2, lost, repair)); len(r.Findings) != 1 || !r.Findings[0].WriteOnly {
			t.Errorf("got %+v", r.Findings)
		}
	})

	t.Run("is resolved by sending it, and not by pruning", func(t *testing.T) {
		first := scanWithState(t, stored, nil, revisions(t, 1, sent, lost))
		pruned := scanWithState(t, stored, first, revisions(t, 2, lost, lost))
		if *pruned.Summary.Baseline != (report.BaselineCounts{Stale: 1}) {
			t.Errorf("after pruning: got %+v", pruned.Summary.Baseline)
		}
		again := made(byTerraform, "{tag: new, password: "+secret+"}")
		if r := scanWithState(t, stored, pruned, revisions(t, 3, lost, again)); *r.Summary.Baseline != (report.BaselineCounts{Resolved: 1}) {
			t.Errorf("after sending: got %+v", r.Summary.Baseline)
		}
	})
}

// servingFlux returns a server with some records, and a HelmRelease with preserveValues that has made the last one.
func servingFlux(t *testing.T, values string, records []*object) *fixture.Server {
	last := records[len(records)-1]
	return serving(t, append(records, parse(t, fmt.Sprintf(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease,
		metadata: {name: app, namespace: a, generation: 1},
		spec: {upgrade: {preserveValues: true}, chart: {spec: {chart: app, version: 1.0.0}}, values: %s},
		status: {observedGeneration: 1, lastAttemptedGeneration: 1, storageNamespace: a,
		history: [{name: app, version: %s, status: deployed, chartName: app, lastDeployed: %q}]}}`,
		values, last.GetLabels()["version"], last.GetCreationTimestamp().Format(time.RFC3339))))...)
}

func TestAHotfixOfAKeptListIsReported(t *testing.T) {
	const hot = "{tag: a, env: [{name: DEBUG, value: z}]}"
	records := revisions(t, 1, made(byFlux, "{tag: a, env: [{name: ZONE, value: x}]}"), made(byHelm, hot), made(byFlux, hot))
	wantFindings(t, scanOf(t, servingFlux(t, "{tag: a}", records), scanner.Options{}),
		"high values-differ values.env[name=DEBUG]", "high values-differ values.env[name=ZONE]")
}

func TestAnUndoneHotfixDoesNotComeBackByPruning(t *testing.T) {
	const plain, hot = "{tag: a}", "{tag: a, debug: true}"
	all := []fixture.Record{made(byFlux, plain), made(byHelm, hot), made(byFlux, hot), made(byHelm, plain), made(byFlux, plain)}
	if r := scanOf(t, servingFlux(t, plain, revisions(t, 1, all[:3]...)), scanner.Options{}); len(r.Findings) != 1 || !r.Findings[0].Reused {
		t.Errorf("before it is undone: got %+v", r.Findings)
	}
	for pruned := range all {
		wantFindings(t, scanOf(t, servingFlux(t, plain, revisions(t, 1+pruned, all[pruned:]...)), scanner.Options{}))
	}
}
