package mask

import (
	"slices"
	"strings"
)

// maxDepth bounds how many texts within texts are looked into.
const maxDepth = 3

// Text hides the secrets and the odd tokens in a text, such as a script, a command line or a configuration file. The result
// has as many lines as the text, each in its place, so that a diff of the text can be shown in masked lines.
func (v *View) Text(text string) string {
	if !v.Mode.Hides() {
		return text
	}

	lines := strings.Split(text, "\n")
	v.hideLineByLine(lines)

	// The other searches read the original text, since the masking so far can have cut a secret in two.
	copies := v.known.spans(text)
	if v.inHarmlessField {
		copies = withoutPlainWords(text, copies)
	}
	hideSpans(lines, text, slices.Concat(copies, announcedSpans(text), commandSpans(text)))
	hideEmbedded(lines, v.embeddedSecrets(text))

	masked := strings.Join(lines, "\n")
	if v.inHarmlessField || v.Mode == OnlySecrets {
		return masked
	}
	// This comes last, so that a report which hid only the secrets looks the same once it is masked again.
	return hideOddTokens(masked, v.isPublicRun)
}

// credentialsIn returns what Text hides in a configuration file or a URL, since a script can use those parts by themselves.
// It leaves out short ones and plain words, and does not look into a very long text.
func (v *View) credentialsIn(text string) []string {
	const (
		maxTextBytes       = 64 << 10
		minCredentialBytes = 6
	)
	if len(text) < minCredentialBytes || len(text) > maxTextBytes {
		return nil
	}
	lines := strings.Split(text, "\n")

	var secrets []string
	for i, masked := range strings.Split(v.Text(text), "\n") {
		line := lines[i]
		if masked == line {
			continue
		}
		for _, s := range hiddenSpans(line, masked) {
			secrets = append(secrets, strings.Trim(line[s.start:s.end], " \t\r\"';,"))
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < minCredentialBytes || isPlainWord(secret) })
}

// nestedText hides the secrets of a text that stands quoted inside another. The outer text's odd tokens include its own.
func (v *View) nestedText(text string) string {
	nested := v.In(OnlySecrets)
	nested.depth++
	return nested.Text(text)
}
