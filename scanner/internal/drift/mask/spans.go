package mask

import "strings"

// span is the bytes of a text from start up to, but without, end.
type span struct{ start, end int }

// shift returns the span moved by an offset.
func (s span) shift(offset int) span { return span{s.start + offset, s.end + offset} }

// redact returns the text with a mark in place of the spans, which can overlap and reach beyond it. It keeps line breaks.
func redact(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}

	// opened holds, for each offset, how many more spans open than close there. That keeps the work linear however they
	// overlap.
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

// hideSpans hides the spans of a text in lines, which are that text's lines and may be partly masked already.
func hideSpans(lines []string, text string, spans []span) {
	if len(spans) == 0 {
		return
	}

	originals := strings.Split(text, "\n")
	for i, masked := range strings.Split(redact(text, spans), "\n") {
		original := originals[i]
		switch {
		case masked == original:
			// No span touches this line.
		case lines[i] == original:
			lines[i] = masked
		default:
			// Both have hidden something, so hide what either of them does.
			lines[i] = redact(original, append(hiddenSpans(original, lines[i]), hiddenSpans(original, masked)...))
		}
	}
}

// hiddenSpans returns the spans of a line that a masked form of it hides. In doubt it returns more: a part that is shown
// between two marks counts as hidden unless it fits in only one place of the line.
func hiddenSpans(line, masked string) []span {
	const maxParts = 20 // each part costs a search of the line

	shown := strings.Split(masked, redacted)
	if len(shown) == 1 {
		return []span{{0, len(line)}}
	}
	last := len(shown) - 1
	start := len(shown[0])
	end := max(start, len(line)-len(shown[last]))

	var spans []span
	for _, part := range shown[1:min(last, maxParts)] {
		if start >= end || part == "" || strings.Count(line[start:end], part) != 1 {
			break
		}
		partStart := start + strings.Index(line[start:end], part)
		spans = append(spans, span{start, partStart})
		start = partStart + len(part)
	}
	return append(spans, span{start, end})
}
