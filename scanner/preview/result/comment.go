package result

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
)

// These limits keep one long line or list from crowding out the rest of a comment.
const (
	maxLineBytes = 1000
	maxListBytes = 12000
)

// escaper is what all text from a chart or a cluster must pass.
var escaper = display.MarkdownEscaper{Shorten: shorten}

func shorten(line string) string {
	if len(line) <= maxLineBytes {
		return line
	}
	return strings.ToValidUTF8(line[:maxLineBytes], "") + "…"
}

// comment collects the parts of a pull-request comment.
type comment struct {
	parts []display.MarkdownPart
	// section is where new parts go.
	section *display.MarkdownSection
}

func (c *comment) add(rank int, text string) {
	c.parts = append(c.parts, display.MarkdownPart{Rank: rank, Section: c.section, Text: text})
}

// addMessages adds a heading over a list of messages, if there are any. It shows each as code, since a message can quote the
// cluster.
func (c *comment) addMessages(rank int, heading string, messages []string) {
	if len(messages) > 0 {
		c.add(rank, heading+"\n\n"+display.MarkdownList(messages, escaper.Code, maxListBytes, ""))
	}
}

// String returns the most important parts that fit, and then says how many do not.
func (c *comment) String() string {
	const note = "_%d more parts do not fit a comment. The text and JSON formats have them._\n"
	text, omitted := display.FitMarkdown(c.parts, display.MaxCommentBytes-len(fmt.Sprintf(note, len(c.parts))))
	if omitted > 0 {
		return text + fmt.Sprintf(note, omitted)
	}
	return strings.TrimSuffix(text, "\n")
}
