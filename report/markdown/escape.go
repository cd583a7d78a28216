package markdown

import (
	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report/internal/view"
)

// maxLineRunes is the length at which a name, a value or a line of a diff is cut.
const maxLineRunes = 400

var escaper = display.MarkdownEscaper{
	Shorten: func(line string) string { return view.Clip(line, maxLineRunes) },
}

// code returns text from a report as a code span.
func code(text string) string {
	return escaper.Code(text)
}

// prose returns a sentence from a report as it is if that is safe, and otherwise as a code span.
func prose(text string) string {
	if len(text) <= maxLineRunes && display.IsPlainMarkdown(text) {
		return text
	}
	return code(text)
}

func words(line view.Line) string {
	return line.Write(code, prose)
}

// codeBlock returns escaped lines as a block of code, indented to belong to the list item before it.
func codeBlock(language string, lines ...string) string {
	return display.CodeBlock("  ", language, lines)
}
