package text_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
	"github.com/driftscan/driftscan/report/markdown"
	"github.com/driftscan/driftscan/report/text"
)

// inEachForm returns a report as short text, as text with all that it can show, and as Markdown.
func inEachForm(t *testing.T, r *report.Report) map[string]string {
	t.Helper()
	short := written(t, r)
	var whole, md strings.Builder
	if text.Write(&whole, r, text.Options{ShowCommands: true, ShowInfo: true}) != nil || markdown.Write(&md, r) != nil {
		t.Fatal("a write failed")
	}
	return map[string]string{"short": short, "whole": whole.String(), "markdown": md.String()}
}

func wantCounts(t *testing.T, r *report.Report, want map[string]int) {
	t.Helper()
	for form, out := range inEachForm(t, r) {
		for part, count := range want {
			if got := strings.Count(out, part); got != count {
				t.Errorf("%s has %q %d times, not %d:\n%s", form, part, got, count, out)
			}
		}
	}
}

// lacking returns a scan in which each release lacks three objects.
func lacking(cluster string, releases ...string) *report.Report {
	r := scenario.Scan(cluster, releases...)
	for _, release := range r.Releases {
		for i := range 3 {
			f := scenario.Edit(release, report.High, "")
			f.Type, f.Resource.Name = report.TypeMissing, fmt.Sprint("part-", i)
			f.ID = f.Identity()
			r.Findings = append(r.Findings, f)
		}
	}
	return r
}

func TestAReleaseHasOneRollbackAndTheReportOneCaveat(t *testing.T) {
	wantCounts(t, lacking("prod", "cart", "web"), map[string]int{
		"helm rollback cart 4": 1, "helm rollback web 4": 1, "A rollback runs its hooks": 1, "[1]": 3,
	})
	wantCounts(t, lacking("prod", "web"), map[string]int{"A rollback runs its hooks": 1, "aveat": 0})
}

func TestTheFixesFollowTheFindingsOfTheirRelease(t *testing.T) {
	labels := regexp.MustCompile(`(?m)^(?:(shop)/|  (high|fix) )`).FindAllStringSubmatch(written(t, lacking("prod", "cart", "web")), -1)
	var got []string
	for _, label := range labels {
		got = append(got, label[1]+label[2])
	}
	if want := "shop high high high fix shop high high high fix"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheClusterIsNamedOnlyAmongSeveral(t *testing.T) {
	scan := func(cluster string) *report.Report {
		r := lacking(cluster, "web")
		r.Clusters[0].Context = ""
		r.Clusters[0].Scope.Notes = []report.Note{{Message: "Jobs were not searched."}}
		r.Settle()
		return r
	}
	wantCounts(t, scan("zebra"), map[string]int{"zebra": 0})

	both, err := report.Merge(scan("zebra"), scan("okapi"))
	if err != nil {
		t.Fatal(err)
	}
	wantCounts(t, both, map[string]int{"zebra: shop/web": 1, "okapi: shop/web": 1, "okapi, zebra: Jobs": 1, "Jobs were": 1})
}

func TestEachFindingHasAnIDThatStandsForItAlone(t *testing.T) {
	r := lacking("prod", "web")
	r.Findings[0].ID, r.Findings[1].ID = "3f9c2a7d41b8e605", "3f9c2a7d4f000000"
	for form, out := range inEachForm(t, r) {
		ids := regexp.MustCompile(`high\W+([0-9a-f]{7,15})\W`).FindAllStringSubmatch(out, -1)
		if len(ids) != len(r.Findings) {
			t.Fatalf("%s has %d ids:\n%s", form, len(ids), out)
		}
		for i, id := range ids {
			if whole, err := r.ExpandIDs(id[1]); err != nil || whole[0] != r.Findings[i].ID {
				t.Errorf("%s: %s stands for %v, %v", form, id[1], whole, err)
			}
		}
	}
}

func TestCountsAgreeWithTheLists(t *testing.T) {
	all := scenario.All()
	delete(all, "hostile") // no scan could have made its lists
	all["routine"] = scenario.Nightly()
	all["routine"].Ignored = append(all["routine"].Ignored, scenario.Edit(all["routine"].Releases[0], report.Low, "spec.stamp"))
	all["routine"].Summary.Ignored++
	for name, r := range all {
		out := inEachForm(t, r)["whole"]
		blocks := strings.Split(out, "\n\n")
		counted := func(pattern string) int {
			sum := 0
			for _, match := range regexp.MustCompile(`(\d+) `+pattern).FindAllStringSubmatch(blocks[len(blocks)-1], -1) {
				n, _ := strconv.Atoi(match[1])
				sum += n
			}
			return sum
		}
		lines := func(pattern string) int { return len(regexp.MustCompile("(?m)"+pattern).FindAllString(out, -1)) }
		under := func(title string) int {
			return strings.Count(regexp.MustCompile(`(?m)^`+title+`(\n  .*)+`).FindString(out), "\n")
		}

		listed := map[string]int{
			`findings? \(`:       lines(`^  \w+  [0-9a-f]{7}  `),
			"ignored":            under("Ignored"),
			"routine":            under("Routine changes"),
			"error":              under("Could not be checked"),
			"acknowledged error": under("Known gaps"),
			"resolved":           under("Resolved since the baseline"),
			"new":                lines(`baseline: new`),
			"unchanged":          lines(`baseline: unchanged`),
			"unrecorded":         lines(`no release record$`),
		}
		for _, severity := range report.Severities() {
			listed[string(severity)] = lines(`^  ` + string(severity) + `  [0-9a-f]{7}  `)
		}
		for pattern, want := range listed {
			if got := counted(pattern); got != want {
				t.Errorf("%s counts %d %s, and lists %d:\n%s", name, got, pattern, want, out)
			}
		}
	}
}

func TestWhatActsOnSeveralReleasesIsShownOnce(t *testing.T) {
	r := scenario.Scan("prod", "a", "b", "c", "d", "e")
	for _, release := range r.Releases {
		f := scenario.Edit(release, report.High, "")
		f.Type, f.AttachedTo = report.TypeAttached, f.Resource
		f.Resource = &report.Resource{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy", Namespace: "shop", Name: "open"}
		r.Findings = append(r.Findings, f)
	}
	r.ByRelease(func() {})
	wantCounts(t, r, map[string]int{
		"NetworkPolicy shop/open": 1, "describe networkpolicy": 1, "shop/a, shop/b, shop/c, shop/d, shop/e": 1, "5 of 5 releases drifted": 1,
	})
}

func TestOneCommandAdoptsAllTheValuesOfARelease(t *testing.T) {
	r := scenario.Scan("prod", "web")
	r.Clusters[0].Scope.Desired = []string{"helmfile.yaml"}
	for _, field := range []string{"values.replicas", "values.size"} {
		f := scenario.Edit(r.Releases[0], report.High, field)
		f.Type, f.Resource, f.Cause, f.Source = report.TypeRelease, nil, report.CauseHelm, &report.Source{File: "values/web.yaml", Line: 3}
		f.Message = "In release web, " + field + " differs. Its effect is not known, since the chart is not at hand."
		r.Findings = append(r.Findings, f)
	}
	wantCounts(t, r, map[string]int{"driftscan adopt": 1, "Its effect is not known": 1})
	wantParts(t, inEachForm(t, r)["whole"], "is 5 in the release, and 2 in values/web.yaml:3",
		"--finding "+r.Findings[0].ID+" --finding "+r.Findings[1].ID)

	r.Findings[0].Expected = nil
	wantParts(t, written(t, r), "is 5 in the release, and not set in the desired state",
		"\n    driftscan adopt web -n shop --desired helmfile.yaml ")
}

func TestWhatSeveralMessagesEndInIsSaidOnce(t *testing.T) {
	r := lacking("prod", "cart", "web")
	for i := range r.Findings {
		r.Findings[i].Message = fmt.Sprintf("Part %d is gone. Nor does any other exist, as after a restore.", i)
	}
	wantCounts(t, r, map[string]int{"is gone. [1]": 6, "as after a restore": 1})
}

func TestACommandThatIsCutNamesItsNamespaceAndEndsClearly(t *testing.T) {
	wantParts(t, written(t, lacking("prod", "web")), ": helm rollback web 4 -n shop --… (A rollback runs")
}

func TestAnObjectHasOneFixAndNamesItsFolderOnce(t *testing.T) {
	r := scenario.Scan("prod", "web")
	r.Releases[0].ServerSide = true
	for i, field := range []string{"spec.paused", "spec.replicas"} {
		f := scenario.Edit(r.Releases[0], report.High, field)
		f.Source = &report.Source{File: "chart/web.yaml", Line: 3 + i}
		r.Findings = append(r.Findings, f)
	}
	f := r.Findings[0]
	r.Patches = []report.Patch{{
		Cluster: f.Cluster, Release: f.Release, Resource: *f.Resource, Patch: []report.Operation{{Op: report.OpReplace, Path: "/spec/replicas"}},
	}}

	forms := inEachForm(t, r)
	wantParts(t, forms["short"], "at chart/web.yaml:3\n", "at …/web.yaml:4\n", "kubectl patch deployment web --…")
	wantParts(t, forms["whole"], "at chart/web.yaml:4\n", "\n  or: ", "helm rollback web 4")
	if strings.Contains(forms["short"], "helm rollback") {
		t.Errorf("the short text has a second fix:\n%s", forms["short"])
	}
}

func TestTheHistorySaysWhatBecameOfDriftAndWhoDeployed(t *testing.T) {
	r := scenario.Scan("prod", "web")
	for _, outcome := range []report.Outcome{report.Adopted, report.Overwritten} {
		f := scenario.Edit(r.Releases[0], report.High, "spec."+string(outcome[0]))
		f.Resolution, f.Outcome = report.ResolvedByDeploy, outcome
		r.Resolved = append(r.Resolved, f)
	}
	r.Events = []report.Event{
		{Type: report.Upgraded, Cluster: "prod", Release: r.Releases[0].Ref(), Revision: 3, Known: true},
		{Type: report.Upgraded, Cluster: "prod", Release: r.Releases[0].Ref(), Revision: 4, User: "alice"},
	}
	wantCounts(t, r, map[string]int{
		"spec.a · adopted": 1, "spec.o · overwritten by a deploy": 1, "(revision 4) by alice": 1, "revision 3": 0,
	})
}

func TestCaveatsAreCitedInOrder(t *testing.T) {
	const first, second = "This is the first of two long caveats.", "This is the second of two long caveats."
	r := lacking("prod", "web")
	for i, caveats := range []string{second, first + " " + second, first} {
		r.Findings[i].Message = "It is gone. " + caveats
	}
	wantCounts(t, r, map[string]int{"[1, 2]": 1, "[2, 1]": 0})
}

func TestAForcedRollbackSaysThatItNeedsHelm4(t *testing.T) {
	r := lacking("prod", "web")
	wantCounts(t, r, map[string]int{"Helm 4": 0})
	r.Releases[0].ServerSide = true
	wantCounts(t, r, map[string]int{"needs Helm 4": 1})
}

func TestADeployNamesTheRevisionsWithoutAnEvent(t *testing.T) {
	for skipped, want := range []string{"(revision 6)\n", "(revision 6); revision 5 failed or was not read", "(revision 6); revisions 4 to 5 failed"} {
		r := scenario.Scan("prod", "web")
		r.Events = []report.Event{{Type: report.RolledBack, Cluster: "prod", Release: r.Releases[0].Ref(), Revision: 6, Skipped: skipped}}
		if out := written(t, r); !strings.Contains(out, "was rolled back "+want) {
			t.Errorf("want %q in:\n%s", want, out)
		}
	}
}
