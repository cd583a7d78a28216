package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// storedInSQL gives each Helm a release of two revisions, and edits the one of Helm 4.
const storedInSQL = `
for helm in helm3 helm4; do
  $helm install app "$CHART" --namespace $helm --create-namespace --labels team=$helm
  $helm upgrade app "$CHART" --namespace $helm --set theme=sepia
done
kubectl patch configmap settings --namespace helm4 --patch '{"data": {"theme": "dark"}}'`

// TestPostgreSQL reads the releases of Helm's SQL driver through a role that can only select. They must be the only ones
// in the cluster.
func TestPostgreSQL(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Start(t)
	database := cluster.StartPostgres(t)
	chart := testcluster.Chart(t,
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {theme: '{{ .Values.theme }}'}}")
	cluster.Shell(t, storedInSQL, "CHART="+chart, "HELM_DRIVER=sql",
		"HELM_DRIVER_SQL_CONNECTION_STRING="+database.Connection("helm"))
	database.Run(t, `REVOKE ALL ON releases_v1, custom_labels_v1 FROM PUBLIC;
		CREATE ROLE scanner LOGIN PASSWORD '`+testcluster.PostgresPassword+`';
		ALTER ROLE scanner SET default_transaction_read_only = on;
		GRANT SELECT ON releases_v1, custom_labels_v1 TO scanner`)

	run := func(connection string, args ...string) testcluster.Result {
		t.Helper()
		cmd := testcluster.Driftscan(t, cluster.Reader, append(args, "--verbose")...)
		cmd.Env = append(cmd.Env, "HELM_DRIVER=sql", "HELM_DRIVER_SQL_CONNECTION_STRING="+connection)
		result := testcluster.Run(t, cmd)
		if strings.Contains(result.Stdout+result.Stderr, testcluster.PostgresPassword) {
			t.Errorf("%s shows the password", args)
		}
		return result
	}

	scanner := database.Connection("scanner")

	hidden := run(scanner, "scan")
	remedy := regexp.MustCompile(`CREATE POLICY.*;`).FindString(hidden.Stderr)
	if hidden.Code != 1 || remedy == "" {
		t.Fatalf("row-level security hides every row, but: %v", hidden)
	}

	database.Run(t, remedy)

	found := run(scanner, "scan", "-o", "json").Report(t)
	checkFindings(t, found.Findings,
		[]pattern{`changed ConfigMap/settings /data/theme medium manual kubectl-patch = "sepia" -> "dark"`})
	if len(found.Releases) != 2 || !found.Complete {
		t.Fatalf("got %+v, with the errors %+v", found.Releases, found.Errors)
	}
	if first := found.Releases[0]; first.Storage != report.StorageSQL || first.Revision != 2 {
		t.Errorf("want revision 2, stored in SQL, got %+v", first)
	}

	for _, args := range [][]string{{"-l", "team=helm3"}, {"-n", "helm3"}} {
		result := run(scanner, append([]string{"scan"}, args...)...)
		if result.Code != 0 || !strings.Contains(result.Stdout, "1 release in sync") {
			t.Errorf("%s: %v\n%s", args, result, result.Stdout)
		}
	}

	for _, args := range [][]string{{"preview", "app", chart}, {"values", "app"}} {
		result := run(scanner, append(args, "-n", "helm3", "--set", "theme=olive")...)
		if !strings.Contains(result.Stdout, "sepia") {
			t.Errorf("%s: %v\n%s", args[0], result, result.Stdout)
		}
	}

	database.Run(t, `ALTER POLICY driftscan ON releases_v1 USING (namespace = 'helm3')`)
	if partial := run(scanner, "scan"); !strings.Contains(partial.Stdout, "may hide some releases") {
		t.Errorf("a policy hides a release, but: %s", partial.Stdout)
	}

	database.Run(t, `ALTER POLICY driftscan ON releases_v1 USING (false)`)

	for connection, says := range map[string]string{
		scanner:                       "no record",
		"":                            "is not set",
		database.Connection("nobody"): "refused the login",
		strings.Replace(scanner, "/postgres?", "/absent?", 1): "does not exist",
		strings.Replace(scanner, "disable", "require", 1):     "no TLS",
		strings.Replace(scanner, "@", "%zz@", 1):              "no PostgreSQL connection string",
	} {
		if result := run(connection, "scan"); result.Code != 1 || !strings.Contains(result.Stderr, says) {
			t.Errorf("want %q, got %v", says, result)
		}
	}
}
