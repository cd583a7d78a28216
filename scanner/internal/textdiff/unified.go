// Package textdiff says what differs between two texts: as lines, with [Unified], or as the keys of the YAML or JSON that
// they hold, with [ChangedKeys]. It neither masks its result nor bounds its size.
package textdiff

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Side is one of the two texts of a diff.
type Side struct {
	// Text is what is compared.
	Text string
	// Shown is what is printed: the text after masking, with the same lines in the same places.
	Shown string
}

// Unified returns the hunks that lead from one text to the other, with that many lines of context, and without file
// headers. It compares the texts and prints the shown lines, so a change to a masked line still appears.
func Unified(from, to Side, context int) string {
	diff, err := udiff.ToUnifiedDiff("", "", from.Text, udiff.Lines(from.Text, to.Text), context)
	if err != nil {
		panic(err) // the edits are the library's own
	}

	fromLines := strings.Split(from.Shown, "\n")
	toLines := strings.Split(to.Shown, "\n")
	finalBreakDiffers := strings.HasSuffix(from.Text, "\n") != strings.HasSuffix(to.Text, "\n")

	var out strings.Builder
	// gained counts the lines that the hunks so far have added, less those that they have removed. With it, a hunk's start
	// in the second text follows from its start in the first.
	gained := 0
	for _, hunk := range diff.Hunks {
		fromStart := hunk.FromLine - 1
		toStart := fromStart + gained
		fromNext := fromStart
		toNext := toStart

		var body strings.Builder
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Delete:
				body.WriteString("-" + fromLines[fromNext] + "\n")
				fromNext++
			case udiff.Insert:
				body.WriteString("+" + toLines[toNext] + "\n")
				toNext++
			default:
				body.WriteString(" " + preferMasked(fromLines[fromNext], toLines[toNext], line.Content) + "\n")
				fromNext++
				toNext++
			}

			if finalBreakDiffers && line.Kind != udiff.Equal && !strings.HasSuffix(line.Content, "\n") {
				body.WriteString("\\ No newline at end of file\n")
			}
		}

		gained = toNext - fromNext
		fmt.Fprintf(&out, "@@ -%s +%s @@\n%s", LineRange(fromStart, fromNext), LineRange(toStart, toNext), body.String())
	}
	return out.String()
}

// preferMasked returns one of the two shown forms of an unchanged line: the masked one, if only one side masks it.
func preferMasked(from, to, original string) string {
	if from == strings.TrimSuffix(original, "\n") {
		return to
	}
	return from
}

// LineRange formats the lines from start up to end, which count from 0, for a hunk's header. An empty range is named by
// the line before it.
func LineRange(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}
