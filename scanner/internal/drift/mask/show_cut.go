package mask

import (
	"encoding/json"
	"strings"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// The bounds on what one finding shows.
const (
	maxValueBytes  = 2 << 10
	maxDiffBytes   = 16 << 10
	maxLineBytes   = 500
	maxChangedKeys = 50
)

const ellipsis = "…"

// cutValues cuts those of two values that are long, given each with its JSON. A cut value is a text, and holds the part
// where the two first differ.
func cutValues(expected, actual any, expectedJSON, actualJSON json.RawMessage) (cutExpected, cutActual json.RawMessage) {
	from := asText(expected, expectedJSON)
	to := asText(actual, actualJSON)
	start := startOfCut(from, to, maxValueBytes)

	cut := func(text string, whole json.RawMessage) json.RawMessage {
		if len(whole) <= maxValueBytes {
			return whole
		}
		return object.JSON(cutText(text, start, maxValueBytes))
	}
	return cut(from, expectedJSON), cut(to, actualJSON)
}

// asText returns a text as it is, and any other value as its JSON.
func asText(value any, encoded json.RawMessage) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(encoded)
}

// startOfCut returns where to begin a cut of the given length, so that it holds the first difference of two texts. That
// is at their start if the difference comes early, and otherwise a little before the difference.
func startOfCut(a, b string, length int) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}

	if same <= length/2 || a == b {
		return 0
	}
	return same - length/16
}

// cutText returns length bytes of a text from start on, without broken characters, and with an ellipsis at each cut end.
func cutText(text string, start, length int) string {
	end := min(len(text), start+length)
	cut := strings.ToValidUTF8(text[start:end], "")
	if start > 0 {
		cut = ellipsis + cut
	}
	if end < len(text) {
		cut += ellipsis
	}
	return cut
}

// cutDiff bounds a unified diff and each of its lines, and reports whether it cut anything.
func cutDiff(diff string) (cut string, wasCut bool) {
	lines := strings.Split(diff, "\n")
	lines = lines[:len(lines)-1] // the diff ends with a line break
	starts := startsOfCuts(lines)

	var out strings.Builder
	for i, line := range lines {
		if out.Len() > maxDiffBytes {
			return out.String() + " " + ellipsis + "\n", true
		}

		sign := line[:1]
		content := line[1:]
		if len(content) > maxLineBytes {
			content = cutText(content, starts[i], maxLineBytes)
			wasCut = true
		}
		out.WriteString(sign + content + "\n")
	}
	return out.String(), wasCut
}

// startsOfCuts returns where to begin the cut of each line of a diff. It pairs each added line with the removed one that
// it replaces, so that both show the place where they differ.
func startsOfCuts(lines []string) []int {
	starts := make([]int, len(lines))

	// unpaired holds the indexes of the removed lines that wait for an added one.
	var unpaired []int
	for i, line := range lines {
		switch {
		case line[0] == '-':
			unpaired = append(unpaired, i)
		case line[0] == '+' && len(unpaired) > 0:
			removed := unpaired[0]
			unpaired = unpaired[1:]
			starts[i] = startOfCut(lines[removed][1:], line[1:], maxLineBytes)
			starts[removed] = starts[i]
		case line[0] == '\\':
			// "\ No newline at end of file" can stand between the two lines of a pair.
		default:
			unpaired = nil
		}
	}
	return starts
}
