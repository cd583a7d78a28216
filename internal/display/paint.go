package display

import "strings"

// Style is the parameter of an ANSI colour sequence.
type Style string

// The styles use the terminal's own palette, so that they suit light and dark backgrounds.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Cyan    Style = "36"
	BoldRed Style = "1;31"
)

// Painter prepares text for a terminal. The zero value only escapes it.
type Painter struct {
	// Color turns the styles on.
	Color bool
}

// Paint returns s escaped, and in a style if colour is on.
func (p Painter) Paint(style Style, s string) string {
	s = Escape(s)
	if !p.Color || style == Plain || s == "" {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}

// diffStyles holds the style of a diff's line by its first character.
var diffStyles = map[byte]Style{'+': Green, '-': Red, '@': Cyan, '\\': Faint}

// Diff returns the lines of a unified diff, each painted in the style of its kind.
func (p Painter) Diff(diff string) []string {
	var lines []string
	for line := range strings.Lines(diff) {
		lines = append(lines, p.Paint(diffStyles[line[0]], strings.TrimSuffix(line, "\n")))
	}
	return lines
}
