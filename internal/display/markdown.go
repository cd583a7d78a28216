package display

import (
	"html"
	"regexp"
	"strings"
)

// This file puts text into GitHub-flavoured Markdown, so that it stays text. It does so with code spans, and not with
// backslashes. GitHub looks for @mentions and #references after it has removed the backslashes, everywhere but in code. The
// results are not safe in a table's cell, where a "|" counts even inside code.

// MarkdownEscaper shows untrusted text on one line of bounded length.
type MarkdownEscaper struct {
	// Shorten cuts a line that is too long for the document, and returns any other as it is. It must be set.
	Shorten func(line string) string
}

// Line returns a text as one line of a [CodeBlock]. Outside one, it would still be read as Markdown.
func (e MarkdownEscaper) Line(text string) string {
	return e.Shorten(Escape(text))
}

// Code returns a text as a code span.
func (e MarkdownEscaper) Code(text string) string {
	text = e.Line(text)
	fence := fenceFor(text, 1)

	// Markdown strips one space from each end of a span. The padding keeps the text's own spaces, and keeps its backticks
	// apart from the fence.
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return fence + text + fence
}

// HTMLCode is Code for a place where HTML is read and Markdown is not, such as a <summary>.
func (e MarkdownEscaper) HTMLCode(text string) string {
	return "<code>" + html.EscapeString(e.Line(text)) + "</code>"
}

// plainSentence matches a text that has no mark-up, and nothing of which GitHub makes a mention or an emoji. Of links,
// it lets through only those that begin with "www.".
var plainSentence = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9 ,.;'"()/=·-]|:[ 0-9])*:?$`)

// IsPlainMarkdown reports whether a text is shown as it is without any escaping.
func IsPlainMarkdown(text string) bool {
	return plainSentence.MatchString(text) && !strings.Contains(strings.ToLower(text), "www.")
}

// CodeBlock returns a fenced block of code, with each of its lines indented. No line can close the fence. The lines must
// have no control characters, as after [MarkdownEscaper.Line]; they are not shortened, so that a command stays whole.
func CodeBlock(indent, language string, lines []string) string {
	fence := fenceFor(strings.Join(lines, "\n"), 3)

	var block strings.Builder
	block.WriteString(indent + fence + language + "\n")
	for _, line := range lines {
		block.WriteString(indent + line + "\n")
	}
	block.WriteString(indent + fence + "\n")
	return block.String()
}

var backticks = regexp.MustCompile("`+")

// fenceFor returns a run of at least minLength backticks that is longer than any run in a text.
func fenceFor(text string, minLength int) string {
	length := minLength
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}
