package field

import (
	"regexp"
	"strconv"
	"strings"
)

// matcher reports whether a key, an index or a selector's value fits one part of a pattern.
type matcher func(string) bool

// wildcard returns a matcher in which * stands for any text. No other character is special, as some would be in a glob,
// so whatever a report prints matches itself.
func wildcard(text string) matcher {
	return matchParts(strings.Split(text, "*"))
}

// quotableWildcard is wildcard for a text that may be quoted as a Go string. Inside quotes, \* is a literal star.
func quotableWildcard(text string) (matcher, error) {
	if text[0] != '"' {
		return wildcard(text), nil
	}

	// Written as \x2a, a literal star survives the split, and unquoting restores it. \\ is replaced by itself so that
	// the star in \\* stays a wildcard.
	escaped := strings.NewReplacer(`\\`, `\\`, `\*`, `\x2a`).Replace(text[1 : len(text)-1])

	var parts []string
	for part := range strings.SplitSeq(escaped, "*") {
		unquoted, err := strconv.Unquote(`"` + part + `"`)
		if err != nil {
			return nil, err
		}
		parts = append(parts, unquoted)
	}
	return matchParts(parts), nil
}

// matchParts returns a matcher for the texts that consist of the given parts, in order, with anything between them.
func matchParts(parts []string) matcher {
	switch {
	case len(parts) == 1:
		return func(s string) bool { return s == parts[0] }
	case strings.Join(parts, "") == "":
		return func(string) bool { return true }
	}

	// A regular expression must be valid UTF-8.
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(strings.ToValidUTF8(part, "\uFFFD"))
	}
	return regexp.MustCompile(`(?s)^` + strings.Join(parts, `.*`) + `$`).MatchString
}
