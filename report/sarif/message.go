package sarif

import (
	"strings"
	"unicode/utf8"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

// The limits are in characters.
const (
	// maxMessage is the length past which GitLab before 19.5 drops a result.
	maxMessage = 1024
	// maxLine is the length of a line after escaping. Two such lines fit a message.
	maxLine = 480
	// maxValue is the length at which an expected or actual value is cut.
	maxValue = 150
)

var (
	braceEscaper   = strings.NewReplacer("{", "{{", "}", "}}")
	bracketEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// messageLine returns a text as one line of a message, escaped and cut to maxLine.
//
// In SARIF a brace opens a placeholder, and "[a](b)" is a link even in plain text. Brackets that make no link stay as they
// are, since not every dashboard undoes the escape.
func messageLine(text string) string {
	text = display.Escape(text)

	// Cutting after escaping could split an escape. So the text is cut first, shorter each time, until it fits.
	for limit := maxLine; ; limit -= limit / 10 {
		line := view.Clip(text, limit)
		if strings.Contains(line, "](") {
			line = bracketEscaper.Replace(line)
		}
		line = braceEscaper.Replace(line)

		if utf8.RuneCountInString(line) <= maxLine {
			return line
		}
	}
}

// severityLine returns the line that states a finding's severity. Each message has it, since DefectDojo takes two findings
// with the same text for one, and would miss a rise in severity.
func severityLine(severity report.Severity) string {
	return "Severity: " + string(severity)
}

// findingMessage returns the message of a finding's result: its own message, its severity, as many details as fit, and
// the fix. byHand says why the patch leaves the finding's field out, if it does.
func findingMessage(f *report.Finding, advice fix.Advice, byHand string) string {
	const cutMark = "\n…"
	message := messageLine(f.Message) + "\n" + severityLine(f.Severity)
	details := detailLines(f, advice, byHand)

	// The command gets only the room that the details leave, since the result's properties hold it too.
	room := maxMessage - utf8.RuneCountInString(message+"\n"+strings.Join(details, "\n")+cutMark)
	ending := fixLines(advice, room)

	for _, detail := range details {
		longer := message + "\n" + detail
		if utf8.RuneCountInString(longer+cutMark+ending) > maxMessage {
			return message + cutMark + ending
		}
		message = longer
	}
	return message + ending
}

// detailLines returns the escaped details of a finding, the most important first.
func detailLines(f *report.Finding, advice fix.Advice, byHand string) []string {
	var lines []string
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, messageLine(label+text))
		}
	}

	add("First: ", advice.Caution)
	add("By: ", view.Author(f))
	add("", byHand)
	if expected, actual, ok := view.Values(f); ok {
		add("Expected: ", view.Clip(expected, maxValue))
		add("Actual: ", view.Clip(actual, maxValue))
	}
	add("Effects: ", strings.Join(view.Effects(f), "; "))
	add("Keys: ", view.Keys(f))
	for line := range strings.Lines(f.Diff) {
		add("", strings.TrimSuffix(line, "\n"))
	}
	add("Baseline: ", view.Novelty(f))
	add("The fix covers: ", view.Covers(advice.Covers))
	return lines
}

// fixLines returns the end of a message, which says how to fix the finding. It shows the command only if that fits the
// room and needs no escape, since a cut or an escape would change what a shell makes of it.
func fixLines(advice fix.Advice, room int) string {
	if advice.Text == "" {
		return ""
	}
	if advice.Command == "" {
		return "\n" + messageLine(advice.Text)
	}

	withCommand := "\n" + messageLine(advice.Text) + "\n" + advice.Command
	if !strings.ContainsAny(advice.Command, `{}[]\`) && utf8.RuneCountInString(withCommand) <= room {
		return withCommand
	}
	return "\n" + messageLine(view.Clip(advice.Text, maxLine/2)) + "\nThe result's \"fix\" property has the command, and --show-commands prints it."
}
