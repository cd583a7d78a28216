package comment

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/gfm"
)

// These limits keep one long line, list or diff from crowding out the rest of a comment.
const (
	maxLineBytes = 1000
	maxListBytes = 12000
	maxFoldBytes = 16000
)

var escaper = gfm.Escaper{Shorten: shorten}

func shorten(line string) string {
	if len(line) <= maxLineBytes {
		return line
	}
	return strings.ToValidUTF8(line[:maxLineBytes], "") + "…"
}

// Code returns untrusted text as a code span.
func Code(text string) string {
	return escaper.Code(text)
}

// HTMLCode is Code for the title of a [Fold], where HTML is read and Markdown is not.
func HTMLCode(text string) string {
	return escaper.HTMLCode(text)
}

// List returns a bulleted list of as many items as fit, and counts the rest. The items are Markdown, and are not escaped.
func List(items []string) string {
	if len(items) == 0 {
		return ""
	}

	var list strings.Builder
	for i, item := range items {
		if list.Len()+len(item) > maxListBytes {
			fmt.Fprintf(&list, "- … and %d more\n", len(items)-i)
			break
		}
		list.WriteString("- " + item + "\n")
	}
	return list.String() + "\n"
}

// Fold returns untrusted text as a block of code that is collapsed under a title. Without text it returns only the
// title. The title is HTML, and is not escaped.
func Fold(title, language, text string) string {
	if text == "" {
		return "<p>" + title + "</p>\n\n"
	}

	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	var shown []string
	size := 0
	for i, line := range lines {
		if size > maxFoldBytes {
			shown = append(shown, fmt.Sprintf("… and %d more lines", len(lines)-i))
			break
		}
		escaped := escaper.Line(line)
		shown = append(shown, escaped)
		size += len(escaped) + len("\n")
	}
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n</details>\n\n", title, gfm.CodeBlock("", language, shown))
}
