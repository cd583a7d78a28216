// Package shell writes commands for a POSIX shell that are safe to paste, whatever their words hold.
//
// [Command] joins a command line, and [Quote] quotes one word. Nothing here runs a command, and the quoting is not valid
// for PowerShell or cmd.exe.
package shell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
)

// bareWord matches a word that needs no quotes.
var bareWord = regexp.MustCompile(`^[\w./:@-]+$`)

// Quote returns a text as one word of a POSIX shell. The result is on one line, and has no character that a terminal
// would act on. A text with such characters is written in the form $'…', which an old shell may lack.
func Quote(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	if terminal.Escape(word) == word {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}

	// Quotes are written in octal too, so a shell that lacks $'…' gets a wrong name, but never a command.
	var b strings.Builder
	for _, c := range []byte(word) {
		if bareWord.Match([]byte{c}) {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, `\%03o`, c)
		}
	}
	return "$'" + b.String() + "'"
}

// Command returns a quoted command line: the words of start, then the operands, then the flags, as people write them.
// If an operand would be taken for a flag, the operands go last, after "--".
func Command(start, operands []string, flags ...string) string {
	words := slices.Concat(start, operands, flags)
	if slices.ContainsFunc(operands, func(operand string) bool { return strings.HasPrefix(operand, "-") }) {
		words = slices.Concat(start, flags, []string{"--"}, operands)
	}

	for i, word := range words {
		words[i] = Quote(word)
	}
	return strings.Join(words, " ")
}
