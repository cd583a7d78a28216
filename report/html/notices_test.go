package html

import (
	"strconv"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

var notices = seen("#notices li")

// partlyCompared returns Nightly merged with the scan of a cluster that had no baseline.
func partlyCompared(b browser) *report.Report {
	first := scenario.Scan("edge", "app")
	first.Findings = []report.Finding{scenario.Edit(first.Releases[0], report.High, "spec.paused")}
	r, err := report.Merge(scenario.Nightly(), first)
	if err != nil {
		b.Fatal(err)
	}
	return r
}

func withoutBaseline(b browser) {
	b.open(partlyCompared(b))
	b.choose("baseline", "new or")
	b.expect(fields, "spec.template.spec.hostNetwork,spec.paused,spec.replicas")
	b.expect(texts(".finding .when .badge"), "new,no baseline,changed")
	b.expect(notices, "Also shown: 1 finding without a baseline, in edge.")
	b.expect(inSight("#notices li"), true)
	b.expect(texts("#reading"), "0 at first, 3 at most, 3 now")

	for _, state := range []string{"new", "changed", "unchanged", "stale"} {
		b.visit(partlyCompared(b), "baseline="+state)
		b.expect(notices, "Not shown: 1 finding without a baseline. Show any baseline")
	}
	b.choose("baseline", "no")
	b.expect(fields, "spec.paused")
	b.visit(partlyCompared(b), "baseline=new&cluster=prod")
	b.expect(notices, "")

	b.visit(scenario.Drifted(), "baseline=new-or-changed")
	b.expect(severities+".length", 8)
	b.expect(notices, "Also shown: 8 findings without a baseline, in prod.")
}

func resolvedFindings(b browser) {
	b.open(scenario.Nightly())
	b.choose("baseline", "resolved")
	b.expect(seen("#findings > .none"), "Matches for baseline “resolved”: 2 in History, 1 in Events. None is an open finding.")
	b.expect(seen("#history .ending"), "uninstalled 2026-12-25,restored 2026-12-25")
	b.expect(inSight("#history .entry > summary"), true)
	b.expect(notices, "Not shown: 1 finding resolved before this scan. Show the whole history")
	b.click("#notices button")
	b.expect(seen("#history .ending")+".length", 3)
	b.expect(notices, "")

	// This scan resolved nothing.
	b.visit(longHistory(10), "baseline=resolved")
	b.expect(notices, "Not shown: 10 findings resolved before this scan. Show the whole history")

	b.visit(scenario.Nightly(), "q=revisionHistoryLimit")
	b.expect(seen("#findings > .none a"), "1 in Ignored")
	b.click("#findings > .none a")
	b.expect(inSight("#accepted .entry > summary"), true)
}

func doubts(b browser) {
	r := scenario.Nightly()
	r.Releases[0].Labels = &report.Labels{"team": "shop"}
	r.Releases[3].TargetNamespace = "shop"
	r.Errors = append(r.Errors, report.Error{
		Code: report.CodeForbidden, Cluster: "prod", Release: &report.ReleaseRef{Namespace: "shop", Name: "unread"},
	})
	r.Settle()

	for address, want := range map[string]string{
		"cause=manual":               "Not shown: 4 findings of no known cause. Show any cause",
		"cause=manual&severity=high": "Not shown: 1 finding of no known cause. Show any cause",
		"cause=manual&release=ci":    "",
		"namespace=shop":             "Not shown: 1 finding deployed there by a release of another namespace. Show any namespace",
	} {
		b.visit(r, address)
		b.expect(notices, want)
	}

	b.visit(r, "label=team=shop")
	b.expect(notices, "Not shown: 1 finding of a release whose labels are not known. Show any label")
	b.expect(seen("#errors li b"), "shop/unread")
	b.click("#notices button")
	b.expect(severities+".length", 9)
}

// manyGaps returns Nightly with errors and notes that share their causes, and with routine changes that are only counted.
func manyGaps() *report.Report {
	r := scenario.Nightly()
	r.Summary.Ignored += 4
	for i := range r.Releases {
		release := &r.Releases[i]
		release.Coverage = &report.Coverage{Skipped: []report.Skipped{{What: "hooks", Reason: "they have run"}}}
		for n := range 25 {
			e := report.Error{
				Code: report.CodeForbidden, Cluster: "prod", Release: new(release.Ref()),
				Message: "Ingress " + strconv.Itoa(n) + " was not checked: listing is forbidden.",
			}
			if n == 0 {
				e.Acknowledged = &report.Waiver{Rule: "rules.yaml:9", Reason: "under review"}
			}
			r.Errors = append(r.Errors, e)
		}
	}
	r.Settle()
	return r
}

func counts(b browser) {
	// disagreements lists each heading whose count is not that of the rows under it.
	const disagreements = `[...document.querySelectorAll("#findings, .section:not(#routine), .gap-list")].filter(list => {
		const counters = [list.querySelector(":scope > * > small"), document.querySelector("[data-section=" + list.id + "] small")];
		const rows = [...list.querySelectorAll("li:not(#notices li), .entry")].filter(e => e.checkVisibility());
		return counters.some(counter => counter && parseInt(counter.textContent) != rows.length);
	}).map(list => list.id)`

	all := scenario.All()
	all["many gaps"], all["partly compared"] = manyGaps(), partlyCompared(b)
	for name, r := range all {
		b.open(r)
		for _, filters := range []string{"release=app", "namespace=tools", "severity=high", "state=drifted", "q=web", ""} {
			b.eval(`new Promise(done => { addEventListener("hashchange", done); location.hash = "` + filters + `" })`)
			b.eval(`document.querySelectorAll("details").forEach(e => { e.open = true })`)
			if got := b.eval(disagreements); got != "" {
				b.Errorf("%s under %q miscounts %s", name, filters, got)
			}
		}
	}

	b.open(manyGaps())
	b.expect(texts(".tally span")+".slice(2, 6)", "2 errors,1 acknowledged error,1 ignored,4 routine changes")
	b.expect(texts(".gap-list small"), " 2, 1, 3")
	b.expect(sections, "Findings 9,Releases 5,Gaps 6,Ignored 1,Events 2,History 3,Routine 4")
	b.expect(texts("#routine .aside"), "The scan only counted 4 of these. To list them all, scan with --show-ignored.")

	b.choose("namespace", "tools")
	b.expect(texts(".gap-list small"), " 1 of 2, 1, 3")
	b.expect(seen("#errors li > p"), "And 4 more of the same cause. The JSON report lists each.")
}

func states(b browser) {
	const buttons = "drifted: 3,not fully checked: 1,no release record: 1,no drift found: 1"
	listed := seen("#releases li .name")
	b.visit(scenario.Nightly(), "section=releases")
	b.expect(texts("h1"), "Incomplete scan: drift found in 3 of 4 releases, 1 not fully checked, with objects of 1 unrecorded release")
	b.expect(seen("#scanned"), "The verdict counts only the 4 that this scan found.")
	b.expect(seen("#states button"), buttons)
	for state, want := range map[string]string{
		"drifted": "tools/ci,shop/app,shop/db", "incomplete": "shop/db", "unrecorded": "shop/lost", "in-sync": "shop/quiet",
	} {
		b.click("#states ." + state)
		b.expect("location.hash", "#state="+state)
		b.expect(listed, want)
		b.expect(inSight("#releases li"), true)
		b.expect(seen("#states button"), buttons)
	}

	b.open(scenario.Fleet())
	b.choose("state", "not scanned")
	b.expect(fields, "spec.paused")
	b.choose("namespace", "bank")
	b.expect(texts("#states button"), "drifted: 1,not scanned this time: 0")

	b.open(scenario.Nightly())
	b.choose("state", "no drift")
	b.expect(listed, "shop/quiet")
	b.expect(inSight("#releases li"), true)
}
