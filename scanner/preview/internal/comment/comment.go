// Package comment assembles a pull-request comment in GitHub-flavoured Markdown, within the size that GitHub accepts.
//
// A [Comment] takes ranked parts, and leaves out the least important ones that do not fit. It does not escape them: text
// from a chart or a cluster must come through [Code], [HTMLCode] or [Fold].
package comment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/gfm"
)

const omissionNote = "_%d more parts do not fit a comment. The text and JSON formats have them._\n"

// Comment is a sequence of parts in Markdown. The zero value is empty.
type Comment struct {
	parts []*part
	// current is the section that new parts go to. It is nil before the first call of Section.
	current *section
}

type section struct {
	heading string
}

type part struct {
	rank    int
	section *section
	text    string
}

// Section starts a section. Its heading is shown only if one of the parts that follow is.
func (c *Comment) Section(heading string) {
	c.current = &section{heading: heading}
}

// Add appends a part, unless it is empty. A lower rank is more important. Ranks do not change the order of the parts.
func (c *Comment) Add(rank int, text string) {
	if text != "" {
		c.parts = append(c.parts, &part{rank: rank, section: c.current, text: text})
	}
}

// String returns the most important parts that fit, and then says how many do not.
func (c *Comment) String() string {
	fits := c.partsThatFit()

	var text strings.Builder
	started := map[*section]bool{}
	for _, p := range c.parts {
		if fits[p] {
			text.WriteString(p.withHeading(started))
			started[p.section] = true
		}
	}

	if omitted := len(c.parts) - len(fits); omitted > 0 {
		return text.String() + fmt.Sprintf(omissionNote, omitted)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// partsThatFit picks parts by rank while there is room. A part that is too large does not keep out a smaller, later one.
func (c *Comment) partsThatFit() map[*part]bool {
	byRank := slices.Clone(c.parts)
	slices.SortStableFunc(byRank, func(a, b *part) int { return cmp.Compare(a.rank, b.rank) })

	fits := map[*part]bool{}
	started := map[*section]bool{}
	room := gfm.MaxCommentBytes - len(fmt.Sprintf(omissionNote, len(c.parts)))
	for _, p := range byRank {
		size := len(p.withHeading(started))
		if size > room {
			continue
		}

		fits[p] = true
		started[p.section] = true
		room -= size
	}
	return fits
}

// withHeading returns the part's text, after its section's heading unless that section has been started.
func (p *part) withHeading(started map[*section]bool) string {
	if p.section == nil || started[p.section] {
		return p.text
	}
	return p.section.heading + p.text
}
