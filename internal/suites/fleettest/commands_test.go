package fleettest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// command is one row of the benchmark.
type command struct {
	name  string
	reach reach
	args  []string
	// check fails the test unless the command gave the right answer.
	check func(testing.TB, testcluster.Result)
}

// reach says where a command is timed.
type reach int

const (
	offline reach = iota
	near
	// far is beside the server, and again over the slow link.
	far
)

// commands returns the rows for a fleet. Those about one release take the large one, and so grow with the fleet too.
func (f *fleet) commands() []command {
	words := strings.Fields
	scan := func(args string) []string { return words("scan -o json " + args) }
	finds := func(apps []app, withDesired bool) func(testing.TB, testcluster.Result) {
		return func(t testing.TB, got testcluster.Result) { wantDrift(t, got.Report(t), apps, withDesired) }
	}
	if f.deployer != report.Helm {
		return []command{{"scan", far, scan(""), finds(f.apps, f.deployer == report.Flux)}}
	}

	large, small := f.apps[:1], f.apps[1:2]
	release := large[0].Name + " -n " + large[0].Namespace
	withChart := release + " " + chartFolder(large[0].chart)
	namespaces := namespacesOf(f.apps)[1:][:len(f.aTenth())]
	inNamespaces := slices.DeleteFunc(slices.Clone(f.apps), func(a app) bool { return !slices.Contains(namespaces, a.Namespace) })

	merge := words("report -o json")
	for i := range f.apps {
		merge = append(merge, clusterReport(i))
	}

	commands := []command{
		{"scan", far, scan(""), finds(f.apps, false)},
		{"scan-one", far, scan(small[0].Name + " -n " + small[0].Namespace), finds(small, false)},
		{"scan-one-large", near, scan(release), finds(large, false)},
		{"scan-namespaces", far, scan("-n " + strings.Join(namespaces, ",")), finds(inNamespaces, false)},
		{"scan-from", offline, scan("--from dump.yaml"), finds(f.apps, false)},
		{"scan-helmfile", far, scan("--desired helmfile.yaml"), finds(f.apps, true)},
		{"scan-helmfile-build", near, scan("--desired built.yaml"), finds(f.apps, true)},
		{"scan-git", near, scan("--desired " + helmfileInGit), func(t testing.TB, got testcluster.Result) {
			r := got.Report(t)
			wantDrift(t, r, f.apps, true)
			if slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Resource == nil && f.Moved != report.SideRelease }) {
				t.Fatalf("git did not tell which side moved: %s", encode(r.Findings))
			}
		}},
		{"scan-terraform", near, scan("--desired terraform.tfstate"), finds(f.apps, true)},
		{"scan-terraform-plan", near, scan("--desired plan.json"), finds(f.apps, true)},
		{"scan-baseline", near, scan("--baseline baseline.json"), f.findsEach(func(f report.Finding) bool { return f.Baseline == report.Unchanged })},
		{"scan-audit-log", near, scan("--audit-log audit.log"), f.findsEach(isByAlice)},
		{"adopt", far, words("adopt " + withChart + " -f large.yaml"), adoptsEdits(large)},
		{"adopt-helmfile", near, words("adopt --desired helmfile.yaml"), adoptsEdits(f.apps)},
		{"preview", far, words("preview " + withChart + " -f large-next.yaml -o json"), answers(func(p result.Preview) bool {
			return changesEachWorkload(&p, large[0])
		})},
		{"preview-helmfile", far, words("preview --desired next.yaml -o json"), answers(func(all struct{ Releases []*result.Preview }) bool {
			return len(all.Releases) == len(f.aTenth()) && !slices.ContainsFunc(all.Releases, func(p *result.Preview) bool {
				return !slices.ContainsFunc(f.aTenth(), func(a app) bool { return changesEachWorkload(p, a) })
			})
		})},
		{"values", far, words("values " + release + " -f large-next.yaml -o json"), answers(func(v struct{ Values []result.Change }) bool {
			return len(v.Values) == len(large[0].components)
		})},
		{"report-merge", offline, merge, f.hasEachCluster},
		{"report-json", offline, words("report fleet.json -o json"), f.hasEachCluster},
		{"report-sarif-folder", offline, words("report fleet.json -o sarif=runs/"), func(t testing.TB, got testcluster.Result) {
			if files, _ := os.ReadDir(filepath.Join(f.dir, "runs")); len(files) != len(f.apps) {
				t.Fatalf("%d files; %v", len(files), got)
			}
		}},
	}
	for _, format := range testcluster.OtherFormats {
		commands = append(commands, command{"report-" + format, offline, words("report fleet.json -o " + format), f.showsDrift})
	}
	return commands
}

// findsEach checks that a scan has the fleet's drift, and that something holds for each finding.
func (f *fleet) findsEach(holds func(report.Finding) bool) func(testing.TB, testcluster.Result) {
	return func(t testing.TB, got testcluster.Result) {
		r := got.Report(t)
		wantDrift(t, r, f.apps, false)
		if wrong := slices.DeleteFunc(r.Findings, holds); len(wrong) > 0 {
			t.Fatalf("%d findings are wrong, such as %s", len(wrong), encode(wrong[0]))
		}
	}
}

// isByAlice allows a candidate for a deletion: the log ends before the scan, so the object may have come and gone since.
func isByAlice(f report.Finding) bool {
	return f.Author().User == "alice" || (f.Type == report.TypeMissing && slices.Equal(f.Candidates, []string{"alice"}))
}

// adoptsEdits checks that a patch adds each image and each count of replicas that was edited, and nothing else.
func adoptsEdits(apps []app) func(testing.TB, testcluster.Result) {
	return func(t testing.TB, got testcluster.Result) {
		var added, want []string
		for line := range strings.Lines(got.Stdout) {
			if strings.HasPrefix(line, "+ ") {
				added = append(added, strings.ReplaceAll(strings.TrimSpace(line[1:]), `"`, ""))
			}
		}
		for _, a := range apps {
			for i, c := range a.components {
				if line := map[edit]string{imageChanged: fmt.Sprint("image: ", editedImage, i), scaled: "replicas: 9"}[c.edit]; line != "" {
					want = append(want, line)
				}
			}
		}
		if slices.Sort(added); !slices.Equal(added, slices.Sorted(slices.Values(want))) {
			t.Fatalf("the patch adds %q, want %q; %v", added, want, got)
		}
	}
}

// answers checks the JSON that a command prints.
func answers[T any](isRight func(T) bool) func(testing.TB, testcluster.Result) {
	return func(t testing.TB, got testcluster.Result) {
		var answer T
		if err := json.Unmarshal([]byte(got.Stdout), &answer); err != nil || !isRight(answer) {
			t.Fatalf("wrong answer (%v): %.2000s\n%v", err, got.Stdout, got)
		}
	}
}

func changesEachWorkload(p *result.Preview, a app) bool {
	workloads := slices.DeleteFunc(slices.Clone(p.Objects), func(o result.Object) bool { return o.Resource.Group() != "apps" })
	return p.Complete && p.Release == a.ReleaseRef && len(workloads) == len(a.components)
}

func (f *fleet) hasEachCluster(t testing.TB, got testcluster.Result) {
	wantDrift(t, got.Report(t), slices.Repeat(f.sample(), len(f.apps)), false)
}

// showsDrift checks that a format names a release which has drifted.
func (f *fleet) showsDrift(t testing.TB, got testcluster.Result) {
	isNamed := func(a app) bool { return len(a.drift(false)) > 0 && strings.Contains(got.Stdout, a.Name) }
	if got.Code != 2 || !slices.ContainsFunc(f.sample(), isNamed) {
		t.Fatalf("no drift is shown: %.500s\n%v", got.Stdout, got)
	}
}
