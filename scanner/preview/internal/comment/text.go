package comment

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
)

// The sizes are in bytes. They keep one long thing from crowding out the rest.
const (
	maxLine = 1000
	maxList = 12000
	maxFold = 16000
)

var backticks = regexp.MustCompile("`+")

// Code shows foreign text as a code span. Backslashes would not do: GitHub finds @mentions and #references after it has
// removed them, everywhere but in code.
func Code(text string) string {
	text = clip(terminal.Escape(text))
	fence := fenceFor(text, 1)
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Tag is Code for the title of a fold, where HTML is read and Markdown is not.
func Tag(text string) string {
	return "<code>" + html.EscapeString(clip(terminal.Escape(text))) + "</code>"
}

// List returns as many items of Markdown as fit a list, and counts the rest.
func List(items []string) string {
	var list strings.Builder
	for i, item := range items {
		if list.Len()+len(item) > maxList {
			fmt.Fprintf(&list, "- … and %d more\n", len(items)-i)
			break
		}
		list.WriteString("- " + item + "\n")
	}
	if len(items) > 0 {
		list.WriteString("\n")
	}
	return list.String()
}

// Fold returns foreign lines as a block of code that opens from a title in HTML.
func Fold(title, language, lines string) string {
	if lines == "" {
		return "<p>" + title + "</p>\n\n"
	}
	var body strings.Builder
	all := strings.Split(strings.TrimSuffix(lines, "\n"), "\n")
	for i, line := range all {
		if body.Len() > maxFold {
			fmt.Fprintf(&body, "… and %d more lines\n", len(all)-i)
			break
		}
		body.WriteString(clip(terminal.Escape(line)) + "\n")
	}
	fence := fenceFor(body.String(), 3)
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s%s\n%s%s\n\n</details>\n\n", title, fence, language, body.String(), fence)
}

func clip(text string) string {
	if len(text) <= maxLine {
		return text
	}
	return strings.ToValidUTF8(text[:maxLine], "") + "…"
}

// fenceFor returns a run of backticks that is longer than any in a text.
func fenceFor(text string, length int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}
