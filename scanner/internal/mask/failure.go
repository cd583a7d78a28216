package mask

import (
	"regexp"
	"strings"
)

const maxFailureRunes = 400

var (
	// quotedValue finds what the API server quotes of a value that it refuses, up to its reason or the end. That can be a
	// whole object: a failed patch is quoted with all of the live one.
	quotedValue = regexp.MustCompile(`((?:Invalid|Unsupported|Duplicate) value: )("(?:[^"\\]|\\.)*"|\S*[{\[].*[}\]]|[^\s:]+)`)
	// contextBytes finds the text around a fault in JSON, as older servers quote it.
	contextBytes = regexp.MustCompile(`(?s)(error found in #\d+ byte of ).*`)
	// wrongType finds the value that a server-side apply could not take. It goes on to the end, since it can be a map.
	wrongType    = regexp.MustCompile(`(expected [^,]{1,40}, got ).*`)
	mentionsData = regexp.MustCompile(`\bSecret\b|\bstringData\b`)
	shortValue   = regexp.MustCompile(`^"?[^"{\[\\]{0,64}"?$`)
)

// Failure returns the description of a failed revision on one line, fit to be shown. Strict shows none of it, since a
// chart's or a webhook's words can hold anything.
func (m *Masker) Failure(description string) string {
	text := strings.Join(strings.Fields(description), " ")
	switch {
	case m.Mode == Strict:
		return ""
	case m.Mode.Hides():
		isAboutSecret := mentionsData.MatchString(text)
		text = contextBytes.ReplaceAllString(text, "${1}"+redacted)
		text = wrongType.ReplaceAllString(text, "${1}"+redacted)
		text = quotedValue.ReplaceAllStringFunc(text, func(found string) string {
			parts := quotedValue.FindStringSubmatch(found)
			if isAboutSecret || !shortValue.MatchString(parts[2]) {
				return parts[1] + redacted
			}
			return found
		})
		text = m.Text(Error(text))
	}

	if runes := []rune(text); len(runes) > maxFailureRunes {
		return string(runes[:maxFailureRunes]) + "…"
	}
	return text
}
