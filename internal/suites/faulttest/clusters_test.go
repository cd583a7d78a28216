package faulttest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// merge runs `driftscan report` to merge saved reports into JSON.
func merge(t *testing.T, args ...string) testcluster.Result {
	t.Helper()
	return testcluster.Run(t, testcluster.Driftscan(t, "", append([]string{"report", "-o", "json"}, args...)...))
}

// findingsIn describes the findings of one cluster.
func findingsIn(cluster string, r *report.Report) []string {
	isElsewhere := func(f report.Finding) bool { return f.Cluster != cluster }
	return describeEach(slices.DeleteFunc(slices.Clone(r.Findings), isElsewhere), describe)
}

// testManyClusters scans two clusters together, apart and in shards. The reports must add up to the same.
func (w *world) testManyClusters(t *testing.T) {
	// The second cluster has the same drift in a release of the same name, which must not be taken for the first's.
	second := testcluster.Start(t)
	second.Shell(t, `helm3 install web "$DATA/chart" -n shop --create-namespace --set 'parts={Deployment}'
		kubectl -n shop set image deployment/web web=example.test/web:edited`, dataFolder(t))
	const arn = "arn:aws:eks:eu-west-1:000000000000:cluster/west"
	east := accessOf(t, w.Reader)
	west := accessOf(t, second.Reader)
	both := writeKubeconfig(t, "east", map[string]access{"east": east, arn: west})
	whole := scan(t, exitDrift, both, "--all-contexts")
	save := func(t *testing.T, args ...string) string {
		result := testcluster.Scan(t, both, args...)
		result.Report(t)
		return writeFile(t, "part.json", result.Stdout)
	}

	t.Run("all contexts", func(t *testing.T) {
		expect.SameItems(t, "east", findingsIn("east", whole), allDrift...)
		expect.SameItems(t, "west", findingsIn(arn, whole), webImage)
		ids := describeEach(whole.Findings, func(f report.Finding) string { return f.ID })
		expect.SameItems(t, "ids", ids, slices.Compact(slices.Sorted(slices.Values(ids)))...)
	})

	t.Run("contexts in any order", func(t *testing.T) {
		wantSameReport(t, scan(t, exitDrift, both, "--kube-context", "east", "--kube-context", arn), whole)
	})

	t.Run("named clusters", func(t *testing.T) {
		r := scan(t, exitDrift, both, "--kube-context", "prod=east", "--kube-context", "staging="+arn)
		expect.SameItems(t, "clusters", describeEach(r.Clusters,
			func(c report.Cluster) string { return c.Name + "=" + c.Context }), "prod=east", "staging="+arn)
		expect.SameItems(t, "staging", findingsIn("staging", r), webImage)
	})

	t.Run("a release that only one cluster has", func(t *testing.T) {
		expect.SameItems(t, "releases", releases(scan(t, exitClean, both, "--all-contexts", "cache")), "shop/cache")
	})

	t.Run("in parallel", func(t *testing.T) {
		var arrived sync.WaitGroup
		arrived.Add(2)
		awaitBoth := func(c call) {
			if c.attempt == 1 {
				arrived.Done()
			}
			arrived.Wait()
			c.pass()
		}
		kubeconfig := writeKubeconfig(t, "a", map[string]access{
			"a": accessOf(t, w.failing(t, "/version", awaitBoth).kubeconfig),
			"b": accessOf(t, w.failing(t, "/version", awaitBoth).kubeconfig),
		})
		scan(t, exitDrift, kubeconfig, "--all-contexts", "--timeout", "1m")
	})

	t.Run("one unreachable", func(t *testing.T) {
		folder := t.TempDir()
		kubeconfig := writeKubeconfig(t, "east", map[string]access{"east": east, arn: west, "gone": closedPort(t)})
		r := scan(t, exitIncomplete, kubeconfig, "--all-contexts", "-o", "sarif="+folder+"/")
		expect.SameItems(t, "errors",
			describeEach(r.Errors, func(e report.Error) string { return e.Cluster + " " + string(e.Code) }), "gone unreachable")
		expect.SameItems(t, "findings", findings(r), findings(whole)...)
		expect.SameItems(t, "runs", runsIn(t, folder), "east: 6 results, successful true", arn+": 1 results, successful true",
			"gone: 1 results, successful false")
	})

	t.Run("all unreachable", func(t *testing.T) {
		kubeconfig := writeKubeconfig(t, "a", map[string]access{"a": closedPort(t), "b": closedPort(t)})
		wantFailure(t, testcluster.Scan(t, kubeconfig, "--all-contexts"), "no cluster could be read", "a: ", "b: ")
	})

	t.Run("shards", func(t *testing.T) {
		const count = 3
		var parts, filled []string
		for i := range count {
			parts = append(parts, save(t, "--all-contexts", "--shard", fmt.Sprintf("%d/%d", i, count)))
			if strings.Contains(readFile(t, parts[i]), `"serverVersion"`) {
				filled = append(filled, parts[i])
			}
		}
		if len(filled) != 2 {
			t.Fatalf("%d shards hold a cluster; these two names fall into different ones", len(filled))
		}
		merged := reportOf(t, exitDrift, merge(t, parts...))
		merged.Shards = whole.Shards
		wantSameReport(t, merged, whole)
		reportOf(t, exitClean, merge(t, append(parts, "--fail-on", "critical")...))

		lost := reportOf(t, exitIncomplete, merge(t, without(parts, filled[0])...))
		expect.SameItems(t, "errors", errorLines(lost), "shard-missing")
		expect.Contains(t, errorText(lost), fmt.Sprintf("%d/%d", slices.Index(parts, filled[0]), count))
		wantFailure(t, merge(t, append(parts, filled[0])...), "twice")

		grown := writeKubeconfig(t, "east", map[string]access{"east": east, arn: west, "a-new-one": west})
		shard := fmt.Sprintf("%d/%d", slices.Index(parts, filled[0]), count)
		before := reportOf(t, exitIncomplete, merge(t, filled[0]))
		expect.SameItems(t, "a shard after a context is added",
			without(clusters(scan(t, exitDrift, grown, "--all-contexts", "--shard", shard)), "a-new-one"), clusters(before)...)
	})

	t.Run("separate scans", func(t *testing.T) {
		wantSameReport(t, reportOf(t, exitDrift, merge(t, save(t), save(t, "--kube-context", arn))), whole)
		halves := reportOf(t, exitDrift, merge(t, save(t, "-n", "shop"), save(t, "--exclude-namespace", "shop")))
		expect.SameItems(t, "findings", findings(halves), allDrift...)
	})

	t.Run("a cluster scanned twice", func(t *testing.T) {
		wantFailure(t, merge(t, save(t), save(t)), `"east"`, "scanned twice")
		wantFailure(t, merge(t, save(t), save(t, "-n", "shop")), "shop/", "scanned twice")
	})
}

// runsIn describes the one run of each SARIF file in a folder.
func runsIn(t *testing.T, folder string) []string {
	files, err := os.ReadDir(folder)
	must(t, err)
	return describeEach(files, func(file os.DirEntry) string {
		runs := readSARIF(t, filepath.Join(folder, file.Name()))
		if len(runs) != 1 {
			t.Fatalf("%s holds %d runs", file.Name(), len(runs))
		}
		return fmt.Sprintf("%s: %d results, successful %v", runs[0].Properties.Cluster, len(runs[0].Results),
			runs[0].Invocations[0].ExecutionSuccessful)
	})
}
