package diff

import (
	"strings"
)

// TextSide is one of the two texts of a diff.
type TextSide struct {
	// Text is what is compared.
	Text string
	// Shown is what is printed: the text after masking, with the same lines in the same places.
	Shown string
}

// Unified returns the hunks that lead from one text to the other, with that many lines of context, and without file
// headers. It compares the texts and prints the shown lines, so a change to a masked line still appears.
func Unified(from, to TextSide, context int) string {
	fromLines := strings.Split(from.Shown, "\n")
	toLines := strings.Split(to.Shown, "\n")
	finalBreakDiffers := strings.HasSuffix(from.Text, "\n") != strings.HasSuffix(to.Text, "\n")

	show := func(line Line) string {
		var shown string
		switch line.Sign {
		case LineRemoved:
			shown = fromLines[line.From]
		case LineAdded:
			shown = toLines[line.To]
		default:
			shown = preferMasked(fromLines[line.From], toLines[line.To], line.Text)
		}

		// That a text ends without a line break is worth a remark only if the other does not.
		if finalBreakDiffers && line.Sign != LineUnchanged && !strings.HasSuffix(line.Text, "\n") {
			return shown
		}
		return shown + "\n"
	}

	hunks := Hunks(Lines(from.Text, to.Text), context)
	for _, hunk := range hunks {
		for i, line := range hunk {
			hunk[i].Text = show(line)
		}
	}
	return FormatHunks(hunks)
}

// preferMasked returns one of the two shown forms of an unchanged line: the masked one, if only one side masks it.
func preferMasked(from, to, original string) string {
	if from == strings.TrimSuffix(original, "\n") {
		return to
	}
	return from
}
