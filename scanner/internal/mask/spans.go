package mask

import "strings"

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// cover returns the text with a mark in place of the spans, which can overlap and reach beyond it. It keeps line breaks.
func cover(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	// Counting where spans open and close keeps the work linear however they overlap.
	opened := make([]int32, len(text)+1)
	for _, s := range spans {
		opened[min(max(s.start, 0), len(text))]++
		opened[min(max(s.end, 0), len(text))]--
	}

	var out strings.Builder
	var depth int32
	wasHidden := false
	for i := range len(text) {
		depth += opened[i]
		isHidden := depth > 0 && text[i] != '\n'
		switch {
		case !isHidden:
			out.WriteByte(text[i])
		case !wasHidden:
			out.WriteString(redacted)
		}
		wasHidden = isHidden
	}
	return out.String()
}

// hideSpans hides the spans of a text in its lines, which can have been masked in other ways already.
func hideSpans(lines []string, text string, spans []span) {
	if len(spans) == 0 {
		return
	}
	original := strings.Split(text, "\n")
	for i, covered := range strings.Split(cover(text, spans), "\n") {
		switch {
		case covered == original[i]:
		case lines[i] == original[i]:
			lines[i] = covered
		default:
			lines[i] = withBoth(original[i], lines[i], covered)
		}
	}
}

// withBoth returns a line with all hidden that either of two masked forms of it hides.
func withBoth(line, one, other string) string {
	return cover(line, append(hiddenIn(line, one), hiddenIn(line, other)...))
}

// hiddenIn returns the spans of a line that a masked form of it lacks. A part between two marks could be from several
// places, so it counts as hidden unless the line has it only once there.
func hiddenIn(line, masked string) (spans []span) {
	// Each part costs a search of the line.
	const maxParts = 20
	parts := strings.Split(masked, redacted)
	if len(parts) == 1 {
		return []span{{0, len(line)}}
	}
	start := len(parts[0])
	end := max(start, len(line)-len(parts[len(parts)-1]))

	for _, part := range parts[1:min(len(parts)-1, maxParts)] {
		if start >= end || part == "" || strings.Count(line[start:end], part) != 1 {
			break
		}
		at := start + strings.Index(line[start:end], part)
		spans = append(spans, span{start, at})
		start = at + len(part)
	}
	return append(spans, span{start, end})
}
