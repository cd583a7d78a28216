package html

import (
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/driftscan/driftscan/report/internal/scenario"
)

func navigation(b browser) {
	b.visit(scenario.Nightly(), "namespace=shop")
	for _, section := range []string{"history", "releases", "gaps", "accepted", "events"} {
		b.click("[data-section=" + section + "]")
		b.expect(inSight("#"+section+"[open] > summary"), true)
		b.expect("location.hash", "#namespace=shop&section="+section)
	}

	b.visit(scenario.Nightly(), "namespace=shop&section=history")
	b.expect(inSight("#history .entry > summary"), true)
	b.expect(texts("#count"), "8 of 9 findings")
}

func firstResult(b browser) {
	for _, width := range []int64{1200, 360} {
		b.resize(width, 700)
		b.open(scenario.Large(500))
		b.eval("scrollTo(0, 4000)")
		b.expect(inSight(".finding > summary"), false)
		b.choose("severity", "medium")
		b.expect(inSight(".finding > summary"), true)
		b.expect(inSight(".release h2"), true)
	}
}

func back(b browser) {
	b.open(longHistory(250))
	b.click("#findings .more")
	b.click(".release:nth-child(15) summary")
	b.click(".release:nth-child(15) .name")
	b.expect(texts("#count"), "10 of 250 findings")
	b.press("/V001")
	b.click("[data-section=history]")

	b.travel(-1)
	b.expect("location.hash.endsWith('&q=V001')", true)
	// The letters of a search are one step.
	b.travel(-1)
	b.expect("location.hash.includes('q=') + ',' + document.forms[0].q.value", "false,")
	b.travel(-1)
	b.expect("location.hash", "")
	b.expect(severities+".length", 200)
	b.expect(inSight(".release:nth-child(15) .finding[open] > summary"), true)

	b.travel(3)
	b.expect(inSight("#history[open] > summary"), true)
}

func backOnAPhone(b browser) {
	b.resize(360, 740)
	b.open(longHistory(120))
	b.expect(seen("#top"), "")
	for _, section := range []string{"history", "releases", "findings"} {
		link := "[data-section=" + section + "]"
		b.click(link)
		b.expect(inSight(link), false)
		b.travel(-1)
		b.expect("location.hash", "")
		b.expect(inSight(link), true)

		b.click(link)
		b.do(chromedp.WaitVisible(chromedp.CSS("#top")))
		b.expect(inSight("#top"), true)
		b.click("#top")
		b.expect(inSight(link), true)
	}
}

func escapeKey(b browser) {
	b.visit(scenario.Nightly(), "severity=high&namespace=shop")
	b.press("/password")
	b.expect(severities, "high")
	b.press(kb.Escape + kb.Escape)
	b.expect("location.hash", "#severity=high&namespace=shop")
	b.expect("document.activeElement.name + '=' + document.activeElement.value", "q=")
	b.expect(severities, "high,high")

	b.press(kb.Enter + kb.Escape)
	b.expect("location.hash", "")
}

func openingByKey(b browser) {
	const focused = ".finding[open]:focus-within"
	for _, key := range []string{kb.Enter, " "} {
		b.resize(1200, 600)
		b.open(scenario.Large(50))
		b.press("jjjjjjjj" + key)
		b.expect(whollyInSight(focused), true)
		b.press(key)
		b.expect(texts(focused), "")
	}

	// A step onto an open finding shows it too. Of one that is taller than the window, the top is shown.
	b.click("#expand")
	b.press("jjj")
	b.expect(whollyInSight(focused), true)
	b.resize(360, 200)
	b.press("j" + kb.Enter + kb.Enter)
	b.expect(whollyInSight(focused), false)
	b.expect(whollyInSight(focused+" > summary"), true)
}
