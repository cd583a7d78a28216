package field

import (
	"regexp"
	"strconv"
	"strings"
)

// starsOnly gives no character but * a meaning, so that whatever a report prints matches itself.
func starsOnly(text string) func(string) bool { return joinedByStars(strings.Split(text, "*")) }

// textMatcher is starsOnly for a text that may be quoted, as Go quotes. There, \* is a literal star.
func textMatcher(text string) (func(string) bool, error) {
	if text[0] != '"' {
		return starsOnly(text), nil
	}
	// Spelt as a code, the literal star outlasts the split and comes back with the unquoting.
	coded := strings.NewReplacer(`\\`, `\\`, `\*`, `\x2a`).Replace(text[1 : len(text)-1])
	parts := strings.Split(coded, "*")
	for i, part := range parts {
		var err error
		if parts[i], err = strconv.Unquote(`"` + part + `"`); err != nil {
			return nil, err
		}
	}
	return joinedByStars(parts), nil
}

// joinedByStars matches the texts that have the given parts with anything between them.
func joinedByStars(parts []string) func(string) bool {
	switch {
	case len(parts) == 1:
		return func(s string) bool { return s == parts[0] }
	case strings.Join(parts, "") == "":
		return func(string) bool { return true }
	}
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(strings.ToValidUTF8(part, "\uFFFD"))
	}
	return regexp.MustCompile(`(?s)^` + strings.Join(parts, `.*`) + `$`).MatchString
}

// Literal returns the pattern that matches a printed field and no other. A field has stars only inside quotes.
func Literal(printed string) string { return strings.ReplaceAll(printed, "*", `\*`) }
