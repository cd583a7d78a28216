package html

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

// browser is a tab of headless Chromium, driven with real key presses and clicks.
type browser struct {
	testing.TB
	ctx context.Context
}

// newBrowser starts Chromium, which ends with the test.
func newBrowser(t testing.TB) browser {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(scenario.Program(t, "chromium")),
		chromedp.WindowSize(1200, 900),
		chromedp.WSURLReadTimeout(2 * time.Minute),
		// No name resolves: the page must work offline, and the browser must not call home.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true),
	})

	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 10*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

// save writes a report's page to a file, and returns its address.
func save(t testing.TB, r *report.Report) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, r); err != nil {
		t.Fatal(err)
	}

	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return "file://" + filepath.ToSlash(path)
}

// do performs an action, and ends the test if it fails.
func (b browser) do(action chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, action); err != nil {
		b.Fatal(err)
	}
}

func (b browser) open(r *report.Report) { b.do(chromedp.Navigate(save(b, r))) }

// visit opens a report at an address that someone has shared.
func (b browser) visit(r *report.Report, filters string) {
	b.do(chromedp.Navigate(save(b, r) + "#" + filters))
}

// resize gives the window a size until the test ends. chromedp.ResetViewport would leave it at that size.
func (b browser) resize(width, height int64) {
	b.do(chromedp.EmulateViewport(width, height))
	b.Cleanup(func() { b.do(chromedp.EmulateViewport(1200, 900)) })
}

// call sends a command of the DevTools protocol.
func call[P, R any](b browser, command cdp.Command[P, R], params P) R {
	b.Helper()
	result, err := chromedp.Call(b.ctx, command, params)
	if err != nil {
		b.Fatal(err)
	}
	return result
}

func (b browser) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }

// travel presses the browser's Back for -1 and Forward for 1, and waits until the page has followed.
func (b browser) travel(steps int) {
	b.Helper()
	b.eval(fmt.Sprintf(`new Promise(done => {
		addEventListener("popstate", () => requestAnimationFrame(() => setTimeout(done)));
		history.go(%d);
	})`, steps))
}

// press sends each character with its key-down, as a keyboard does. chromedp.KeyEvent sends it apart, and so types
// even a key that the page has taken for a shortcut.
func (b browser) press(keys string) {
	b.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down := events[0]
		up := events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// choose types into a drop-down list, which picks the option that starts so.
func (b browser) choose(filter, option string) {
	b.do(chromedp.Focus(chromedp.CSS("select[name=" + filter + "]")))
	b.press(option)
}

// eval returns the value of a JavaScript expression as text, and awaits it if it is a promise.
func (b browser) eval(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](
		"(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

// expect fails the test unless a JavaScript expression has the wanted value.
func (b browser) expect(expression string, want any) {
	b.Helper()
	if got := b.eval(expression); got != fmt.Sprint(want) {
		b.Errorf("%s\ngot  %s\nwant %v", expression, got, want)
	}
}

// texts returns an expression for the text of all that a selector finds.
func texts(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector)
}

// seen is like texts, but leaves out the elements that are not rendered.
func seen(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)", selector)
}

// inSight returns an expression for whether an element is in the window, with nothing over it.
func inSight(selector string) string {
	return fmt.Sprintf(`(e => {
		const box = e.getBoundingClientRect();
		return e.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2));
	})(document.querySelector(%q))`, selector)
}

// whollyInSight is like inSight, for the top and the bottom of an element.
func whollyInSight(selector string) string {
	return fmt.Sprintf(`(e => {
		const box = e.getBoundingClientRect();
		return [box.top + 2, box.bottom - 2].every(y => e.contains(document.elementFromPoint(box.left + 20, y)));
	})(document.querySelector(%q))`, selector)
}

// toast is an expression that waits for the page's message, and takes it away.
const toast = `(async () => {
	const toast = document.getElementById("toast");
	for (let i = 0; i < 200 && !toast.textContent; i++) await new Promise(done => setTimeout(done, 20));
	const message = toast.textContent;
	toast.replaceChildren();
	return message;
})()`
