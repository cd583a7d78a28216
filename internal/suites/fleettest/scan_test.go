package fleettest

import (
	"flag"
	"os"
	"runtime/pprof"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
)

var scanProfile = flag.String("scanprofile", "", "the `file` for a CPU profile of BenchmarkScan's scans, without the filling of the cluster")

// TestAFleet scans in the test's own process, where the race detector sees it.
func TestAFleet(t *testing.T) { newFleet(t, report.Helm, 40).scan(t) }

// BenchmarkScan scans the large fleet in the benchmark's own process, where the profiler sees it.
func BenchmarkScan(b *testing.B) {
	f := newFleet(b, report.Helm, *releases)
	if *scanProfile != "" {
		file, err := os.Create(*scanProfile)
		must(b, err)
		defer file.Close()
		must(b, pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	for b.Loop() {
		f.scan(b)
	}
}

// scan calls the library, and checks its answer.
func (f *fleet) scan(t testing.TB) {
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
