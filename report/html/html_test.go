package html

import (
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

var (
	severities = texts(".finding > summary > .badge")
	fields     = texts(".finding > summary code")
	sections   = seen("nav a")
)

func TestInChromium(t *testing.T) {
	if testing.Short() {
		t.Skip("drives Chromium, which -short leaves out")
	}

	shared := newBrowser(t)
	shared.open(scenario.Clean())
	for name, test := range map[string]func(browser){
		"overview":            overview,
		"groups":              groups,
		"fixes":               fixes,
		"ages and scan times": agesAndScanTimes,
		"chart":               chart,
		"search":              search,
		"filters":             filters,
		"shared links":        sharedLinks,
		"no match":            noMatch,
		"lists":               lists,
		"gaps":                filteredGaps,
		"navigation":          navigation,
		"first result":        firstResult,
		"no baseline":         withoutBaseline,
		"resolved":            resolvedFindings,
		"doubts":              doubts,
		"counts":              counts,
		"states":              states,
		"back":                back,
		"back on a phone":     backOnAPhone,
		"escape":              escapeKey,
		"opening by key":      openingByKey,
		"last page":           lastPage,
		"shared fixes":        sharedFixes,
		"same words":          sameWordsAsTheText,
		"attached":            attachedToSeveral,
		"events":              eventsAndOutcomes,
		"long notes":          longNotes,
		"keyboard":            keyboard,
		"copy":                copyFix,
		"white space":         whiteSpace,
		"phone":               phone,
		"print":               printing,
		"no script":           noScript,
		"themes":              themes,
		"hostile text":        hostileText,
		"10,000 findings":     manyFindings,
		"every scenario":      everyScenario,
	} {
		t.Run(name, func(t *testing.T) { test(browser{t, shared.ctx}) })
	}
}

// longHistory returns a report with n open findings, and n that have ended over 400 nights.
func longHistory(n int) *report.Report {
	r := scenario.Large(n)
	r.Summary.Baseline = &report.BaselineCounts{}
	r.HistorySince = scenario.Night.AddDate(0, 0, -400)
	for i := range r.Findings {
		ended := r.Findings[i]
		ended.ResolvedAt = scenario.Night.AddDate(0, 0, -20-i%350)
		ended.FirstSeen = ended.ResolvedAt.AddDate(0, 0, -1-i%29)
		ended.Resolution = report.ResolvedByRestore
		r.History = append(r.History, ended)

		r.Findings[i].Baseline = report.Unchanged
		r.Findings[i].FirstSeen = scenario.Night.AddDate(0, 0, -1-i%19)
	}
	r.Settle()
	return r
}

func keyboard(b browser) {
	const focused = `document.activeElement.querySelector("b").textContent`
	b.open(scenario.Nightly())
	b.press("jjjk")
	b.expect(focused, "Secret data changed")
	b.press(kb.Enter)
	b.expect(texts(".finding[open] > summary code"), "spec.template.spec.hostNetwork,data.password")
	b.press(kb.Tab)
	b.expect("document.activeElement.className", "copy")
	b.press("j")
	b.expect(focused, "Object missing")
	b.press("/replicas" + kb.Enter)
	b.expect(focused, "Field changed")
}

func copyFix(b browser) {
	const refusal = "Not copied: the browser denies this page the clipboard. The command is selected; copy it yourself."
	r := scenario.Drifted()
	b.open(r)
	b.eval(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	b.press("c")
	b.expect(toast, "Not copied: go to a finding first, with j.")
	b.press("jjjc")
	b.expect(toast, "Copied the command.")
	missing := slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Type == report.TypeMissing })
	b.expect("window.copied", fix.NewAdvisor(r).For(&r.Findings[missing]).Command)
	b.press("jc")
	b.expect(toast, "Not copied: this finding has no command.")

	b.click(".tile.high")
	b.click("#share")
	b.expect(toast, "Copied the link.")
	b.expect(`window.copied.split("#")[1]`, "severity=high")

	// Without the clipboard's API, as over plain HTTP, the copy event does it.
	b.eval(`navigator.clipboard.writeText = () => Promise.reject()`)
	b.eval(`addEventListener("copy", event => { window.copied = event.clipboardData.getData("text/plain") })`)
	b.click(".copy")
	b.expect(toast, "Copied the command.")
	b.expect(`window.copied.startsWith("kubectl --context prod-admin -n tools patch")`, true)

	b.eval(`document.execCommand = () => false`)
	b.click(".copy")
	b.expect(toast, refusal)
	b.expect(`getSelection().toString().startsWith("kubectl --context prod-admin -n tools patch")`, true)

	b.eval(`navigator.clipboard.writeText = () => new Promise(() => {})`)
	b.click(".copy")
	b.expect(toast, strings.Replace(refusal, "denies this page the clipboard", "did not answer", 1))
}

func themes(b browser) {
	const background = "getComputedStyle(document.body).backgroundColor"
	b.open(scenario.Clean())
	first := b.eval(background)
	b.click("#theme")
	if b.eval(background) == first {
		b.Errorf("the background stays %s", first)
	}
	b.click("#theme")
	b.expect(background, first)
}

func hostileText(b browser) {
	const elements = `[...document.querySelectorAll("*:not(.diff *, mark)")].map(e => e.tagName).sort()`
	b.open(scenario.Hostile("plain"))
	want := b.eval(elements)

	b.open(scenario.Hostile(scenario.Attack))
	b.expect(elements, want)
	b.expect("window.hit", "undefined")
	b.expect(fields+"[0]", display.Escape(scenario.Attack))
	b.expect(texts("#errors p"), display.Escape(scenario.Attack))
	b.expect(`/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\u2028]/.test(document.querySelector("main").textContent)`, false)
	b.click("#worst .name")
	b.expect(texts("#count"), "3 of 3 findings")

	b.visit(scenario.Clean(), "release="+url.QueryEscape(scenario.Attack))
	b.expect(`document.querySelectorAll("img").length`, 0)
	b.expect(`/[\x00-\x08\u202e]/.test(document.querySelector("main").textContent)`, false)
}

func manyFindings(b browser) {
	b.open(longHistory(10_000))
	b.expect("new Set("+texts(".object .finding:first-child > summary > .badge")+").size", 1)
	b.expect(texts("#findings .more"), "Show 100 more of 9,900")
	b.expect(texts("#history .entry")+".length", 100)
	b.click("#findings .more")
	b.expect(severities+".length", 200)
	b.click("#expand")
	b.expect(texts(".finding[open]")+".length", 200)
	b.press("/V09995")
	b.expect(texts("#count"), "1 of 10,000 findings")
	b.expect(texts("#history .entry")+".length", 1)
}

func everyScenario(b browser) {
	for _, r := range scenario.All() {
		b.open(r)
		b.expect(severities+".length", len(r.Findings))
		b.expect(`document.getElementById("theme").hidden`, false)
		b.expect(`performance.getEntriesByType("resource").length`, 0)
		b.expect("document.documentElement.scrollWidth <= innerWidth", true)
	}
}

func BenchmarkPage(b *testing.B) {
	b.Run("alone", func(b *testing.B) { measure(b, scenario.Large(20_000)) })
	b.Run("with history", func(b *testing.B) { measure(b, longHistory(20_000)) })
}

// measure reports the size of a page, and how long it takes to load and to redraw after a key in the search box.
func measure(b *testing.B, r *report.Report) {
	b.Helper()
	const painted = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
	tab := newBrowser(b)
	address := save(b, r)
	file, err := os.Stat(strings.TrimPrefix(address, "file://"))
	if err != nil {
		b.Fatal(err)
	}

	tab.open(scenario.Clean())
	const query = "env name"
	var loading, typing time.Duration
	for b.Loop() {
		start := time.Now()
		tab.do(chromedp.Navigate(address))
		tab.eval(painted)
		loading += time.Since(start)

		tab.press("/")
		start = time.Now()
		for key := range strings.SplitSeq(query, "") {
			tab.press(key)
			tab.eval(painted)
		}
		typing += time.Since(start)
	}

	b.ReportMetric(float64(file.Size())/1e6, "MB")
	b.ReportMetric(float64(loading.Milliseconds())/float64(b.N), "ms/load")
	b.ReportMetric(float64(typing.Milliseconds())/float64(b.N*len(query)), "ms/key")
}
