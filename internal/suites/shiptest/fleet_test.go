package shiptest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// contexts all lead to the one control plane. Each of two shards gets some.
var contexts = []string{"eu", "us", "asia", "lab"}

// testFleet has the chart scan several contexts in two shards, without and then with a volume.
func testFleet(t *testing.T, cluster *testcluster.Cluster) {
	r := install(t, cluster, testcluster.Helm4, "fleet", "{logFormat: json, fleet: {kubeconfigSecret: clusters, shards: 2}}")
	cluster.Kubectl(t, "-n", r.namespace, "create", "secret", "generic", "clusters", "--from-file",
		"config="+fleetKubeconfig(t, cluster))
	r.wantAccess(t, r.namespace, map[string]bool{"list secrets": false})

	t.Run("shards", func(t *testing.T) { testShards(t, r) })
	r.upgrade(t, testcluster.Helm4, "{persistence: {enabled: true}, fleet: {kubeconfigSecret: clusters, shards: 2}}")
	t.Run("merge", func(t *testing.T) { testMerge(t, r) })
	t.Run("a dot in the name", func(t *testing.T) {
		r.Helm(t, testcluster.Helm4, "install", "driftscan.eu", inRepository(t, "deploy/chart"), "-n", r.namespace,
			"--set", "schedule=0 0 29 2 *,fleet.kubeconfigSecret=clusters")

		// The CronJob controller names a Job after its CronJob, and the minute.
		r.Kubectl(t, "-n", r.namespace, "create", "job", "driftscan-eu-29979000", "--from", "cronjob/driftscan-eu")
		eventually(t, "the Job has its pods", func() bool { return len(r.pods(t, "driftscan-eu-29979000")) == 2 })
	})
}

// fleetKubeconfig writes a kubeconfig that has all the contexts, and returns its path.
func fleetKubeconfig(t *testing.T, cluster *testcluster.Cluster) string {
	kubeconfigs := map[string]string{}
	for _, name := range contexts {
		kubeconfigs[name] = cluster.Reader
	}
	return kubeconfigOf(t, kubeconfigs)
}

// testShards checks that the shards cover every context, and that one that fails does not stop the other.
func testShards(t *testing.T, r release) {
	job, pods := r.startJob(t, "driftscan")
	var scanned []string
	for _, pod := range pods {
		scanned = append(scanned, clusterNames(wantExit(t, r.run(t, pod), 2).Report(t))...)
	}

	expect.SameItems(t, "clusters", scanned, contexts...)

	r.reportExit(t, pods[0], 2)
	eventually(t, "the first shard has failed and the second goes on", func() bool {
		status := r.status(t, job)
		firstHasFailed := status.FailedIndexes != nil && *status.FailedIndexes == "0"
		return firstHasFailed && status.Active == 1 && len(status.Conditions) == 0
	})

	r.reportExit(t, pods[1], 3)
	r.awaitFailure(t, job)
	if tries := len(r.pods(t, job)); tries != 2 {
		t.Errorf("two shards led to %d tries", tries)
	}
}

// testMerge checks the merge of the shards' reports, also when one is lost.
func testMerge(t *testing.T, r release) {
	result := wantExit(t, r.runCronJob(t, "driftscan-merge"), 1)
	if !strings.Contains(result.Stderr, "No shard has a recent report") {
		t.Errorf("a merge of nothing says: %v", result)
	}

	_, pods := r.startJob(t, "driftscan")
	for _, pod := range pods {
		wantExit(t, r.run(t, pod), 0)
	}

	write(t, filepath.Join(r.disk, "shard-2-of-3.json"), "left from when there were three")
	wantExit(t, r.runCronJob(t, "driftscan-merge"), 2)
	var want []string
	for range contexts {
		want = append(want, shopDrift+" new", billingDrift+" new")
	}

	wantDrift(t, r.savedReport(t), want...)
	r.wantInSync(t, r.savedReport(t))
	expect.SameItems(t, "SARIF files", fileNames(t, filepath.Join(r.disk, "sarif")), "eu.sarif", "us.sarif", "asia.sarif",
		"lab.sarif")

	// On the second night, one shard leaves no report.
	yesterday := time.Now().Add(-24 * time.Hour)
	for _, name := range []string{"shard-0-of-2.json", "shard-1-of-2.json"} {
		must(t, os.Chtimes(filepath.Join(r.disk, name), yesterday, yesterday))
	}

	wantExit(t, r.run(t, pods[0]), 0)
	wantExit(t, r.runCronJob(t, "driftscan-merge"), 3)
	merged := r.savedReport(t)
	if len(merged.Errors) != 1 || merged.Errors[0].Code != report.CodeShardMissing {
		t.Errorf("want the lost shard as the one error, got %+v", merged.Errors)
	}
	all := strings.Join(findings(merged), "\n")
	if len(merged.Findings) != len(want) || !strings.Contains(all, "stale") || !strings.Contains(all, "unchanged") {
		t.Errorf("want the lost shard's findings stale and the others unchanged, got\n%s", all)
	}

	r.upgrade(t, testcluster.Helm4, `{persistence: {enabled: true}, fleet: {kubeconfigSecret: clusters, shards: 2},
  rules: {ignore: [{namespace: billing, reason: retired}]}}`)
	wantExit(t, r.runCronJob(t, "driftscan-merge"), 3)
	left := findings(r.savedReport(t))
	if slices.Contains(left, billingDrift+" stale") || !slices.Contains(left, shopDrift+" stale") {
		t.Errorf("want just the stale findings that a rule ignores gone, got %q", left)
	}
}

func clusterNames(r *report.Report) []string {
	var names []string
	for _, cluster := range r.Clusters {
		names = append(names, cluster.Name)
	}
	return names
}
