package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

const auditedManifest = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {colour: blue, mode: safe}}
---
{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {one: canary-1, two: canary-2}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "images.test/web:1", workingDir: /srv}]}
`

// asPeople defines the commands of a history: "as USER KUBECTL_ARGS", and "data USER KEY JSON" to edit the ConfigMap. The
// log has the bodies of carol's and dave's requests, and only the metadata of the others'.
const asPeople = `as() { local user=${1^^}; kubectl --kubeconfig "${!user}" -n $NS "${@:2}"; }
data() { as $1 patch configmap web -p "{\"data\": {\"$2\": $3}}" "${@:4}"; }
`

// auditCases holds a history, and for each finding its field or type with its user or candidates.
var auditCases = map[string]struct {
	history string
	want    []string
}{
	"two tools": {
		"as alice set image deployment/web web=images.test/web:2; as bob label deployment/web hot=yes",
		[]string{"metadata.labels.hot bob", "spec.template.spec.containers[name=web].image alice"},
	},
	"one tool, and no bodies": {
		`data alice colour '"red"'; data bob mode '"fast"'`, []string{"data.colour alice|bob", "data.mode alice|bob"},
	},
	"one tool, with bodies": {
		`data carol colour '"red"'; data dave mode '"fast"'`, []string{"data.colour carol", "data.mode dave"},
	},
	"the same edit twice": {`data carol colour '"red"'; data dave colour '"red"'`, []string{"data.colour carol"}},
	"undone and made again": {
		`data carol colour '"red"'; data carol colour '"blue"'; data dave colour '"red"'`, []string{"data.colour dave"},
	},
	"a dry run and a refusal": {
		`data bob colour '"red"' --dry-run=server; ! data bob colour 7; data alice colour '"red"'; data bob mode '"x"' --dry-run=server`,
		[]string{"data.colour alice"},
	},
	"a removal": {
		"data alice mode null; as bob annotate configmap web note=x",
		[]string{"data.mode alice", "metadata.annotations.note bob"},
	},
	"a removal by JSON patch": {
		`as carol patch configmap web --type json -p '[{"op": "remove", "path": "/data/mode"}]'; data dave colour '"red"'`,
		[]string{"data.colour dave", "data.mode carol"},
	},
	"a deletion": {
		"as bob delete configmap web --dry-run=server; as alice delete configmap web; ! as bob delete configmap web",
		[]string{"missing alice"},
	},
	"a scale to zero": {
		"as alice scale deployment/web --replicas 0; as bob label deployment/web hot=yes",
		[]string{"metadata.labels.hot bob", "spec.replicas alice"},
	},
	"an impersonation": {`data ops colour '"red"' --as alice`, []string{"data.colour alice as ops"}},
	"an unlogged user": {`kubectl -n $NS patch configmap web -p '{"data": {"colour": "red"}}'`, []string{"data.colour"}},
	"a dry run, and then all at once": {
		"as bob delete configmap web --dry-run=server; as alice delete --raw /api/v1/namespaces/$NS/configmaps",
		[]string{"missing alice|bob"},
	},
	"all with its label": {
		`as alice delete --raw "/api/v1/namespaces/$NS/configmaps?labelSelector=app.kubernetes.io/managed-by%3DHelm"`, []string{"missing alice"},
	},
	"all with another label or name": {
		`as alice delete configmap web; as bob delete --raw "/api/v1/namespaces/$NS/configmaps?labelSelector=app%3Dother"
		as bob delete --raw "/api/v1/namespaces/$NS/configmaps?fieldSelector=metadata.name%3Dother"`,
		[]string{"missing alice"},
	},
	"stringData": {
		`as carol patch secret web -p '{"stringData": {"one": "canary-3"}}'; as dave patch secret web -p '{"stringData": {"two": "canary-4"}}'`,
		[]string{"data.one carol", "data.two dave"},
	},
	"a merge patch of a list": {
		`as dave patch deployment web -p '{"spec": {"replicas": 3}}'
		as carol patch deployment web --type merge -p '{"spec": {"template": {"spec": {"containers": [{"name": "web", "image": "images.test/web:1"}]}}}}'`,
		[]string{"spec.replicas dave", "spec.template.spec.containers[name=web].workingDir carol"},
	},
	"a generated name": {
		`echo '{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {generateName: open-},
			spec: {podSelector: {matchLabels: {app: web}}, ingress: [{}]}}' | sed '1i---' | as alice create -f -`,
		[]string{"attached alice"},
	},
	"an object of the cluster, sent with a namespace": {
		`kubectl create clusterrolebinding $NS --clusterrole view --serviceaccount $NS:web --dry-run=client -o json |
			jq '.metadata.namespace = env.NS' | as alice create --raw '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings?fieldManager=kubectl-create' -f -`,
		[]string{"attached alice"},
	},
	"a deletion that waits": {
		`as ops patch configmap web -p '{"metadata": {"finalizers": ["a.test/b"]}}'; as alice delete configmap web --wait=false
		as bob delete configmap web --dry-run=server; as ops patch configmap web -p '{"metadata": {"finalizers": null}}'`,
		[]string{"missing alice|bob"},
	},
	"a person's own program": {
		"as alice label deployment/web hot=yes --field-manager my-script", []string{"metadata.labels.hot alice, no longer excused"},
	},
	"a controller, and a person's edit of another field": {
		`as ops label configmap web tuned=yes --field-manager tuner --as system:serviceaccount:ops:tuner --as-group system:masters
		data carol colour '"red"' --field-manager tuner`,
		[]string{"data.colour carol|system:serviceaccount:ops:tuner", "metadata.labels.tuned system:serviceaccount:ops:tuner as ops, excused"},
	},
	"a person as one candidate": {
		`data alice colour '"blue"' --field-manager tuner
		as ops label configmap web tuned=yes --field-manager tuner --as system:serviceaccount:ops:tuner --as-group system:masters`,
		[]string{"metadata.labels.tuned alice|system:serviceaccount:ops:tuner, no longer excused"},
	},
	"an edit that a deploy has ended": {
		`data alice colour '"red"'; sleep 1; helm3 upgrade app "$CHART" -n $NS; data bob colour '"red"'`,
		[]string{"data.colour bob"},
	},
}

// testUsersFromTheAuditLog checks whom --audit-log names for each history, from the API server's own log.
func testUsersFromTheAuditLog(t *testing.T, cluster *testcluster.Cluster) {
	env := cluster.People(t, "alice", "bob", "carol", "dave", "ops")
	env = append(env, "CHART="+testcluster.Chart(t, auditedManifest))
	env = slices.Clip(env) // parallel tests append to it

	names := slices.Sorted(maps.Keys(auditCases))
	var namespaces []string
	for i := range names {
		namespaces = append(namespaces, fmt.Sprint("audit-", i))
	}

	t.Run("histories", func(t *testing.T) {
		for i, name := range names {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				script := asPeople + `helm3 install app "$CHART" -n $NS --create-namespace; ` + auditCases[name].history
				cluster.Shell(t, script, append([]string{"NS=" + namespaces[i]}, env...)...)
			})
		}
	})

	// The log is cut in the middle of a line, and its older half gzipped, as rotation leaves it.
	folder := t.TempDir()
	cluster.Shell(t, `cd "$FOLDER"; half=$(($(wc -l <"$LOG") / 2))
		head -n $half "$LOG" | gzip >z-older.log.gz; tail -n +$((half + 1)) "$LOG" >audit.log; printf '{"kind":"Ev' >>audit.log; echo notes >README; head -c 99 z-older.log.gz | tr a-z A-Z >bad.gz`,
		"FOLDER="+folder, "LOG="+cluster.AuditLog())
	scope := "--namespace=" + strings.Join(namespaces, ",")
	piped := testcluster.Driftscan(t, cluster.Reader, "scan", scope, "-o", "json", "--audit-log", "-", "--audit-log",
		filepath.Join(folder, "audit.log"))
	piped.Stdin = strings.NewReader(readFile(t, filepath.Join(folder, "z-older.log.gz")))

	for how, result := range map[string]testcluster.Result{
		"a file":   testcluster.Scan(t, cluster.Reader, scope, "--audit-log", cluster.AuditLog()),
		"a folder": testcluster.Scan(t, cluster.Reader, scope, "--audit-log", folder),
		"a pipe":   testcluster.Run(t, piped),
	} {
		found := result.Report(t)
		if strings.Contains(result.Stdout+result.Stderr, "canary") {
			t.Errorf("from %s: a secret is shown", how)
		}
		for i, name := range names {
			if got := usersIn(found, namespaces[i]); !slices.Equal(got, auditCases[name].want) {
				t.Errorf("%s, from %s: got %q, want %q", name, how, got, auditCases[name].want)
			}
		}
	}

	// The sleeps below put writes into different seconds, which is as fine as the server's managedFields are.
	t.Run("nights", func(t *testing.T) {
		t.Parallel()
		baseline := filepath.Join(t.TempDir(), "drift.json")
		night := func(day string, want ...string) {
			t.Helper()
			cluster.Shell(t, asPeople+day, append(env, "NS=nights")...)
			found := testcluster.Scan(t, cluster.Reader, "-n", "nights", "--audit-log", cluster.AuditLog(), "--baseline",
				baseline, "-o", "json="+baseline)
			if got := usersIn(found.Report(t), "nights"); !slices.Equal(got, want) {
				t.Errorf("after %s: got %q, want %q", day, got, want)
			}
		}
		night(`helm3 install app "$CHART" -n $NS --create-namespace; data alice mode null; sleep 1`, "data.mode alice")
		night(`data bob password '"first"'; sleep 1`, "data.mode alice", "data.password bob")
		night(`data alice colour '"red"'; sleep 1`, "data.colour alice", "data.mode alice", "data.password bob")
		night(`helm3 upgrade app "$CHART" -n $NS; data bob password null; data bob mode null`, "data.mode bob")
	})

	t.Run("an excuse that is taken back", func(t *testing.T) {
		t.Parallel()
		const history = `helm3 install app "$CHART" -n $NS --create-namespace; as alice label deployment/web hot=yes --field-manager my-script`
		cluster.Shell(t, asPeople+history, append(env, "NS=revoked")...)

		saved := filepath.Join(t.TempDir(), "drift.json")
		run := func(wantCode int, want string, args ...string) {
			t.Helper()
			result := testcluster.Run(t, testcluster.Driftscan(t, cluster.Reader, append(args, "-o", "json")...))
			if got := usersIn(result.Report(t), "revoked"); result.Code != wantCode || !slices.Equal(got, []string{want}) {
				t.Errorf("%v: got %q and exit code %d, want %q and %d", args, got, result.Code, want, wantCode)
			}
		}
		const revoked = "metadata.labels.hot alice, no longer excused"
		nightly := []string{"scan", "-n", "revoked", "--baseline", saved, "-o", "json=" + saved}
		run(0, "metadata.labels.hot, excused", nightly...)
		run(2, revoked, "report", saved, "--min-severity", "low", "--audit-log", cluster.AuditLog())
		run(2, revoked, append(nightly, "--audit-log", cluster.AuditLog())...)
		run(0, revoked, nightly...)
	})

	t.Run("an edit in a list that an operator takes over", func(t *testing.T) {
		t.Parallel()
		chart := testcluster.Chart(t, "{apiVersion: example.test/v1, kind: Ledger, metadata: {name: db}, spec: {l: [{name: a}]}}")
		history := strings.NewReplacer("login", "ledger", "Login", "Ledger").Replace(defineLogins) + `
			helm3 install app "$CHART" -n $NS --create-namespace
			put() { as $1 patch ledger db --type json -p "[{\"op\": \"add\", \"path\": \"$2\", \"value\": $3}]" "${@:4}"; }
			operator() { put ops "$@" --field-manager op --as system:serviceaccount:ops:op --as-group system:masters; }
			put carol /spec/l/0/insecure true; operator /spec/l/0/size 1
			as dave get ledger db -o json | as dave replace -f -; operator /status '{"ready": true}'`
		cluster.Shell(t, asPeople+history, append(env, "NS=taken", "CHART="+chart)...)

		found := testcluster.Scan(t, cluster.Reader, "-n", "taken", "--audit-log", cluster.AuditLog()).Report(t)
		drift := filter(found.Findings, aboveInfo)
		if len(drift) != 1 || drift[0].Path != "/spec/l/0/insecure" || !slices.Equal(drift[0].RevokedExcuse.People, []string{"carol"}) {
			t.Errorf("want only carol's edit as drift, got %q", usersIn(found, "taken"))
		}
	})

	t.Run("a free plural", func(t *testing.T) {
		t.Parallel()
		chart := testcluster.Chart(t, "{apiVersion: example.test/v1, kind: Mouse, metadata: {name: m}, spec: {tail: long}}")
		history := strings.NewReplacer("logins", "mice", "Login", "Mouse").Replace(defineLogins) + `
			helm3 install app "$CHART" -n $NS --create-namespace; as alice patch mice m --type merge -p '{"spec": {"tail": "short"}}'`
		cluster.Shell(t, asPeople+history, append(env, "NS=plural", "CHART="+chart)...)

		found := testcluster.Scan(t, cluster.Reader, "-n", "plural", "--audit-log", cluster.AuditLog()).Report(t)
		if got := usersIn(found, "plural"); !slices.Equal(got, []string{"spec.tail alice"}) {
			t.Errorf("got %q", got)
		}
	})

	t.Run("events and outcomes", func(t *testing.T) {
		t.Parallel()
		const by = `by() { local user=${1^^}; KUBECONFIG="${!user}" "${@:2}" -n $NS; }; `
		adopting := testcluster.Chart(t, strings.NewReplacer("blue", "red", "canary-1", "canary-3").Replace(auditedManifest))
		baseline := filepath.Join(t.TempDir(), "drift.json")

		var found *report.Report
		for _, day := range []string{
			`by ops helm3 install app "$CHART" --create-namespace; data alice colour '"red"'; data alice mode '"fast"'
			as alice patch secret web -p '{"stringData": {"one": "canary-3", "two": "canary-4"}}'`,
			`by alice helm3 upgrade app "$ADOPTING"; by bob helm3 rollback app 2`,
			`by ops helm3 upgrade app "$CHART" --history-max 1; by carol helm3 uninstall app; by dave helm4 install app "$CHART"`,
			`by bob helm4 uninstall app --keep-history`,
			`true`,
		} {
			cluster.Shell(t, asPeople+by+day, append(env, "NS=deeds", "ADOPTING="+adopting)...)
			found = testcluster.Scan(t, cluster.Reader, "-n", "deeds", "--audit-log", cluster.AuditLog(), "--baseline", baseline,
				"-o", "json="+baseline).Report(t)
		}

		var got []string
		for _, e := range found.Events {
			got = append(got, fmt.Sprint(e.Type, " by ", e.User))
		}
		for _, f := range found.History {
			got = append(got, fmt.Sprint(f.Field, " ", f.Outcome))
		}
		want := []string{
			"upgraded by alice", "rolled-back by bob", "uninstalled by carol", "installed by dave", "uninstalled by bob",
			"data.colour adopted", "data.mode overwritten", "data.one adopted", "data.two overwritten",
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})

	t.Run("true time", func(t *testing.T) {
		t.Parallel()
		const history = `helm3 install app "$CHART" -n $NS --create-namespace
			data carol colour '"red"'; sleep 2; data carol mode '"fast"'`
		cluster.Shell(t, asPeople+history, append(env, "NS=timed")...)

		findings := testcluster.Scan(t, cluster.Reader, "-n", "timed", "--audit-log", cluster.AuditLog()).Report(t).Findings
		if by := findings[0].ChangedBy; by.LastWrite.Sub(by.Time) < 2*time.Second {
			t.Errorf("want the time of the first of two writes, got %+v", by)
		}
	})
}

// usersIn describes each finding of a namespace by its field or type, its user or candidates, and its excuse.
func usersIn(r *report.Report, namespace string) []string {
	var lines []string
	for _, f := range filter(r.Findings, func(f report.Finding) bool { return f.Release.Namespace == namespace }) {
		by := cmp.Or(f.ChangedBy, &report.Author{})
		line := cmp.Or(f.Field, string(f.Type)) + " " + by.User + strings.Join(f.Candidates, "|")
		if by.Impersonator != "" {
			line += " as " + by.Impersonator
		}
		line = strings.TrimSpace(line)
		switch {
		case f.ExcusedBy != nil:
			line += ", excused"
		case f.RevokedExcuse != nil && f.IsDrift():
			line += ", no longer excused"
		}
		lines = append(lines, line)
	}
	return lines
}
