// Package markdown writes a report for a job summary or a pull request comment.
package markdown

import (
	"fmt"
	"io"
	"sort"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// The sizes are in bytes.
const (
	// maxSize leaves a workflow room for a line of its own in a GitHub comment, which takes 65,536 characters.
	maxSize = 65000
	// maxList keeps the lists around the findings from crowding them out.
	maxList = 6000
	// No finding is shorter than minFinding, which bounds the search for how many fit.
	minFinding = 20
)

var icons = map[view.Outcome]string{view.Clean: "✅", view.Partial: "⚪", view.Drift: "❌", view.Incomplete: "⚠️"}

// Write writes GitHub-flavoured Markdown that fits a comment. It keeps the worst findings, and says what it left out.
func Write(w io.Writer, r *report.Report) error {
	names := view.NewNames(r)
	showError := func(e view.Failure) string {
		item := fmt.Sprintf("%s, %s: %s", code(e.Where), code(string(e.Code)), prose(e.Message))
		if e.Acknowledged != nil {
			item += " Acknowledged: " + prose(view.Waiver(e.Acknowledged))
		}
		return item
	}
	open, acknowledged := view.Failures(r)
	outcome, verdict := view.Verdict(r)
	head := fmt.Sprintf("## %s driftscan: %s\n\n%s.\n\n%s\n\n", icons[outcome], verdict, strings.Join(view.Tally(r), "; "), origin(r)) +
		list("Could not be checked", open, showError)
	tail := list("Resolved since the baseline", r.Resolved, func(f report.Finding) string {
		return prose(string(f.Severity)) + " " + code(names.Ended(&f))
	}) + list("Helm since the baseline", r.Events, func(e report.Event) string { return code(names.Event(e)) }) + list("Ignored", r.Ignored, func(f report.Finding) string {
		return prose(string(f.Severity)) + " " + code(names.Finding(&f)) + ": " + prose(view.Acceptance(&f))
	}) + list("Known gaps", acknowledged, showError) + list("Notes", view.Notes(r), prose)

	groups, worst := view.Groups(r), view.WorstFirst(r.Findings)
	fitting := sort.Search(min(len(worst), maxSize/minFinding), func(n int) bool {
		return len(head)+len(findings(groups, worst, n+1))+len(tail) > maxSize
	})
	_, err := io.WriteString(w, strings.TrimSuffix(head+findings(groups, worst, fitting)+tail, "\n"))
	return err
}

func origin(r *report.Report) string {
	where := view.Count(len(view.Clusters(r)), "cluster")
	if names := view.Clusters(r); len(names) == 1 {
		where = "cluster " + code(names[0])
	}
	return "Scanned " + where + " at " + view.Time(r.StartedAt) + "."
}

func list[T any](title string, items []T, show func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	text := "### " + title + "\n\n"
	for i, item := range items {
		line := "- " + show(item) + "\n"
		if len(text)+len(line) > maxList {
			return text + fmt.Sprintf("- … and %d more, which the JSON report lists.\n\n", len(items)-i)
		}
		text += line
	}
	return text + "\n"
}
