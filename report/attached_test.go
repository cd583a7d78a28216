package report_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
	"github.com/driftscan/driftscan/report/sarif"
	"github.com/driftscan/driftscan/rules"
)

// pairs returns a scan of some releases, of which a policy acts on some, with a finding for each as earlier releases wrote it.
func pairs(day int, scanned, actedOn string) *report.Report {
	r := scenario.Scan("prod", strings.Split(scanned, "")...)
	r.StartedAt = scenario.Night.AddDate(0, 0, day)
	r.Clusters[0].Scope.Searched = []report.Search{{Kinds: []string{"NetworkPolicy.networking.k8s.io"}}}
	if len(scanned) < len(allReleases) {
		r.Clusters[0].Scope.Releases = strings.Split(scanned, "")
	}

	for i, release := range r.Releases {
		r.Releases[i].Coverage = &report.Coverage{}
		r.Releases[i].Labels = &report.Labels{"team": "of-" + release.Name}
		if !strings.Contains(actedOn, release.Name) {
			continue
		}
		f := report.Finding{
			Check: "object-attached", Severity: report.High, Type: report.TypeAttached, Cluster: "prod", Release: release.Ref(), Digest: "same",
			Resource:   &report.Resource{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy", Namespace: "shop", Name: "open"},
			AttachedTo: &report.Resource{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: release.Name + "-web"},
		}
		f.ID, f.Message = f.Identity(), report.AttachedMessage(*f.Resource, *f.AttachedTo, f.Release)
		r.Findings = append(r.Findings, f)
	}
	r.Settle()
	return r
}

const allReleases = "abcde"

// policyScan is pairs as a scan gives it.
func policyScan(day int, scanned, actedOn string) *report.Report {
	r := pairs(day, scanned, actedOn)
	r.ByRelease(func() {})
	r.Settle()
	return r
}

func saved(t *testing.T, r *report.Report) *report.Report { return read(t, render(t, asJSON, r)) }

// wantParts checks each finding's releases and novelty.
func wantParts(t *testing.T, findings []report.Finding, want string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		var names []string
		for _, key := range f.ReleaseKeys() {
			names = append(names, key.Release.Name)
		}
		got = append(got, strings.TrimSpace(strings.Join(names, "")+" "+string(f.Baseline)))
	}
	same(t, "the findings", strings.Join(got, ", "), want)
}

func TestAnObjectHasOneFindingForAllItsReleases(t *testing.T) {
	r := saved(t, policyScan(0, allReleases, "bcd"))
	wantParts(t, r.Findings, "bcd")
	if r.Summary.Drifted != 3 || r.Summary.BySeverity.High != 1 {
		t.Errorf("the summary is %+v", r.Summary)
	}
	same(t, "the id among other releases", policyScan(0, allReleases, "ae").Findings[0].ID, r.Findings[0].ID)
	same(t, "the id for one release", policyScan(0, allReleases, "c").Findings[0].ID, pairs(0, allReleases, "c").Findings[0].ID)
}

func TestNarrowingKeepsAFindingForAnyOfItsReleases(t *testing.T) {
	for _, n := range []report.Narrowing{
		{Releases: []string{"c"}},
		{Selector: "team=of-c", Selects: func(l report.Labels) bool { return l["team"] == "of-c" }},
	} {
		r := saved(t, policyScan(0, allReleases, "bcd"))
		want := pairs(0, "c", "c")
		want.Findings[0].ID = r.Findings[0].ID

		r.Narrow(n)
		want.Clusters = r.Clusters
		same(t, "the narrowed report", render(t, asJSON, r), render(t, asJSON, want))
	}
}

func TestAFindingKeepsItsIDWhileReleasesComeAndGo(t *testing.T) {
	last := pairs(0, allReleases, "bc")
	id := last.Findings[0].ID
	for day, night := range []struct{ scanned, actedOn, open, resolved string }{
		{allReleases, "bc", "bc unchanged", ""},
		{allReleases, "abc", "abc changed", ""},
		{"c", "c", "ab stale, c unchanged", ""},
		{allReleases, "abc", "abc unchanged", ""},
		{allReleases, "a", "a unchanged", ""},
		{allReleases, "ade", "ade changed", ""},
		{allReleases, "", "", "ade"},
	} {
		r := policyScan(day+1, night.scanned, night.actedOn)
		r.ApplyBaseline(last)
		last = saved(t, r)
		wantParts(t, last.Findings, night.open)
		wantParts(t, last.Resolved, night.resolved)
		same(t, fmt.Sprint("the id on day ", day+1), slices.Concat(last.Findings, last.Resolved)[0].ID, id)
	}
	wantParts(t, last.History, "ade")
}

func TestADeletedObjectIsResolvedOnce(t *testing.T) {
	r := policyScan(1, allReleases, "")
	r.Releases = r.Releases[1:]
	r.ApplyBaseline(policyScan(0, allReleases, "abc"))
	wantParts(t, r.Resolved, "abc")
	same(t, "the resolution", string(r.Resolved[0].Resolution), "restored")
}

func TestFindingsForEachReleaseAreResolvedUnderAnIDThatTheBaselineHas(t *testing.T) {
	baseline, r := pairs(0, allReleases, "bc"), policyScan(1, allReleases, "")
	r.ApplyBaseline(baseline)
	wantParts(t, r.Resolved, "bc")
	same(t, "the id", r.Resolved[0].ID, baseline.Findings[0].ID)
	same(t, "the id in the history", r.History[0].ID, baseline.Findings[0].ID)
}

// Whatever is scanned and merged, each release must fare as it would if it were the only one that the object acts on.
func TestEachReleaseFaresAsItWouldAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() string {
		return strings.Map(func(r rune) rune { return []rune{r, r, -1}[random.IntN(3)] }, allReleases)
	}
	open := func(r *report.Report) map[string]string {
		parts, ids := map[string]string{}, map[string]bool{}
		for _, f := range slices.Concat(r.Findings, r.Resolved) {
			if ids[f.ID] {
				t.Fatalf("two findings have the id %s", f.ID)
			}
			ids[f.ID] = true
		}
		for _, f := range r.Findings {
			for part := range f.Parts() {
				parts[part.Release.Name] += fmt.Sprint(part.Baseline, part.FirstSeen, part.Message, part.Labels)
			}
		}
		return parts
	}
	night := func(day int, scopes []string, actedOn string, baseline *report.Report) *report.Report {
		var scans []*report.Report
		for _, scanned := range scopes {
			r := policyScan(day, scanned, actedOn)
			r.ApplyBaseline(baseline)
			scans = append(scans, r)
		}
		return saved(t, merge(t, scans...))
	}

	var last *report.Report
	alone := map[rune]*report.Report{}
	for day := range 40 {
		scopes := [][]string{{allReleases}, {"ab", "cde"}, {"ae", "c"}, {"b"}}[random.IntN(4)]
		actedOn := pick()
		last = night(day, scopes, actedOn, last)

		want := map[string]string{}
		for _, name := range allReleases {
			only := strings.Repeat(string(name), strings.Count(actedOn, string(name)))
			alone[name] = night(day, scopes, only, alone[name])
			maps.Copy(want, open(alone[name]))
		}
		if got := open(last); !maps.Equal(got, want) {
			t.Fatalf("day %d, %v, acting on %s:\ngot  %v\nwant %v", day, scopes, actedOn, got, want)
		}
	}
}

func TestScansOfOneClusterMergeIntoOneFindingWithAnAlertInEachRun(t *testing.T) {
	r := merge(t, policyScan(0, "ab", "b"), policyScan(0, "cde", "cd"))
	wantParts(t, r.Findings, "bcd")
	same(t, "the id", r.Findings[0].ID, policyScan(0, allReleases, "bcd").Findings[0].ID)

	log := render(t, sarif.Write, r)
	if strings.Count(log, `"driftscan/v1":`) != 2 || !strings.Contains(log, "of release b,") || !strings.Contains(log, `"releases":["shop/c","shop/d"]`) {
		t.Errorf("the log is %s", log)
	}
}

func TestARuleForOneReleaseLeavesTheOthersStale(t *testing.T) {
	set, err := rules.Parse("rules.yaml", []byte("ignore:\n- {release: b, type: attached, reason: wanted}\n"))
	if err != nil {
		t.Fatal(err)
	}
	r := policyScan(1, "e", "")
	r.ApplyBaseline(policyScan(0, allReleases, "bcd"))
	set.IgnoreStale(r, true)

	wantParts(t, r.Findings, "cd stale")
	wantParts(t, r.Accepted(), "b stale")
}
