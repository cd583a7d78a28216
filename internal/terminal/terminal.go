// Package terminal makes text from a cluster safe to print, and colours driftscan's own.
package terminal

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Escape returns s as one line in which every character can be seen and none acts. Controls, bidirectional overrides,
// invisible characters and invalid UTF-8 are spelled as Go spells them, and so is the character that would start a
// command of a CI runner. Escaping twice changes nothing more.
func Escape(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case strconv.IsPrint(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
		s = s[size:]
	}
	return defuse(b.String())
}

var (
	// GitHub reads a line that begins with :: as a command. It, Azure and TeamCity look for the others anywhere in a line.
	leadingCommand = regexp.MustCompile(`^( *):(:[^0-9])`)
	inlineCommand  = regexp.MustCompile(`#(#\w*\[)`)
)

func defuse(line string) string {
	if strings.Contains(line, "::") {
		line = leadingCommand.ReplaceAllString(line, `${1}\x3a${2}`)
	}
	if strings.Contains(line, "##") {
		line = inlineCommand.ReplaceAllString(line, `\x23${1}`)
	}
	return line
}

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

// Painter prepares text for a terminal, with or without colour.
type Painter struct{ Color bool }

// Paint escapes s and gives it a style.
func (p Painter) Paint(style Style, s string) string {
	s = Escape(s)
	if !p.Color || style == Plain || s == "" {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}

// Diff returns the lines of a unified diff, escaped and coloured.
func (p Painter) Diff(diff string) []string {
	var lines []string
	for line := range strings.Lines(diff) {
		lines = append(lines, p.Paint(diffStyles[line[0]], strings.TrimSuffix(line, "\n")))
	}
	return lines
}

var diffStyles = map[byte]Style{'+': Green, '-': Red, '@': Cyan, '\\': Faint}
