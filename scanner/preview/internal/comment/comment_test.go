package comment

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/gfm"
)

func TestWhatMattersMostSurvivesTheLimit(t *testing.T) {
	var c Comment
	diff := strings.Repeat("+ a line of some length\n", 5000)
	for i := range 20 {
		c.Section(fmt.Sprintf("### release %d\n\n", i))
		c.Add(2, Fold("diff", "diff", diff))
	}
	c.Section("### last\n\n")
	c.Add(1, "refused\n\n")

	text := c.String()
	if len(text) > gfm.MaxCommentBytes {
		t.Errorf("the comment has %d bytes", len(text))
	}
	shown := strings.Count(text, "<details>")
	for _, want := range []string{"### last\n\nrefused", "more lines\n```\n\n</details>", fmt.Sprintf("_%d more parts", 20-shown)} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}
	if headings := strings.Count(text, "### release"); shown == 0 || headings != shown {
		t.Errorf("%d headings stand over %d diffs", headings, shown)
	}
}

func TestALongListCountsItsRest(t *testing.T) {
	items := make([]string, 100)
	for i := range items {
		items[i] = Code(strings.Repeat("é", maxLineBytes))
	}
	list := List(items)

	want := fmt.Sprintf("- … and %d more\n", 100-strings.Count(list, "- `"))
	if !strings.Contains(list, want) || len(list) > maxListBytes+100 {
		t.Errorf("want %q at the end of a bounded list, got %d bytes", want, len(list))
	}
}
