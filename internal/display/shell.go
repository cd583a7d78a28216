package display

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file writes commands for a POSIX shell that are safe to paste. The quoting is not valid for PowerShell or cmd.exe.

// bareWord matches a word that needs no quotes.
var bareWord = regexp.MustCompile(`^[\w./:@-]+$`)

// ShellWord returns a text as one word of a POSIX shell. The result is on one line, and has no character that a terminal
// would act on. A text with such characters is written in the form $'…', which an old shell may lack.
func ShellWord(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	if Escape(word) == word {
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

// ShellCommand returns a quoted command line: the words of start, then the operands, then the flags, as people write them.
// If an operand would be taken for a flag, the operands go last, after "--".
func ShellCommand(start, operands []string, flags ...string) string {
	words := slices.Concat(start, operands, flags)
	if slices.ContainsFunc(operands, func(operand string) bool { return strings.HasPrefix(operand, "-") }) {
		words = slices.Concat(start, flags, []string{"--"}, operands)
	}

	for i, word := range words {
		words[i] = ShellWord(word)
	}
	return strings.Join(words, " ")
}
