package html

import (
	"bytes"
	"os/exec"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	tab "github.com/chromedp/cdproto/page"

	"github.com/driftscan/driftscan/report"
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

// printedPages prints the page to a PDF, and returns the text of each of its pages without white space.
func printedPages(b browser) []string {
	b.Helper()
	read := exec.CommandContext(b.Context(), scenario.Program(b, "pdftotext"), "-raw", "-", "-")
	read.Stdin = bytes.NewReader(call(b, tab.PrintToPDF, tab.PrintToPDFParams{}).Data)
	text, err := read.Output()
	if err != nil {
		b.Fatal(err)
	}

	pages := strings.Split(strings.TrimSuffix(string(text), "\f"), "\f")
	for i, page := range pages {
		pages[i] = strings.Join(strings.Fields(page), "")
	}
	return pages
}

func lastPage(b browser) {
	r := scenario.Large(110)
	accepted, ended := scenario.Nightly().Ignored[0], scenario.Nightly().History[2]
	r.Ignored, r.Rules.Accepted, r.Summary.Ignored = []report.Finding{accepted}, []string{accepted.ID}, 1
	r.History = []report.Finding{ended}
	wanted := []string{accepted.Field, ended.Field}
	for _, f := range r.Findings {
		wanted = append(wanted, f.Field)
	}

	expectWhole := func(how string) {
		pages := printedPages(b)
		if last := pages[len(pages)-1]; !strings.HasSuffix(last, "thescantook1.5s") {
			b.Errorf("%s, the last page lacks the footer: %s", how, last)
		}
		all := strings.Join(pages, "")
		for _, want := range wanted {
			if !strings.Contains(all, want) {
				b.Fatalf("%s, the %d pages lack %s", how, len(pages), want)
			}
		}
		if got, want := strings.Count(all, "·6objects"), 2*len(r.Releases); got != want {
			b.Errorf("%s, releases are named %d times above their findings and in their list, want %d", how, got, want)
		}
	}

	b.open(r)
	b.press("jjj")
	place := b.eval("[scrollY, document.activeElement.textContent]")
	expectWhole("from the screen")
	b.expect(severities+".length", 100)
	b.expect("[scrollY, document.activeElement.textContent]", place)

	// A tool may set the medium before it loads the page, and the end of a print does not end that medium.
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	defer call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{})
	b.open(r)
	b.expect(severities+".length", 110)
	expectWhole("in the medium print")
	b.expect(severities+".length", 110)
}

func noScript(b browser) {
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.open(scenario.Nightly())
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{})

	b.expect(seen("h1"), "Incomplete scan: drift found in 3 of 4 releases, 1 not fully checked, with objects of 1 unrecorded release")
	b.expect(seen("#errors p"), "Listing Deployments timed out.")
	b.expect(seen("#no-script b"), "tools/ci,shop/app,shop/db,shop/lost")
	b.expect(seen("button, nav, select"), "")
}
