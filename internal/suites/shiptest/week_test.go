package shiptest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

const weekValues = `
clusterName: prod
namespaces: [store, bank]
metricLabels: [team]
persistence: {enabled: true}
send:
- {format: prometheus, secretName: urls, key: gateway}
- {format: slack, secretName: urls, key: slack}
auditLog: [/audit]
extraVolumes: [{name: audit, csi: {driver: audit.test}}]
extraVolumeMounts: [{name: audit, mountPath: /audit, readOnly: true}]
`

// rewriteRecord edits the ledger's manifest and its ConfigMap alike, as someone would who wants no drift to show.
const rewriteRecord = `record=sh.helm.release.v1.ledger.v1
content=$(kubectl -n bank get secret $record -o jsonpath='{.data.release}' | base64 -d | base64 -d | gunzip | sed 's/mode: safe/mode: open/' | gzip | base64 | tr -d '\n')
kubectl --kubeconfig $BOB -n bank patch secret $record -p "{\"stringData\": {\"release\": \"$content\"}}"
kubectl --kubeconfig $BOB -n bank patch configmap settings -p '{"data": {"mode": "open"}}'`

// week is the chart, installed beside the releases store/web and bank/ledger, with all that it delivers to.
type week struct {
	release
	t       *testing.T
	env     []string
	gateway string
	chat    *chat
}

// testWeek plays night after night through the chart's own arguments.
func testWeek(t *testing.T, cluster *testcluster.Cluster) {
	w := startWeek(t, cluster)

	t.Log("A quiet first night is pushed, and not announced.")
	w.play("true", 0)
	expect.Contains(t, metricsAt(t, w.gateway), `driftscan_releases{cluster="prod",instance="",job="driftscan",state="in-sync"} 2`)
	w.chat.wantMessages(t)

	t.Log("An edit names its user, and reaches its team.")
	found := w.play(`kubectl --kubeconfig $ALICE -n store patch configmap settings -p '{"data": {"mode": "reckless"}}'`, 2)
	wantDrift(t, found, "store/web data.mode new")
	first := found.Findings[0]
	expect.SameItems(t, "user", []string{first.ChangedBy.User}, "alice")
	expect.Contains(t, metricsAt(t, w.gateway), `label_team="store",release="web",release_namespace="store",severity="medium"} 1`)
	w.chat.wantMessages(t, "ConfigMap settings: data.mode, by alice")

	t.Log("Known drift keeps its user after the log has rotated, and fails again once it is old.")
	must(t, os.Truncate(w.AuditLog(), 0))
	w.play("sleep 1", 0)
	w.upgrade(t, testcluster.Helm3, weekValues+"failAfter: 1s")
	found = w.play("true", 2)
	expect.SameItems(t, "user", []string{found.Findings[0].ChangedBy.User}, "alice")
	expect.Contains(t, metricsAt(t, w.gateway), "driftscan_release_finding_age_seconds{")
	w.chat.wantMessages(t, "Still standing: 1")

	t.Log("Accepted drift keeps its age.")
	w.upgrade(t, testcluster.Helm3, weekValues+"rules: {ignore: [{field: data.mode, reason: for the sale}]}")
	found = w.play("true", 0)
	if len(found.Ignored) != 1 || found.Ignored[0].IgnoredBy.Reason != "for the sale" ||
		!found.Ignored[0].FirstSeen.Equal(first.FirstSeen) {
		t.Errorf("want the drift accepted since %s, got %+v", first.FirstSeen, found.Ignored)
	}

	w.upgrade(t, testcluster.Helm3, weekValues)

	t.Log("A night that cannot be delivered does not count.")
	w.chat.refuse(true)
	before := read(t, filepath.Join(w.disk, "drift.json"))
	w.play(rewriteRecord, 1)
	if read(t, filepath.Join(w.disk, "drift.json")) != before {
		t.Error("the baseline has moved on")
	}

	w.chat.refuse(false)

	t.Log("A rewritten record shows, and stays.")
	found = w.play("true", 2)
	wantDrift(t, found, "store/web data.mode new", "bank/ledger manifest new")
	rewritten := found.Findings[0]
	if rewritten.ChangedBy == nil || rewritten.ChangedBy.User != "bob" || !found.Findings[1].FirstSeen.Equal(first.FirstSeen) {
		t.Errorf("want bob's rewrite, and the old age of the drift whose rule is gone, got %+v", found.Findings)
	}

	w.chat.wantMessages(t, "critical record-rewritten in bank/ledger")
	wantDrift(t, w.play("helm3 test ledger -n bank", 2), "store/web data.mode unchanged", "bank/ledger manifest unchanged")
	w.chat.wantMessages(t, "Still standing: 1")

	t.Log("Helm's work shows as events, and ends findings.")
	found = w.play(`helm3 upgrade web "$CHART" -n store; helm3 rollback web 1 -n store
		helm3 uninstall ledger -n bank; helm4 install audit "$CHART" -n bank`, 0)
	var events []string
	for _, e := range found.NewEvents() {
		events = append(events, fmt.Sprint(e.Release, " ", e.Type, " ", e.Revision))
	}

	expect.SameItems(t, "events", events, "bank/audit installed 1", "bank/ledger uninstalled 1", "store/web upgraded 2",
		"store/web rolled-back 3")
	w.chat.wantMessages(t, "Resolved: 2")
	if strings.Contains(metricsAt(t, w.gateway), "driftscan_release_findings{") {
		t.Error("the gateway keeps the metrics of drift that is gone")
	}

	t.Log("The history outlasts the night, and each team can have its own.")
	w.play("kubectl -n store delete configmap settings", 2)
	w.play(`helm3 get manifest web -n store | kubectl -n store create -f -
		kubectl -n store label configmap settings app.kubernetes.io/managed-by=Helm
		kubectl -n store annotate configmap settings meta.helm.sh/release-name=web meta.helm.sh/release-namespace=store`, 0)
	found = w.play("true", 0)
	expect.SameItems(t, "history", historyLines(found), "store/web config-changed deployed",
		"store/web object-missing restored", "bank/ledger record-rewritten uninstalled")
	team := shell(t, w.disk, "driftscan report drift.json -l team=bank -o json").Report(t)
	expect.SameItems(t, "the bank's history", historyLines(team), "bank/ledger record-rewritten uninstalled")

	t.Log("A namespace with no release fails the night.")
	w.chat.take()
	w.play("helm4 uninstall audit -n bank", 3)
	w.chat.wantMessages(t, "no-release")

	t.Log("So does a mistake in the rules, and chat is told.")
	w.upgrade(t, testcluster.Helm3, weekValues+"rules: {ignroe: []}\nreportURL: https://ci.test/prod")
	w.play("true", 1)
	w.chat.wantMessages(t, "Report: <https://ci.test/prod>")
}

// startWeek installs the two releases and the chart, and starts what the chart delivers to.
func startWeek(t *testing.T, cluster *testcluster.Cluster) *week {
	w := &week{t: t, gateway: startPushgateway(t), chat: &chat{}}
	w.env = append(cluster.People(t, "alice", "bob"), "CHART="+testcluster.Chart(t, settings))
	cluster.Shell(t, `helm3 install web "$CHART" -n store --create-namespace --labels team=store
		helm3 install ledger "$CHART" -n bank --create-namespace --labels team=bank`, w.env...)

	w.release = install(t, cluster, testcluster.Helm3, "nightly", weekValues)
	cluster.Kubectl(t, "-n", w.namespace, "create", "secret", "generic", "urls",
		"--from-literal", "gateway="+w.gateway+"/metrics/job/driftscan", "--from-literal",
		"slack="+listen(t, w.chat)+"/hooks/canary\n")
	return w
}

// play runs a day's script and then the night's pod, and returns the report on the volume.
func (w *week) play(day string, exitCode int) *report.Report {
	w.t.Helper()
	w.Shell(w.t, day, w.env...)
	result := wantExit(w.t, w.runCronJob(w.t, "driftscan"), exitCode)
	if output := result.Stdout + result.Stderr; strings.Contains(output, "canary") || strings.Contains(output, "127.0.0.1") {
		w.t.Errorf("an address is shown:\n%s", output)
	}
	return w.savedReport(w.t)
}

// historyLines describes each finding that has ended as "NAMESPACE/RELEASE CHECK RESOLUTION".
func historyLines(r *report.Report) []string {
	var lines []string
	for _, f := range r.History {
		lines = append(lines, fmt.Sprint(f.Release, " ", f.Check, " ", f.Resolution))
	}
	return lines
}

// chat is an incoming webhook.
type chat struct {
	mutex      sync.Mutex
	messages   []string
	isRefusing bool
}

func (c *chat) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var message struct{ Text string }
	if c.isRefusing || r.Method != http.MethodPost || json.NewDecoder(r.Body).Decode(&message) != nil {
		http.Error(w, "no such hook: "+r.URL.Path, http.StatusNotFound)
		return
	}

	c.messages = append(c.messages, message.Text)
}

func (c *chat) refuse(isRefusing bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.isRefusing = isRefusing
}

// take returns the messages since the last call.
func (c *chat) take() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	messages := c.messages
	c.messages = nil
	return messages
}

// wantMessages checks that, since the last call, the chat got one message for each part, and no drifted value in any.
func (c *chat) wantMessages(t *testing.T, parts ...string) {
	t.Helper()
	messages := c.take()
	if !slices.EqualFunc(messages, parts, strings.Contains) || strings.Contains(strings.Join(messages, ""), "reckless") {
		t.Errorf("want messages with %q, got %q", parts, messages)
	}
}

// metricsAt returns what a Pushgateway now serves.
func metricsAt(t *testing.T, gateway string) string {
	response, err := http.Get(gateway + "/metrics")
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

// startPushgateway runs a real one on loopback until the test ends, and returns its address.
func startPushgateway(t *testing.T) string {
	return "http://" + serve(t, "/-/ready", func(address string) *exec.Cmd {
		cmd := command(t, t.TempDir(), "prometheus-pushgateway", "--web.listen-address", address, "--persistence.file", "")
		// Debian's build reads its status page from a folder beside the program.
		assets := filepath.Join(filepath.Dir(cmd.Path), "../share/prometheus/pushgateway")
		if _, err := os.Stat(assets); err == nil {
			cmd.Args = append(cmd.Args, "--web.local-assets", assets)
		}
		return cmd
	})
}
