package scanner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func TestAHotfixIsAdoptedByGitOrOverwrittenByIt(t *testing.T) {
	for name, c := range map[string]struct {
		// replicas is what git has on the second night, and isDeployed says that a revision has brought it.
		replicas   int
		isDeployed bool
		want       report.Outcome
	}{
		"merged":              {5, false, report.Adopted},
		"merged and deployed": {5, true, report.Adopted},
		"only deployed":       {2, true, report.Overwritten},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewServer(t)
			deploy := func(revision, replicas int, status string) {
				server.Install(t, fixture.Record{Namespace: "a", Revision: revision, Status: status, Values: fmt.Sprint("replicas: ", replicas)})
			}
			scan := func(replicas int, baseline *report.Report) *report.Report {
				const helmfile = "releases: [{name: app, namespace: a, chart: repo/app, values: [{replicas: %d}]}]"
				desired, err := scanner.ReadDesired(strings.NewReader(fmt.Sprintf(helmfile, replicas)), "-")
				if err != nil {
					t.Fatal(err)
				}
				r, err := scanner.Scan(t.Context(), scanner.Options{
					Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}}, Desired: desired, Baseline: baseline,
				})
				if err != nil {
					t.Fatal(err)
				}
				r.ApplyBaseline(baseline)
				return r
			}

			deploy(1, 2, "superseded")
			deploy(2, 5, "deployed")
			baseline := scan(2, nil)
			if c.isDeployed {
				deploy(2, 5, "superseded")
				deploy(3, c.replicas, "deployed")
			}
			if got := scan(c.replicas, baseline).History; len(got) != 1 || got[0].Outcome != c.want {
				t.Errorf("got %+v, want it %s", got, c.want)
			}
		})
	}
}
