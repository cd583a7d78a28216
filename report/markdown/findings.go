package markdown

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

const (
	// maxFindings is more than fit a comment, since each takes over 20 bytes. It spares wording all of a large report.
	maxFindings  = display.MaxCommentBytes / 20
	maxDiffLines = 40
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
func worstFindings(r *report.Report, layout view.Layout, room int) string {
	parts := findingParts(r, layout)
	text, omitted := display.FitMarkdown(parts, room)
	if omitted == 0 {
		return text
	}

	const note = "**The worst %d findings are shown and %d left out.** The JSON and HTML reports have them all, and each fix.\n\n"
	text, _ = display.FitMarkdown(parts, room-len(fmt.Sprintf(note, len(r.Findings), len(r.Findings))))
	shown := len(findingMark.FindAllStringIndex(text, -1))
	return fmt.Sprintf(note, shown, len(r.Findings)-shown) + text
}

// findingParts returns each finding and fix under its release, ranked within the whole report. Cutting the groups short
// instead would let one release's many labels push out another's critical finding.
func findingParts(r *report.Report, layout view.Layout) []display.MarkdownPart {
	worstFirst := view.WorstFirst(r.Findings)
	ranks := map[*report.Finding]int{}
	for i, f := range worstFirst[:min(len(worstFirst), maxFindings)] {
		ranks[f] = i
	}

	var parts []display.MarkdownPart
	for _, group := range layout.Groups {
		ofRelease := &display.MarkdownSection{
			Heading: fmt.Sprintf("### %s\n\nRelease: %s\n\n", code(group.Name), prose(group.About)), Ending: "\n",
		}
		for _, f := range group.Findings {
			if rank, mayFit := ranks[f.Finding]; mayFit {
				parts = append(parts, display.MarkdownPart{Rank: rank, Section: ofRelease, Text: findingItem(f)})
			}
		}

		// A fix is as important as its worst finding, and is never shown without the cautions.
		fixes := &display.MarkdownSection{Parent: ofRelease}
		for _, f := range group.Fixes {
			if f.Step.First == nil {
				fixes.Heading += fixItem(f)
			} else if rank, mayFit := ranks[f.Step.First]; mayFit {
				parts = append(parts, display.MarkdownPart{Rank: rank, Section: fixes, Text: fixItem(f)})
			}
		}
	}
	return parts
}

// findingMark begins the item of each finding, and no other line.
var findingMark = regexp.MustCompile(`(?m)^- [^\x00-\x7f]`)

// findingItem returns a finding as a list item, with its details in a nested list.
func findingItem(f view.Finding) string {
	lines := []string{fmt.Sprintf("- %s **%s** %s %s (%s)", severityIcons[f.Severity], f.Severity, code(f.ShortID), words(f.Title), prose(f.Check))}
	for _, line := range f.Lines {
		lines = append(lines, "  - "+words(line))
	}

	text := strings.Join(lines, "\n") + "\n"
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

// fixItem returns a fix as a list item, with its command.
func fixItem(f view.Fix) string {
	text := "- **" + f.Label + "**" + words(f.Line) + "\n"
	switch command := f.Command; {
	case len(command) > maxCommandBytes:
		text += "  The command is too long to show here. The HTML report has it, and `--show-commands` prints it.\n"
	case command != "":
		text += codeBlock("sh", command)
	}
	return text
}
