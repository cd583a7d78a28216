package faulttest

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// testBaselines plays nights in a row. Each reads the one file that the night before wrote, and writes it again.
func (w *world) testBaselines(t *testing.T) {
	const (
		mode     = "nightly/app ConfigMap/app changed data.mode"
		password = "nightly/app Secret/app changed data.password"
		image    = "nightly/app Deployment/app changed spec.template.spec.containers[name=web].image"
		hostPID  = "nightly/app Deployment/app added spec.template.spec.hostPID"
	)
	w.Shell(t, `helm3 install app "$DATA/chart" -n nightly --create-namespace --set 'parts={ConfigMap,Secret,Deployment}'`,
		dataFolder(t))
	restricted := w.User(t, "no-deployments", everywhere(readAllBut("deployments")))
	last := filepath.Join(t.TempDir(), "last.json")
	sarif := filepath.Join(t.TempDir(), "drift.sarif")
	firstSeen := map[string]int64{}

	for i, night := range []struct {
		name, day, user string
		code            int
		want            []string
	}{
		{"first night", `k patch configmap/app -p '{"data": {"mode": "edited"}}'
			k patch secret/app -p '{"stringData": {"password": "first"}}'`,
			w.Reader, exitDrift, []string{"new " + mode, "new " + password}},
		{"nothing happened", "sleep 1", w.Reader, exitClean, []string{"unchanged " + mode, "unchanged " + password}},
		{"a value changed", `k patch configmap/app -p '{"data": {"mode": "edited again"}}'`,
			w.Reader, exitDrift, []string{"changed " + mode, "unchanged " + password}},
		{"a masked value changed, but not its size", `k patch secret/app -p '{"stringData": {"password": "other"}}'`,
			w.Reader, exitDrift, []string{"unchanged " + mode, "changed " + password}},
		{"one fixed and one new", `k patch configmap/app -p '{"data": {"mode": "one"}}'
			k set image deployment/app web=example.test/web:edited`,
			w.Reader, exitDrift, []string{"resolved " + mode, "unchanged " + password, "new " + image}},
		{"a kind is forbidden", "", restricted, exitIncomplete, []string{"unchanged " + password, "stale " + image}},
		{"it still is", "", restricted, exitIncomplete, []string{"unchanged " + password, "stale " + image}},
		{"it is allowed again", "", w.Reader, exitClean, []string{"unchanged " + password, "unchanged " + image}},
		{"a critical finding", `k patch deployment/app -p '{"spec": {"template": {"spec": {"hostPID": true}}}}'`,
			w.Reader, exitDrift, []string{"unchanged " + password, "unchanged " + image, "new " + hostPID}},
		{
			"it fails again", "", w.Reader, exitDrift,
			[]string{"unchanged " + password, "unchanged " + image, "unchanged " + hostPID},
		},
		{"the release is uninstalled", "helm3 uninstall app -n nightly",
			w.Reader, exitIncomplete, []string{"resolved " + password, "resolved " + image, "resolved " + hostPID}},
	} {
		w.Shell(t, `k() { kubectl -n nightly "$@"; }`+"\n"+night.day)
		result := testcluster.Run(t, testcluster.Driftscan(t, night.user, "scan", "-n", "nightly", "--baseline", last, "-o",
			"json="+last, "-o", "sarif="+sarif))
		if i == 0 {
			expect.Contains(t, result.Stderr, "warning: the baseline", "does not exist yet")
		}
		result.Stdout = readFile(t, last)
		r := reportOf(t, night.code, result)
		expect.SameItems(t, night.name, baselineStates(r), night.want...)
		run := readSARIF(t, sarif)[0]
		for _, f := range r.Findings {
			if f.Baseline == report.New {
				firstSeen[f.ID] = r.StartedAt.Unix()
			}
			if f.FirstSeen.Unix() != firstSeen[f.ID] || !run.hasResultFor(f) {
				t.Errorf("%s: %s was first seen %v; in SARIF: %v", night.name, describe(f), f.FirstSeen, run.hasResultFor(f))
			}
		}
		if slices.ContainsFunc(r.Resolved, run.hasResultFor) {
			t.Errorf("%s: SARIF holds a resolved finding", night.name)
		}
	}
}

// testAcknowledged checks that only a matching rule that has not expired acknowledges an error.
func (w *world) testAcknowledged(t *testing.T) {
	user := w.User(t, "no-widgets", everywhere(readAllBut("widgets")))
	scanUnder := func(code, release, expires string) testcluster.Result {
		rules := "acknowledge:\n- {code: " + code + ", release: " + release + ", reason: access is asked for, expires: " +
			expires + "}\n"
		return testcluster.Scan(t, user, "-n", "payments", "--rules", writeFile(t, "rules.yaml", rules))
	}

	r := reportOf(t, exitDrift, scanUnder("forbidden", "widgets", "2999-01-01"))
	expect.SameItems(t, "errors", errorLines(r), "forbidden payments/widgets Widget/widgets")
	expect.SameItems(t, "incomplete", releasesIn(report.Incomplete, r), "payments/widgets")
	waiver := r.Errors[0].Acknowledged
	if waiver == nil || waiver.Reason != "access is asked for" || waiver.Expires != "2999-01-01" {
		t.Errorf("acknowledged = %+v", waiver)
	}

	for warning, result := range map[string]testcluster.Result{
		"expired on 2020-01-01": scanUnder("forbidden", "widgets", "2020-01-01"),
		"matched nothing":       scanUnder("forbidden", "ledger", "2999-01-01"),
		"rules.yaml:2":          scanUnder("damaged-record", "widgets", "2999-01-01"),
	} {
		reportOf(t, exitIncomplete, result)
		expect.Contains(t, result.Stderr, warning)
	}
}
