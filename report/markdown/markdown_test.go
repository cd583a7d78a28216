package markdown

import (
	"bytes"
	"html"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

// write returns a report as Markdown.
func write(t *testing.T, r *report.Report) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// rendered returns what GitHub's dialect makes of a report, with raw HTML let through.
func rendered(t *testing.T, r *report.Report) string {
	t.Helper()
	var out bytes.Buffer
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := gfm.Convert([]byte(write(t, r)), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)

func TestClusterTextStaysText(t *testing.T) {
	structure := func(page string) map[string]int {
		tags := map[string]int{}
		for _, tag := range regexp.MustCompile(`<[^>]*>`).FindAllString(codeElement.ReplaceAllString(page, ""), -1) {
			tags[tag]++
		}
		return tags
	}

	want := structure(rendered(t, scenario.Hostile("plain")))
	for _, text := range []string{
		"<img src=x>", "`", "``a` `", " a ", "a|b", "**a**", "_a_", "~~a~~", "[a](b)", "![a](b)", `a\`, "&lt;", "1. a", "a\n\n- b",
		"see www.example.test", "see http://example.test", "a@example.test", "\x1b[2J",
	} {
		page := rendered(t, scenario.Hostile(text))
		if got := structure(page); !maps.Equal(got, want) {
			t.Errorf("%q changes the elements from %v to %v", text, want, got)
		}

		shown := display.Escape(text)
		if !strings.Contains(html.UnescapeString(page), "<code>"+shown+"</code>") {
			t.Errorf("%q is not shown as it is", text)
		}
	}
}

// GitHub makes mentions, references, emoji and formulas of these after rendering, except in code.
func TestWhatGitHubActsOnStaysInCode(t *testing.T) {
	for _, text := range []string{"hi @user", "see #1", "a :smile:", "a $b$"} {
		if strings.Contains(codeElement.ReplaceAllString(rendered(t, scenario.Hostile(text)), ""), text) {
			t.Errorf("%q stands outside code", text)
		}
	}
}

func TestAnyReportFitsAComment(t *testing.T) {
	size := 3000
	textLength := 50_000
	if testing.Short() {
		size = 600
		textLength = 2000
	}

	crowded := scenario.Large(size)
	crowded.Resolved = crowded.Findings
	crowded.Ignored = crowded.Findings
	for i := range size {
		// Errors with one cause would be shown as one.
		for _, e := range []report.Error{scenario.Incomplete().Errors[0], scenario.Acknowledged().Errors[0]} {
			e.Message += strconv.Itoa(i)
			crowded.Errors = append(crowded.Errors, e)
		}
		crowded.Rules.Unused = append(crowded.Rules.Unused, "rules.yaml:1")
	}

	crowded.Settle()
	says := map[string]string{"crowded": "left out", "long texts": "too long to show"}
	for name, r := range map[string]*report.Report{
		"crowded":    crowded,
		"long texts": scenario.Hostile(strings.Repeat("`😀", textLength)),
	} {
		if out := write(t, r); len(out) > 65536 || !strings.Contains(out, says[name]) {
			t.Errorf("%s: %d bytes, starting %.300s", name, len(out), out)
		}
	}

	out := write(t, crowded)
	if got, want := strings.Count(out, "**critical**"), crowded.Summary.BySeverity.Critical; got != want {
		t.Errorf("%d of %d critical findings are shown", got, want)
	}
	if got := strings.Count(out, " more, which the HTML report lists"); got != 5 || len(out) < 60000 {
		t.Errorf("%d of 5 lists say that they are cut, in %d bytes", got, len(out))
	}
}
