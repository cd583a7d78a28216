// Package comment puts together GitHub-flavoured Markdown that fits a comment, and in which foreign text stays text.
package comment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxSize leaves a workflow room for a line of its own in a GitHub comment, which takes 65,536 characters.
const maxSize = 65000

const omission = "_%d more parts do not fit a comment. The text and JSON formats have them._\n"

// Comment is parts of Markdown in order. The zero value is empty.
type Comment struct {
	parts []part
	// headings holds the text before each section after the first.
	headings []string
}

type part struct {
	rank, section int
	text          string
}

// Section puts the parts that follow under a heading, which is shown only with one of them.
func (c *Comment) Section(heading string) { c.headings = append(c.headings, heading) }

// Add adds a part, unless it is empty. A lower rank is more important.
func (c *Comment) Add(rank int, text string) {
	if text != "" {
		c.parts = append(c.parts, part{rank: rank, section: len(c.headings), text: text})
	}
}

// String returns the most important parts that fit, and says how many do not.
func (c *Comment) String() string {
	headings := append([]string{""}, c.headings...)
	fits, left := c.choose(headings)

	var text strings.Builder
	for i, p := range c.parts {
		if fits[i] {
			text.WriteString(headings[p.section] + p.text)
			headings[p.section] = ""
		}
	}
	if left > 0 {
		return text.String() + fmt.Sprintf(omission, left)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// choose returns which parts fit, and how many are left.
func (c *Comment) choose(headings []string) (fits []bool, left int) {
	order := make([]int, len(c.parts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(c.parts[a].rank, c.parts[b].rank) })

	unpaid := slices.Clone(headings)
	fits = make([]bool, len(c.parts))
	room := maxSize - len(fmt.Sprintf(omission, len(c.parts)))
	for _, i := range order {
		p := c.parts[i]
		size := len(unpaid[p.section]) + len(p.text)
		if size > room {
			left++
			continue
		}
		fits[i] = true
		room -= size
		unpaid[p.section] = ""
	}
	return fits, left
}
