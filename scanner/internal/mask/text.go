package mask

import (
	"slices"
	"strings"
)

// maxDepth bounds how many texts within texts are looked into.
const maxDepth = 3

// Text hides the credentials inside a text, such as a script, a command line or a configuration file. The result has
// as many lines as the text, each in its place, so that a diff of the text can be shown in masked lines.
func (m *Masker) Text(text string) string {
	if !m.Mode.Hides() {
		return text
	}

	lines := strings.Split(text, "\n")
	m.hideLineByLine(lines)

	// The other searches read the original text, since the masking so far can have cut a secret in two.
	copies := m.Copies.spans(text)
	if m.keepsPlainWords {
		copies = withoutPlainWords(text, copies)
	}
	hideSpans(lines, text, slices.Concat(copies, m.tokenSpans(text), commandSpans(text)))
	hideEmbedded(lines, m.embeddedSecrets(text))

	return strings.Join(lines, "\n")
}

// SecretsIn returns the parts of a text that Text hides, such as the password in a URL.
func (m *Masker) SecretsIn(text string) []string {
	lines := strings.Split(text, "\n")

	var secrets []string
	for i, masked := range strings.Split(m.Text(text), "\n") {
		line := lines[i]
		if masked == line {
			continue
		}
		for _, s := range hiddenSpans(line, masked) {
			secrets = append(secrets, strings.Trim(line[s.start:s.end], " \t\r\"';,"))
		}
	}
	return secrets
}

// nestedText is Text for a text that stands quoted or encoded inside another. It counts the depth.
func (m *Masker) nestedText(text string) string {
	m.depth++
	defer func() { m.depth-- }()
	return m.Text(text)
}
