package markdown

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

const (
	// maxFindings is more than fit a comment, since each takes over 20 bytes. It spares wording all of a large report.
	maxFindings   = display.MaxCommentBytes / 20
	maxDiffLines  = 40
	maxUnrestored = 10
	// maxCommandBytes keeps one patch from pushing other findings out of a comment.
	maxCommandBytes = 4000
)

var severityIcons = map[report.Severity]string{
	report.Critical: "🟣",
	report.High:     "🔴",
	report.Medium:   "🟠",
	report.Low:      "🔵",
	report.Info:     "⚪",
}

// worstFindings returns as many findings as fit into room bytes, and says so if those are not all.
func worstFindings(r *report.Report, room int) string {
	parts := findingParts(r)
	text, omitted := display.FitMarkdown(parts, room)
	if omitted == 0 {
		return text
	}

	note := func(shown int) string {
		return fmt.Sprintf("**The worst %d findings are shown and %d left out.** The JSON and HTML reports have them all.\n\n",
			shown, len(r.Findings)-shown)
	}
	text, omitted = display.FitMarkdown(parts, room-len(note(len(parts)-omitted)))
	return note(len(parts)-omitted) + text
}

// findingParts returns each finding under its release and object, ranked within the whole report. Cutting the groups short
// instead would let one release's many labels push out another's critical finding.
func findingParts(r *report.Report) []display.MarkdownPart {
	worstFirst := view.WorstFirst(r.Findings)
	ranks := map[*report.Finding]int{}
	for i, f := range worstFirst[:min(len(worstFirst), maxFindings)] {
		ranks[f] = i
	}

	var parts []display.MarkdownPart
	for _, group := range view.Groups(r) {
		ofRelease := &display.MarkdownSection{Heading: fmt.Sprintf("### %s\n\nRelease: %s\n\n", code(group.Name), prose(group.About))}
		for _, object := range group.Objects {
			ofObject := &display.MarkdownSection{Parent: ofRelease, Heading: "#### " + code(object.Name) + "\n\n", Ending: adviceItems(object.Fix) + "\n"}
			for _, f := range object.Findings {
				if rank, mayFit := ranks[f]; mayFit {
					parts = append(parts, display.MarkdownPart{Rank: rank, Section: ofObject, Text: findingItem(f)})
				}
			}
		}
	}
	return parts
}

// findingItem returns a finding as a list item, with its details in a nested list.
func findingItem(f *report.Finding) string {
	headline := prose(f.Message)
	if view.Field(f) != "" {
		headline = code(f.Field)
	}
	text := fmt.Sprintf("- %s **%s** %s (%s)\n", severityIcons[f.Severity], f.Severity, headline, prose(f.Check))

	addDetail := func(label string, escape func(string) string, value string) {
		if value != "" {
			text += "  - " + label + ": " + escape(value) + "\n"
		}
	}
	if expected, actual, ok := view.Values(f); ok {
		addDetail("Expected", code, expected)
		addDetail("Actual", code, actual)
	}
	addDetail("Keys", code, view.Keys(f))
	for _, effect := range view.Effects(f) {
		addDetail("Effect", prose, effect)
	}
	addDetail("Note", prose, view.WhyNoEffects(f))
	addDetail("Source", code, view.Source(f))
	addDetail("By", prose, view.Author(f))
	addDetail("Because", prose, view.Excuse(f))
	addDetail("Baseline", prose, view.Novelty(f))

	if f.Diff != "" {
		text += diffBlock(f.Diff)
	}
	return text
}

// diffBlock returns the first lines of a diff as a block of code.
func diffBlock(diff string) string {
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	if omitted := len(lines) - maxDiffLines; omitted > 0 {
		lines = append(lines[:maxDiffLines], "… and "+view.Count(omitted, "more line"))
	}

	for i, line := range lines {
		lines[i] = escaper.Line(line)
	}
	return codeBlock("diff", lines...)
}

// coversSentence names the findings that a fix covers, or returns "" if it covers only one.
func coversSentence(a fix.Advice) string {
	if len(a.Covers) == 0 {
		return ""
	}
	return " It covers " + code(view.Covers(a.Covers)) + "."
}

// adviceItems returns list items for a fix, for the fields that it leaves to be restored by hand, and for its alternative.
func adviceItems(a fix.Advice) string {
	var text string
	if a.Caution != "" {
		text = "- **First.** " + prose(a.Caution) + "\n"
	}
	if a.Text != "" {
		text += "- **Fix.** " + prose(a.Text) + coversSentence(a) + "\n"
	}
	switch {
	case len(a.Command) > maxCommandBytes:
		text += "  The command is too long to show here. The HTML report has it, and `--show-commands` prints it.\n"
	case a.Command != "":
		text += codeBlock("sh", a.Command)
	}

	for _, u := range a.Unrestored[:min(len(a.Unrestored), maxUnrestored)] {
		text += "- **" + fix.Label(u) + ".** " + code(u.Field) + ": " + prose(u.Reason) + "\n"
	}
	if more := len(a.Unrestored) - maxUnrestored; more > 0 {
		text += "- **Not patched.** " + view.Count(more, "more field") + ", which the JSON report lists.\n"
	}

	if a.Rollback != nil {
		text += "- **Or.** " + prose(a.Rollback.Text) + coversSentence(*a.Rollback) + "\n"
		text += codeBlock("sh", a.Rollback.Command)
	}
	return text
}
