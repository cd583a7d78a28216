// Package display keeps text from a cluster from acting on what shows it: a terminal, a shell or Markdown. It masks nothing.
//
// [Escape] is the base of every output format's escaping, and [Painter] combines it with colour. Escape does not protect
// against the mark-up of a format. It leaves backslashes alone, so it cannot be reversed.
//
// [ShellCommand] and [ShellWord] quote for a shell. [MarkdownEscaper] and [CodeBlock] write Markdown, and [FitMarkdown]
// keeps it to a size.
package display

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Escape returns s as one line in which every character is visible, and none acts on a terminal or a CI runner.
//
// Control characters, bidirectional overrides, invisible characters and invalid UTF-8 become Go's escapes, such as \n
// and \u202e. So does the character that would start a command of a CI runner. Escaping a second time changes nothing.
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
	return escapeRunnerCommands(b.String())
}

var (
	// leadingCommand matches a line that begins with "::", unless that is an IPv6 address such as ::1.
	leadingCommand = regexp.MustCompile(`^( *):(:[^0-9])`)
	// inlineCommand matches "##[", "##vso[" and "##teamcity[".
	inlineCommand = regexp.MustCompile(`#(#\w*\[)`)
)

// escapeRunnerCommands escapes the first character of anything that a CI runner would obey in a job's log.
//
// GitHub's runner takes a line that begins with "::" for a command. It also looks for "##[" anywhere in a line, as Azure
// Pipelines and TeamCity do for their own forms.
// https://github.com/actions/runner/blob/a9c58d7398d463b0dc5d7d1ca1a8f99d2005a808/src/Runner.Common/ActionCommand.cs
func escapeRunnerCommands(line string) string {
	if strings.Contains(line, "::") {
		line = leadingCommand.ReplaceAllString(line, `${1}\x3a${2}`)
	}
	if strings.Contains(line, "##") {
		line = inlineCommand.ReplaceAllString(line, `\x23${1}`)
	}
	return line
}
