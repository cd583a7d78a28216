package fleettest

import (
	"testing"

	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
)

// TestAFleet scans in the test's own process, where the race detector sees it.
func TestAFleet(t *testing.T) {
	f := newFleet(t, report.Helm, 40)
	r, err := scanner.Scan(t.Context(), scanner.Options{
		Clusters: []scanner.Cluster{{Name: "fleet", Config: func() (*rest.Config, error) { return f.Config, nil }}},
		Progress: func(checked, found int) {
			if checked > found {
				t.Errorf("%d of %d objects are checked", checked, found)
			}
		},
	})
	must(t, err)
	wantDrift(t, r, f.apps, false)
}
