package diff

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Sign is the character that begins a line of a unified diff.
type Sign byte

// The signs of a unified diff.
const (
	LineUnchanged Sign = ' '
	LineAdded     Sign = '+'
	LineRemoved   Sign = '-'
)

var signs = map[udiff.OpKind]Sign{udiff.Equal: LineUnchanged, udiff.Insert: LineAdded, udiff.Delete: LineRemoved}

// Line is one line of a diff.
type Line struct {
	Sign Sign
	// Text ends in a line break, unless it is the last line of a text that does not.
	Text string
	// From and To count the lines of the first and of the second text that come before this one.
	From, To int
	// IsWithheld makes the context of a hunk stop short of this line. It is for the caller to set.
	IsWithheld bool
}

// end returns the From and To of whatever follows a line.
func (l Line) end() (from, to int) {
	switch l.Sign {
	case LineAdded:
		return l.From, l.To + 1
	case LineRemoved:
		return l.From + 1, l.To
	default:
		return l.From + 1, l.To + 1
	}
}

// Lines returns every line of two texts, in the order of a diff. It returns none if the texts are the same.
func Lines(from, to string) []Line {
	// With this much context, there is one hunk that takes in the whole text.
	unified, err := udiff.ToUnifiedDiff("", "", from, udiff.Lines(from, to), strings.Count(from, "\n")+1)
	if err != nil {
		panic(err) // the edits are the library's own
	}

	var lines []Line
	var next Line
	for _, hunk := range unified.Hunks {
		for _, line := range hunk.Lines {
			next.Sign, next.Text = signs[line.Kind], line.Content
			lines = append(lines, next)
			next.From, next.To = next.end()
		}
	}
	return lines
}

// Hunk is a run of lines of a diff, at least one of which is changed.
type Hunk []Line

// Hunks returns the changed lines, with up to context unchanged ones on each side. The library's own hunks would not do, since
// their context cannot stop short of a line.
func Hunks(lines []Line, context int) []Hunk {
	isQuoted := make([]bool, len(lines))
	for _, inOneDirection := range []iter.Seq2[int, Line]{slices.All(lines), slices.Backward(lines)} {
		contextLeft := 0
		for i, line := range inOneDirection {
			switch {
			case line.Sign != LineUnchanged:
				isQuoted[i], contextLeft = true, context
			case line.IsWithheld:
				contextLeft = 0
			case contextLeft > 0:
				isQuoted[i] = true
				contextLeft--
			}
		}
	}

	var hunks []Hunk
	for i, line := range lines {
		switch {
		case !isQuoted[i]:
		case i > 0 && isQuoted[i-1]:
			hunks[len(hunks)-1] = append(hunks[len(hunks)-1], line)
		default:
			hunks = append(hunks, Hunk{line})
		}
	}
	return hunks
}

// FormatHunks returns hunks as a unified diff, without file headers.
func FormatHunks(hunks []Hunk) string {
	var out strings.Builder
	for _, hunk := range hunks {
		fromEnd, toEnd := hunk[len(hunk)-1].end()
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", lineRange(hunk[0].From, fromEnd), lineRange(hunk[0].To, toEnd))

		for _, line := range hunk {
			out.WriteByte(byte(line.Sign))
			out.WriteString(line.Text)
			if !strings.HasSuffix(line.Text, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	return out.String()
}

// lineRange formats the lines from start up to end, which count from 0, for a hunk's header. An empty range is named by
// the line before it.
func lineRange(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}
