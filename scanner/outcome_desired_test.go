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
	t.Run("shown", func(t *testing.T) { testHotfix(t, "replicas: %d") })
	t.Run("masked", func(t *testing.T) { testHotfix(t, "password: hunter%d") })
}

// testHotfix follows a value that has a number in it.
func testHotfix(t *testing.T, value string) {
	for name, c := range map[string]struct {
		// number is what git has on the second night, and isDeployed says that a revision has brought it.
		number     int
		isDeployed bool
		want       report.Outcome
	}{
		"merged":              {5, false, report.Adopted},
		"merged and deployed": {5, true, report.Adopted},
		"only deployed":       {2, true, report.Overwritten},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewServer(t)
			deploy := func(revision, number int, status string) {
				server.Install(t, fixture.Record{Namespace: "a", Revision: revision, Status: status, Values: fmt.Sprintf(value, number)})
			}
			scan := func(number int, baseline *report.Report) *report.Report {
				helmfile := "releases: [{name: app, namespace: a, chart: repo/app, values: [{" + value + "}]}]"
				desired, err := scanner.ReadDesired(strings.NewReader(fmt.Sprintf(helmfile, number)), "-")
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
				deploy(3, c.number, "deployed")
			}
			if got := scan(c.number, baseline).History; len(got) != 1 || got[0].Outcome != c.want {
				t.Errorf("got %+v, want it %s", got, c.want)
			}
		})
	}
}

func TestTwoFilesMayListAReleaseAlike(t *testing.T) {
	const file = "releases: [{name: app, namespace: a, chart: repo/app, values: [{level: %s}]}]"
	server := fixture.NewServer(t)
	server.Install(t, fixture.Record{Namespace: "a", Values: "level: info"})
	for level, wantErrors := range map[string]int{"info": 0, "debug": 1} {
		enterFolder(t, map[string]string{"a.yaml": fmt.Sprintf(file, "info"), "b.yaml": fmt.Sprintf(file, "info"), "c.yaml": fmt.Sprintf(file, level)})
		desired, err := scanner.ReadDesired(nil, "a.yaml", "b.yaml", "c.yaml")
		if err != nil {
			t.Fatal(err)
		}
		if r := scanOf(t, server, scanner.Options{Desired: desired}); len(r.Errors) != wantErrors || len(r.Findings) > 0 {
			t.Errorf("%s: got %+v and %+v", level, r.Errors, r.Findings)
		}
	}
}

func TestALaterFileMayNotListAReleaseTwice(t *testing.T) {
	const entry = "- {name: app, namespace: a, chart: repo/app}\n"
	server := fixture.NewServer(t)
	server.Install(t, fixture.Record{Namespace: "a"})
	enterFolder(t, map[string]string{"a.yaml": "releases:\n" + entry, "b.yaml": "releases:\n" + entry + entry})
	desired, err := scanner.ReadDesired(nil, "a.yaml", "b.yaml")
	if err != nil {
		t.Fatal(err)
	}
	r := scanOf(t, server, scanner.Options{Desired: desired})
	if len(r.Errors) != 1 || !strings.Contains(r.Errors[0].Message, "listed twice") {
		t.Errorf("got %+v", r.Errors)
	}
}
