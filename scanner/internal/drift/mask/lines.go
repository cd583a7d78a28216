package mask

import (
	"regexp"
	"strings"
)

// This file reads a text line by line, without knowing its language. That also works on what no parser takes, such as a
// template.

var (
	// nameLine matches a line that holds only the name in a pair, and captures that name.
	// Examples: `- name: DB_PASSWORD`, `<key>password</key>`.
	nameLine = regexp.MustCompile(`^[\s-]*(?:name:\s*["']?|<(?:name|key)>)([\w.-]+)(?:["']|</\w+>)?\s*$`)
	// valueLine matches the start of the line that holds the value in a pair. Examples: `  value: `, `<string>`.
	valueLine = regexp.MustCompile(`^\s*(?:value:\s*|<(?:value|string)>)`)
)

// hideLineByLine hides, in place, what follows the name of a credential, and the credentials in URLs and other idioms.
func (v *View) hideLineByLine(lines []string) {
	var open block
	afterSecretName := false

	for i, line := range lines {
		if afterSecretName {
			if masked, isValue := hideValueLine(line); isValue {
				lines[i] = masked
				open = block{isIndented: true, indent: indentOf(line)}
				afterSecretName = false
				continue
			}
		}

		name := nameLine.FindStringSubmatch(line)
		afterSecretName = name != nil && v.isSecretName(name[1])

		switch {
		case strings.TrimSpace(line) == "":
			// A blank line neither belongs to a block nor ends it.
		case open.takes(line):
			lines[i] = line[:indentOf(line)] + redacted
		default:
			lines[i], open = v.hideAssignments(v.hideIdioms(line), len(lines) > 1)
		}
	}
}

// hideValueLine hides the value in a line such as `value: x`. It reports false for any other line, and for a boolean.
func hideValueLine(line string) (masked string, isValue bool) {
	prefix := valueLine.FindString(line)
	if prefix == "" || isBoolean(strings.Trim(line[len(prefix):], "\"' \r")) {
		return "", false
	}
	return prefix + redacted, true
}

// block says how far a secret goes on beyond the line in which it began. The zero value takes no line.
type block struct {
	// isContinued says that the last line ended in a backslash, so that the next one belongs to the secret.
	isContinued bool
	// closer is a text, such as a closing quote. The secret goes on up to the line that holds it.
	closer string
	// isIndented says that the secret goes on while lines are indented further than indent.
	isIndented bool
	indent     int
}

// takes reports whether the next line belongs to the block, and moves the block past that line.
func (b *block) takes(line string) bool {
	switch {
	case b.isContinued:
		b.isContinued = continuesValue(line)
		return true
	case b.closer != "":
		if strings.Contains(line, b.closer) {
			b.closer = ""
		}
		return true
	case b.isIndented:
		// YAML lets the items of a list stand in the column of their key.
		indent := indentOf(line)
		return indent > b.indent || (indent == b.indent && strings.HasPrefix(line[indent:], "- "))
	default:
		return false
	}
}

// continuesValue reports whether a line ends in a backslash that carries its last value into the next line. A backslash
// after a space continues only the command.
func continuesValue(line string) bool {
	rest, hasBackslash := strings.CutSuffix(strings.TrimSuffix(line, "\r"), `\`)
	return hasBackslash && !strings.HasSuffix(rest, " ")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
