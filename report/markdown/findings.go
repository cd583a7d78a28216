package markdown

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

const (
	maxDiffLines  = 40
	maxUnrestored = 10
)

var dots = map[report.Severity]string{report.Critical: "🟣", report.High: "🔴", report.Medium: "🟠", report.Low: "🔵", report.Info: "⚪"}

// findings shows the n worst in their groups. Cutting the groups short instead would let one release's many labels
// push out another's critical finding.
func findings(groups []view.Group, worst []*report.Finding, n int) string {
	shown := map[*report.Finding]bool{}
	for _, f := range worst[:n] {
		shown[f] = true
	}
	var b strings.Builder
	if n < len(worst) {
		fmt.Fprintf(&b, "**The worst %d findings are shown and %d left out.** The JSON and HTML reports have them all.\n\n", n, len(worst)-n)
	}
	for _, g := range groups {
		if !shown[g.Objects[0].Findings[0]] {
			continue
		}
		fmt.Fprintf(&b, "### %s\n\nRelease: %s\n\n", code(g.Name), prose(g.About))
		for _, object := range g.Objects {
			if !shown[object.Findings[0]] {
				continue
			}
			fmt.Fprintf(&b, "#### %s\n\n", code(object.Name))
			for _, f := range object.Findings {
				if shown[f] {
					b.WriteString(finding(f))
				}
			}
			b.WriteString(advice(object.Fix) + "\n")
		}
	}
	return b.String()
}

func finding(f *report.Finding) string {
	headline := prose(f.Message)
	if view.Field(f) != "" {
		headline = code(f.Field)
	}
	text := fmt.Sprintf("- %s **%s** %s (%s)\n", dots[f.Severity], f.Severity, headline, prose(f.Check))
	detail := func(label string, show func(string) string, value string) {
		if value != "" {
			text += "  - " + label + ": " + show(value) + "\n"
		}
	}
	if expected, actual, ok := view.Sides(f); ok {
		detail("Expected", code, expected)
		detail("Actual", code, actual)
	}
	detail("Keys", code, strings.Join(f.ChangedKeys, ", "))
	for _, effect := range view.Effects(f) {
		detail("Effect", prose, effect)
	}
	detail("Note", prose, view.Remark(f))
	detail("Source", code, view.Source(f))
	detail("By", prose, view.Author(f))
	detail("Baseline", prose, view.Novelty(f))
	if lines := (terminal.Painter{}).Diff(f.Diff); len(lines) > 0 {
		if len(lines) > maxDiffLines {
			lines = append(lines[:maxDiffLines], "… and "+view.Count(len(lines)-maxDiffLines, "more line"))
		}
		for i, line := range lines {
			lines[i] = view.Clip(line, maxLine)
		}
		text += block("diff", lines...)
	}
	return text
}

func covers(a fix.Advice) string {
	if len(a.Covers) == 0 {
		return ""
	}
	return " It covers " + code(view.Covers(a.Covers)) + "."
}

func advice(a fix.Advice) string {
	var text string
	if a.Text != "" {
		text = "- **Fix.** " + prose(a.Text) + covers(a) + "\n"
	}
	if a.Command != "" {
		text += block("sh", a.Command)
	}
	for _, u := range a.Unrestored[:min(len(a.Unrestored), maxUnrestored)] {
		text += "- **By hand.** " + code(u.Field) + ": " + prose(u.Reason) + "\n"
	}
	if more := len(a.Unrestored) - maxUnrestored; more > 0 {
		text += "- **By hand.** " + view.Count(more, "more field") + ", which the JSON report lists.\n"
	}
	if a.Rollback != nil {
		text += "- **Or.** " + prose(a.Rollback.Text) + covers(*a.Rollback) + "\n" + block("sh", a.Rollback.Command)
	}
	return text
}
