package display_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/display"
)

func TestWhatMattersMostSurvivesTheLimit(t *testing.T) {
	release := &display.MarkdownSection{Heading: "(", Ending: ")"}
	first := &display.MarkdownSection{Parent: release, Heading: "[", Ending: "]"}
	second := &display.MarkdownSection{Parent: release, Heading: "{", Ending: "}"}
	parts := []display.MarkdownPart{
		{Rank: 1, Section: first, Text: "large"},
		{Rank: 2, Section: first, Text: "c"},
		{Rank: 1, Section: second, Text: "b"},
		{Rank: 0, Text: "a"},
	}

	for room, want := range map[int]struct {
		text    string
		omitted int
	}{
		14: {"([largec]{b})a", 0},
		13: {"([large]{b})a", 1},
		10: {"([large])a", 2},
		// b takes the room that a larger part of its rank cannot. c would fit too, but matters less than that part.
		9: {"({b})a", 2},
		5: {"a", 3},
		0: {"", 4},
	} {
		if text, omitted := display.FitMarkdown(parts, room); text != want.text || omitted != want.omitted {
			t.Errorf("in %d bytes: got %q and %d left out, want %+v", room, text, omitted, want)
		}
	}
}

func TestALongListCountsItsRest(t *testing.T) {
	got := display.MarkdownList([]string{"a", "b", "c", "d"}, escaper.Code, 10, ", elsewhere")
	if want := "- `a`\n- `b`\n- … and 2 more, elsewhere\n\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongFoldCountsItsRest(t *testing.T) {
	got := escaper.Fold("title", "diff", strings.Repeat("+ a line of some length\n", 5000))
	if len(got) > 17000 || !strings.HasSuffix(got, "… and 3769 more lines\n```\n\n</details>\n\n") {
		t.Errorf("got %d bytes that end in %q", len(got), got[len(got)-60:])
	}
}
