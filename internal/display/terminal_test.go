package display

import (
	"slices"
	"testing"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		`plain "text" \ 'é' 日本 �`: `plain "text" \ 'é' 日本 �`,
		"a\nb\r\tc\x00":           `a\nb\r\tc\x00`,
		"\x1b[2J\x7f\u009b":       `\x1b[2J\x7f\u009b`,
		"\u202eabc\u2066\u061c":   `\u202eabc\u2066\u061c`,
		"a\u200bb\u00a0\u2028":    `a\u200bb\u00a0\u2028`,
		"\xff\xc3":                `\xff\xc3`,
	} {
		if got := Escape(text); got != want || Escape(got) != got {
			t.Errorf("Escape(%q) = %q, and then %q; want %q", text, got, Escape(got), want)
		}
	}
}

func TestDiff(t *testing.T) {
	const diff = "@@ -1 +1 @@\n same\n\n-a\x1b[0m\n+b"
	for color, want := range map[bool][]string{
		false: {"@@ -1 +1 @@", " same", "", `-a\x1b[0m`, "+b"},
		true:  {"\x1b[36m@@ -1 +1 @@\x1b[0m", " same", "", "\x1b[31m-a\\x1b[0m\x1b[0m", "\x1b[32m+b\x1b[0m"},
	} {
		if got := (Painter{Color: color}).Diff(diff); !slices.Equal(got, want) {
			t.Errorf("with colour %t: got %q, want %q", color, got, want)
		}
	}
}

func TestNoTextIsACommandOfACIRunner(t *testing.T) {
	for text, want := range map[string]string{
		" ::error::x":                ` \x3a:error::x`,
		"a ##[error]x ##vso[task.x]": `a \x23#[error]x \x23#vso[task.x]`,
		"###teamcity[x]":             `#\x23#teamcity[x]`,
		"::1 localhost ## a::b":      "::1 localhost ## a::b",
	} {
		if got := Escape(text); got != want || Escape(got) != got {
			t.Errorf("%q became %q", text, got)
		}
	}
}
