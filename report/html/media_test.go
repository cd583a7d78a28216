package html

import (
	"strings"

	"github.com/chromedp/cdproto/emulation"
	tab "github.com/chromedp/cdproto/page"

	"github.com/driftscan/driftscan/report/internal/scenario"
)

func phone(b browser) {
	const sideways = `[...document.querySelectorAll("html, body *")]
		.filter(e => e.scrollWidth > e.clientWidth + 1 && e.clientWidth > 0 && !e.matches("select, input")
			|| e.getBoundingClientRect().right > 360)
		.map(e => e.tagName + "." + e.className)`
	long := strings.Repeat("W", 300)
	all := scenario.All()
	all["long"] = scenario.Hostile(long)
	all["large"] = longHistory(200)

	b.resize(360, 740)
	for _, r := range all {
		b.open(r)
		b.eval(`document.querySelectorAll("details").forEach(e => { e.open = true })`)
		b.expect(sideways, "")
	}
	b.visit(scenario.Nightly(), "namespace="+long+"&"+long+"=x")
	b.expect(sideways, "")
}

func printing(b browser) {
	counts := "[" + seen(".finding dl") + ".length, " + seen("#history dl") + ".length, " + seen("#releases li") + ".length]"
	b.open(longHistory(120))
	b.expect(counts, "1,0,0")

	// This listener runs after the page's own.
	b.eval(`addEventListener("beforeprint", () => { window.printed = ` + counts + ` })`)
	call(b, tab.PrintToPDF, tab.PrintToPDFParams{PageRanges: "1"})
	b.expect("window.printed", "120,120,12")
	b.expect(counts, "1,0,0")
	b.expect(severities+".length", 100)

	b.visit(scenario.Nightly(), "namespace=shop")
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	defer call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{})
	b.expect(seen("#view"), "Filtered by namespace “shop”. The lines above count the whole report.")
	b.expect(seen("#accepted dl, #notes li, #events li")+".length", 4)
	b.expect(`[...document.querySelectorAll("pre, ul")].every(e => getComputedStyle(e).maxHeight == "none")`, true)
}

func noScript(b browser) {
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.open(scenario.Nightly())
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{})

	b.expect(seen("h1"), "Incomplete scan: drift found in 3 of 4 releases, 1 not fully checked")
	b.expect(seen("#errors p"), "Listing Deployments timed out.")
	b.expect(seen("#no-script b"), "tools/ci,shop/app,shop/db,shop/lost")
	b.expect(seen("button, nav, select"), "")
}
