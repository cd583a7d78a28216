package sarif

import (
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

const (
	// maxMessage is GitLab's limit, in characters. Counting bytes errs on the safe side.
	maxMessage = 2048
	// maxLine is in characters before escaping, which can double them. Two such lines fit a message.
	maxLine = 500
)

var (
	braces   = strings.NewReplacer("{", "{{", "}", "}}")
	brackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// line makes one line of a message, in which a brace would open a placeholder and "[a](b)" would be a link. Brackets
// that make no link stay as they are, since not every dashboard undoes the escape.
func line(s string) string {
	s = view.Clip(terminal.Escape(s), maxLine)
	if strings.Contains(s, "](") {
		s = brackets.Replace(s)
	}
	return braces.Replace(s)
}

func findingMessage(f *report.Finding, advice fix.Advice, byHand string) string {
	var details []string
	add := func(label, text string) {
		if text != "" {
			details = append(details, line(label+text))
		}
	}
	add("Baseline: ", view.Novelty(f))
	add("Field: ", f.Field)
	add("By: ", view.Author(f))
	add("The fix covers: ", view.Covers(advice.Covers))
	add("Restore it by hand: ", byHand)
	if expected, actual, ok := view.Sides(f); ok {
		add("Expected: ", view.Clip(expected, 300))
		add("Actual: ", view.Clip(actual, 300))
	}
	add("Effects: ", strings.Join(view.Effects(f), "; "))
	add("Keys: ", strings.Join(f.ChangedKeys, ", "))
	for text := range strings.Lines(f.Diff) {
		add("", strings.TrimSuffix(text, "\n"))
	}

	const cut = "\n…"
	message, ending := line(f.Message), fixLines(advice)
	if len(message)+len(cut)+len(ending) > maxMessage {
		ending = ""
	}
	for _, detail := range details {
		if len(message)+1+len(detail)+len(cut)+len(ending) > maxMessage {
			return message + cut + ending
		}
		message += "\n" + detail
	}
	return message + ending
}

// fixLines shows a command only if it needs no escape and no cut: either would change what a shell makes of it.
func fixLines(advice fix.Advice) string {
	if advice.Piped != "" {
		advice.Text, advice.Command = advice.PipedText, advice.Piped
	}
	switch {
	case advice.Text == "":
		return ""
	case advice.Command == "":
		return "\n" + line(advice.Text)
	case strings.ContainsAny(advice.Command, `{}[]\`) || len(advice.Command) > maxMessage/2:
		return "\n" + line(advice.Text) + " The command that puts this right is in the result's \"fix\" property."
	default:
		return "\n" + line(advice.Text) + "\n" + advice.Command
	}
}
