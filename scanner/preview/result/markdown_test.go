package result

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

func TestARefusalSurvivesTheLimitOfAComment(t *testing.T) {
	diff := strings.Repeat("+ a line of some length\n", 5000)
	var all Previews
	for i := range 20 {
		release := report.ReleaseRef{Namespace: "shop", Name: fmt.Sprint("web-", i)}
		all.Releases = append(all.Releases, &Preview{Release: release, Changed: true, Objects: []Object{{Diff: diff}}})
	}
	all.Releases = append(all.Releases, &Preview{Refusals: []Refusal{{Message: strings.Repeat("é", maxLineBytes)}}})

	text := all.Markdown()
	if len(text) > display.MaxCommentBytes {
		t.Errorf("the comment has %d bytes", len(text))
	}
	shown := strings.Count(text, "<details>")
	for _, want := range []string{"#### Helm would refuse this\n\n- `éé", "é…`\n", fmt.Sprintf("_%d more parts", 20-shown)} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}
	if headings := strings.Count(text, "Install of release shop/"); shown == 0 || headings != shown {
		t.Errorf("%d headings stand over %d diffs", headings, shown)
	}
}
