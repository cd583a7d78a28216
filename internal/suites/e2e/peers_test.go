package e2e

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// TestPeers makes each edit of testdata/peers, and checks the first two columns of its row in the manual.
func TestPeers(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Shared(t)
	page := readFile(t, testdata(t, "..", "docs", "reference", "peers.md"))
	var edits []struct{ Name, Run string }
	must(t, yaml.Unmarshal([]byte(readFile(t, testdata(t, "peers", "edits.yaml"))), &edits))

	shell := func(script string) string {
		return cluster.Shell(t, `cd "$DIR"; helm() { helm4 "$@"; }`+"\n"+script, "DIR="+testdata(t, "peers"))
	}
	for _, edit := range edits {
		// kubectl diff exits with 1 for a difference, and with more for an error.
		diffs := shell(`helm install shop ./chart -n peers --create-namespace >&2
			` + edit.Run + ` >&2
			manifest=$(helm template shop ./chart -n peers --include-crds)
			kubectl diff -n peers -f - <<<"$manifest" || (($? == 1))
			kubectl diff -n peers -f - --server-side --force-conflicts <<<"$manifest" || (($? == 1))`)
		scan := testcluster.Scan(t, cluster.Reader, "-n", "peers", "--desired", testdata(t, "peers", "helmfile.yaml"))
		found := scan.Report(t)

		cell := map[bool]string{true: "yes", false: "no"}
		row := fmt.Sprintf("| %s | %s | %s |", edit.Name, cell[len(found.Findings) > 0], cell[diffs != ""])
		if !found.Complete || !strings.Contains(page, row) {
			t.Errorf("the page lacks the row %s; %v\n%s", row, scan, diffs)
		}
		shell("helm uninstall shop -n peers; kubectl delete clusterrolebinding peers --ignore-not-found")
	}
}
