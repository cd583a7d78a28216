package display_test

import (
	"testing"

	"github.com/driftscan/driftscan/internal/display"
)

var escaper = display.MarkdownEscaper{Shorten: func(line string) string { return line[:min(len(line), 12)] }}

func TestNoTextEndsItsCodeSpan(t *testing.T) {
	for text, want := range map[string]string{
		"@user #1":          "`@user #1`",
		"":                  "`  `",
		" a":                "`  a `",
		"a`b":               "``a`b``",
		"``a":               "``` ``a ```",
		"a\nb":              "`a\\nb`",
		"twelve bytes, cut": "`twelve bytes`",
	} {
		if got := escaper.Code(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestNoTextEndsItsHTMLElement(t *testing.T) {
	if got, want := escaper.HTMLCode("</code>&\n"), `<code>&lt;/code&gt;&amp;\n</code>`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoLineEndsItsCodeBlock(t *testing.T) {
	for line, want := range map[string]string{
		"b":    "  ```sh\n  a\n  b\n  ```\n",
		"````": "  `````sh\n  a\n  ````\n  `````\n",
	} {
		if got := display.CodeBlock("  ", "sh", []string{"a", line}); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestOnlyATextWithoutMarkUpIsPlain(t *testing.T) {
	for _, text := range []string{"Service shop/web is gone.", "Revision 5 (failed): see line:3", "Run this:"} {
		if !display.IsPlainMarkdown(text) {
			t.Errorf("%q is not plain", text)
		}
	}

	for _, text := range []string{
		"", "1. a", "- a", "a *b*", "a _b_", "a `b`", "a <b>", "a [b](c)", "a\nb", "a\n",
		"hi @user", "see #1", "a :smile:", "see http://example.test", "see WWW.example.test",
	} {
		if display.IsPlainMarkdown(text) {
			t.Errorf("%q is plain", text)
		}
	}
}
