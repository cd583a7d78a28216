package sarif

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

const (
	// maxMessage is the length past which GitLab before 19.5 drops a result, in characters.
	maxMessage = 1024
	// maxLine is in characters after escaping. Two such lines fit a message.
	maxLine = 480
)

var (
	braces   = strings.NewReplacer("{", "{{", "}", "}}")
	brackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// line makes one line of a message, in which a brace would open a placeholder and "[a](b)" would be a link. Brackets
// that make no link stay as they are, since not every dashboard undoes the escape.
func line(s string) string {
	s = terminal.Escape(s)
	for limit := maxLine; ; limit -= limit / 10 {
		escaped := view.Clip(s, limit)
		if strings.Contains(escaped, "](") {
			escaped = brackets.Replace(escaped)
		}
		escaped = braces.Replace(escaped)
		if length(escaped) <= maxLine {
			return escaped
		}
	}
}

func length(s string) int { return utf8.RuneCountInString(s) }

// severityLine is in each message, since DefectDojo also takes two findings with the same text for one.
func severityLine(severity report.Severity) string { return "Severity: " + string(severity) }

func findingMessage(f *report.Finding, advice fix.Advice, byHand string) string {
	var details []string
	add := func(label, text string) {
		if text != "" {
			details = append(details, line(label+text))
		}
	}
	add("By: ", view.Author(f))
	add("Restore it by hand: ", byHand)
	if expected, actual, ok := view.Sides(f); ok {
		add("Expected: ", view.Clip(expected, 150))
		add("Actual: ", view.Clip(actual, 150))
	}
	add("Effects: ", strings.Join(view.Effects(f), "; "))
	add("Keys: ", strings.Join(f.ChangedKeys, ", "))
	for text := range strings.Lines(f.Diff) {
		add("", strings.TrimSuffix(text, "\n"))
	}
	add("Baseline: ", view.Novelty(f))
	add("The fix covers: ", view.Covers(advice.Covers))

	// What has changed goes before the command, which the result's properties hold too.
	const cut = "\n…"
	message := line(f.Message) + "\n" + severityLine(f.Severity)
	ending := fixLines(advice, maxMessage-length(message+"\n"+strings.Join(details, "\n")+cut))
	for _, detail := range details {
		if length(message+"\n"+detail+cut+ending) > maxMessage {
			return message + cut + ending
		}
		message += "\n" + detail
	}
	return message + ending
}

// fixLines shows a command only if it has room, and needs no escape: a cut or an escape would change what a shell makes of it.
func fixLines(advice fix.Advice, room int) string {
	const elsewhere = "The result's \"fix\" property has the command."
	whole := "\n" + line(cmp.Or(advice.PipedText, advice.Text)) + "\n" + cmp.Or(advice.Piped, advice.Command)
	switch {
	case advice.Text == "":
		return ""
	case advice.Command == "":
		return "\n" + line(advice.Text)
	case !strings.ContainsAny(cmp.Or(advice.Piped, advice.Command), `{}[]\`) && length(whole) <= room:
		return whole
	default:
		return "\n" + line(view.Clip(advice.Text, maxLine/2)) + "\n" + elsewhere
	}
}
