package mask

import (
	"regexp"
	"slices"
	"strings"
)

// A text can be YAML, JSON or XML, in which only the structure shows that a value is secret. Their parsers give a value
// and its lines, but not its bytes in the text, where it may be escaped or folded. So the value is cut into the pieces
// that no escaping changes, and those are hidden wherever they stand in its lines.

// embeddedSecret is a secret value that a parser found.
type embeddedSecret struct {
	// firstLine and lastLine count from 0.
	firstLine int
	lastLine  int
	pieces    []string
}

// embeddedSecrets returns the secrets of a text that is YAML, JSON or XML, and none for any other.
func (v *View) embeddedSecrets(text string) []embeddedSecret {
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "<"):
		return v.xmlSecrets(text)
	case strings.Contains(text, `":`), strings.Contains(text, ": "), strings.Contains(text, ":\n"):
		return v.yamlSecrets(text)
	default:
		return nil
	}
}

// hideEmbedded hides the pieces of each secret within its lines, which may be partly masked already.
func hideEmbedded(lines []string, secrets []embeddedSecret) {
	for len(secrets) > 0 {
		// Secrets in the same lines are sought together, since JSON can have thousands in one line.
		group := secrets[0]
		secrets = secrets[1:]
		for len(secrets) > 0 && secrets[0].firstLine == group.firstLine && secrets[0].lastLine == group.lastLine {
			group.pieces = append(group.pieces, secrets[0].pieces...)
			secrets = secrets[1:]
		}

		finder := newFinder(group.pieces)
		for i := max(group.firstLine, 0); i <= group.lastLine && i < len(lines); i++ {
			lines[i] = redact(lines[i], finder.spans(lines[i]))
		}
	}
}

// escapable matches the characters that a text may write otherwise than its value has them: white space, quotes, markup,
// and all but printable ASCII. Examples: `"`, `&`, `é`.
var escapable = regexp.MustCompile(`[\s"'\\<>&/]+|[^ -~]+`)

// piecesOf cuts a value into the pieces that stand unchanged in the text. It leaves out a boolean, a piece that is too
// short for a finder, and one that would match inside the mark.
func piecesOf(value string) []string {
	if isBoolean(strings.TrimSpace(value)) {
		return nil
	}
	return slices.DeleteFunc(escapable.Split(value, -1), func(piece string) bool {
		return len(piece) < prefixBytes || strings.Contains(redacted, piece)
	})
}

// hiddenPieces returns the pieces of a value that its masked form lacks.
func hiddenPieces(value, masked string) []string {
	if value == masked {
		return nil
	}

	isShown := map[string]bool{}
	for _, part := range strings.FieldsFunc(masked, isPunctuation) {
		isShown[part] = true
	}

	var pieces []string
	for _, part := range strings.FieldsFunc(value, isPunctuation) {
		if !isShown[part] {
			pieces = append(pieces, piecesOf(part)...)
		}
	}
	return pieces
}

func isPunctuation(r rune) bool { return strings.ContainsRune(" \t\r\n\"'\\<>&/:=@,;{}[]()", r) }
