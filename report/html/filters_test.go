package html

import (
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

func search(b browser) {
	b.open(scenario.Nightly())
	b.press("/DEBUG settings")
	b.expect(fields, `data["app.yaml"]`)
	b.expect(texts("#count"), "1 of 9 findings")
	b.press(" jk/")
	b.expect(texts("#count"), "0 of 9 findings")
	b.press(kb.Escape)
	b.expect(severities+".length", 9)
}

func filters(b browser) {
	b.open(scenario.Nightly())
	b.click(".tile.high")
	b.expect(severities, "critical,high,high")
	b.choose("cause", "manual")
	b.expect(fields, "spec.template.spec.hostNetwork,data.password")

	link := b.eval("location.href")
	b.open(scenario.Clean())
	b.do(chromedp.Navigate(link))
	b.expect(fields, "spec.template.spec.hostNetwork,data.password")
	b.expect(texts("[aria-pressed=true]"), "1 high")
	b.expect(texts("select[name=severity] :checked"), "high and above")

	b.click("#clear")
	b.click("#worst .name")
	b.expect(severities, "critical")
	b.press("j")
	b.expect("location.hash", "#release=tools/ci")
	b.expect(`document.activeElement.matches(".finding > summary")`, true)
	b.click("#worst .name")
	b.choose("baseline", "new")
	b.expect("location.hash", "#baseline=new-or-changed")
	b.expect(fields, "spec.template.spec.hostNetwork,spec.replicas")

	b.open(scenario.Fleet())
	b.choose("cluster", "asia")
	b.expect(fields, "spec.paused")
}

func sharedLinks(b browser) {
	r := scenario.Nightly()
	r.Releases[1].Labels = &report.Labels{"team": "data"}
	for address, want := range map[string]string{
		"severity=high":                     "critical,high,high",
		"namespace=tools":                   "critical",
		"baseline=stale":                    "low",
		"cluster=prod&cause=unknown":        "info",
		"q=debug+settings":                  "medium",
		"release=shop%2Fdb":                 "medium,low",
		"release=db":                        "medium,low",
		"release=ci&release=lost":           "critical,medium",
		"label=team%3Ddata&severity=medium": "medium",
	} {
		b.visit(r, address)
		b.expect(severities, want)
	}
}

func noMatch(b browser) {
	for address, want := range map[string]string{
		"namespace=shpo":  "No open finding matches namespace “shpo”. This report has no namespace “shpo”.",
		"cluster=us":      "No open finding matches cluster “us”. This report has no cluster “us”.",
		"release=shop/x":  "No open finding matches release “shop/x”. This report has no release “shop/x”.",
		"severity=severe": "No open finding matches severity “severe”. This report has no severity “severe”.",
		"team=shop":       "No open finding matches team “shop”. The address has “team”, which is no filter.",
	} {
		b.visit(scenario.Nightly(), address)
		b.expect(texts(".entry, .release, #releases li, #events li, #worst li")+".length", 0)
		b.expect(seen("#findings > .none"), want)
		b.expect(inSight("#view"), true)
	}

	// Another filter does not drop it, and neither does an address that is edited in place.
	b.visit(scenario.Nightly(), "namespace=shpo")
	b.choose("severity", "low")
	b.expect("location.hash", "#namespace=shpo&severity=low")
	b.expect(texts("select[name=namespace] :checked"), "shpo")
	b.eval(`new Promise(done => { addEventListener("hashchange", done); location.hash = "release=x" })`)
	b.expect(texts("#count"), "0 of 9 findings")
	b.click("#clear")
	b.expect(severities+".length", 9)

	b.visit(scenario.Drifted(), "baseline=stale")
	b.expect(seen("#findings > .none"), "No open finding matches baseline “stale”. This report was made without a baseline.")
}

func lists(b browser) {
	b.open(scenario.Nightly())
	b.expect(sections, "Findings 9,Releases 5,Gaps 3,Ignored 1,Events 2,History 3")
	b.expect(texts("#accepted .waiver"), "trimmed by the platform team (rule rules.yaml:2)")
	b.expect(texts("#history .ending"), "uninstalled 2026-12-25,restored 2026-12-25,deployed 2026-12-05")

	b.choose("namespace", "bank")
	b.expect(sections, "Findings 0 of 9,Releases 0 of 5,Gaps 2 of 3,Ignored 0 of 1,Events 1 of 2,History 1 of 3")
	b.expect(texts("#events :is(b, .event)"), "bank/legacy,uninstalled")
	b.expect(texts("#history .place"), "bank/legacy · Deployment bank/web")

	b.visit(scenario.Nightly(), "severity=high")
	b.expect(sections, "Findings 3 of 9,Releases 2 of 5,Gaps 3,Ignored 0 of 1,Events 1 of 2,History 1 of 3")
}

func filteredGaps(b browser) {
	errors := seen("#errors li b")
	for _, address := range []string{"severity=critical", "release=shop/app", "namespace=none", "q=nothing", "baseline=new"} {
		b.visit(scenario.Fleet(), address)
		b.expect(errors, "a share of the fleet,cluster us")
	}

	b.visit(scenario.Fleet(), "cluster=us")
	b.expect(errors, "cluster us")
	b.visit(scenario.Fleet(), "cluster=eu")
	b.expect(errors, "")

	// One cause in two releases is one line, until a filter leaves out one of them.
	r := scenario.Incomplete()
	second := r.Errors[0]
	second.Release = new(r.Releases[1].Ref())
	r.Errors = append(r.Errors, second)
	r.Settle()
	b.visit(r, "severity=critical")
	b.expect(errors, "shop/app, shop/db")
	b.choose("release", "shop/db")
	b.expect(errors, "shop/db · Ingress shop/web")
}
