package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// testOutsideTheManifest follows one release through a narrow role, a fix and a deletion.
func testOutsideTheManifest(t *testing.T, cluster *testcluster.Cluster) {
	testcluster.Program(t, "jq")
	c := driftCase{Name: "nights", Helm: testcluster.Helm3, Install: []string{"account"}, Before: "ship_queues", Then: `
		ship_queues '' "$WITH_COLOUR"
		upgrade ''
		kubectl create rolebinding from-afar --clusterrole view --serviceaccount $NS:api --namespace default`}
	c.play(t, cluster)

	state := filepath.Join(t.TempDir(), "drift.json")
	night := func(kubeconfig string, code int, want report.BaselineCounts) (*report.Report, string) {
		t.Helper()
		result := testcluster.Run(t, testcluster.Driftscan(t, kubeconfig, "scan", "-n", c.namespace(), "--baseline", state,
			"-o", "json="+state, "--show-commands", "-o", "text"))
		r := testcluster.Result{Stdout: readFile(t, state)}.Report(t)
		if result.Code != code || *r.Summary.Baseline != want {
			t.Fatalf("got %+v, want %+v and exit %d: %v\n%s", *r.Summary.Baseline, want, code, result, result.Stdout)
		}
		return r, result.Stdout
	}

	first, text := night(cluster.Reader, 2, report.BaselineCounts{New: 2})
	if coverage := first.Releases[0].Coverage; coverage.Manifest != 1 || coverage.CRDs != 1 {
		t.Errorf("got the coverage %+v", coverage)
	}

	// A role that was enough for the manifest gets notes, no error, and resolves nothing that it cannot see.
	own := []rbacv1.PolicyRule{{Verbs: []string{"list"}, APIGroups: []string{"*"}, Resources: []string{"*"}}}
	narrow, _ := night(cluster.User(t, "confined", testcluster.Grant{Namespace: c.namespace(), Rules: own}), 0,
		report.BaselineCounts{Stale: 2})
	if skipped := narrow.Releases[0].Coverage.Skipped; len(skipped) != 1 || !narrow.Complete {
		t.Errorf("skipped %+v, with the errors %+v", skipped, narrow.Errors)
	}

	fix := `helm() { helm3 "$@"; }; ` + regexp.MustCompile(`if test .*gunzip.*`).FindString(text)
	cluster.Shell(t, fix+"\nkubectl delete rolebinding from-afar --namespace default")
	night(cluster.Reader, 0, report.BaselineCounts{Resolved: 2})

	// The baseline saw the definition, so its absence is no --skip-crds, tonight or later.
	c.run(t, cluster, "", "kubectl delete crd/queues.$NS.test")
	night(cluster.Reader, 2, report.BaselineCounts{New: 1})
	if last, _ := night(cluster.Reader, 0, report.BaselineCounts{Unchanged: 1}); last.Findings[0].Severity == report.Info {
		t.Errorf("got %+v", last.Findings[0])
	}

	// The first night's fix would now bring back an old definition.
	cluster.Helm(t, testcluster.Helm3, "rollback", "app", "2", "-n", c.namespace())
	if _, err := cluster.TryShell(t, fix); err == nil || !strings.Contains(err.Error(), "Refused") {
		t.Errorf("the fix gives: %v", err)
	}
}
