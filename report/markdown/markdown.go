// Package markdown writes a report as GitHub-flavoured Markdown, for a job summary or a pull-request comment.
//
// Text from the cluster cannot become mark-up, a link or a mention. The output of [Write] always fits a comment on
// GitHub, so it may not hold the whole report. Its layout is for people, and may change: scripts read the JSON form.
package markdown

import (
	"fmt"
	"io"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// maxListBytes keeps the lists around the findings from crowding them out.
const maxListBytes = 6000

var outcomeIcons = map[view.Outcome]string{
	view.Clean:      "✅",
	view.Partial:    "⚪",
	view.Drift:      "❌",
	view.Incomplete: "⚠️",
}

// Write writes the report as Markdown. If not all findings fit a comment, it keeps the worst and says how many it left out.
func Write(w io.Writer, r *report.Report) error {
	lists, layout := view.NewLists(r), view.Arrange(r, view.Detail{Info: true, Commands: true})
	head := summary(r) + list(lists.Failures)
	tail := list(layout.Caveats, lists.Resolved, lists.Deploys, lists.Ignored, lists.Routine, lists.KnownGaps, lists.Notes)

	document := head + worstFindings(r, layout, display.MaxCommentBytes-len(head)-len(tail)) + tail
	_, err := io.WriteString(w, strings.TrimSuffix(document, "\n"))
	return err
}

// summary returns the heading with the verdict, the counts, and what was scanned when.
func summary(r *report.Report) string {
	scanned := "Scanned "
	if clusters := view.Clusters(r); len(clusters) != 1 {
		scanned += view.Count(len(clusters), "cluster") + " at "
	}

	outcome, verdict := view.Verdict(r)
	return fmt.Sprintf("## %s driftscan: %s\n\n%s.\n\n%s%s.\n\n",
		outcomeIcons[outcome], verdict, strings.Join(view.Counts(r), "; "), scanned, view.Time(r.StartedAt))
}

// list returns each list that has items: a heading over as many as fit maxListBytes, and a count of the rest.
func list(lists ...view.List) string {
	var text strings.Builder
	for _, l := range lists {
		if heading := "### " + l.Title + "\n\n"; len(l.Items) > 0 {
			text.WriteString(heading + display.MarkdownList(l.Items, words, maxListBytes-len(heading+"- \n"), ", which the HTML report lists."))
		}
	}
	return text.String()
}
