// Package placeholder writes and recognises the marks that stand in a report for what is hidden. It does not decide what
// is hidden: package mask does.
package placeholder

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	// Mark stands for a hidden part of a text or of a key.
	Mark = "<redacted>"
	// UnknownSize stands for a whole value of which a saved report held only a part.
	UnknownSize = "<redacted: size unknown>"
)

var (
	// wholeValue matches a value that is hidden as a whole. Examples: `<redacted>`, `<redacted: 12 bytes>`.
	wholeValue = regexp.MustCompile(`^<redacted(?:: \d+ bytes|: size unknown)?>$`)
	// hiddenKey matches a step of a printed field whose key holds a mark. Examples: `["<redacted>#2"]`, `["a/<redacted>"]`.
	hiddenKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*?<redacted>(?:[^"\\]|\\.)*"\]`)
	// markInKey matches a mark, with any number that Numbered has put at the end of its key.
	markInKey = regexp.MustCompile(`<redacted>|#\d+("\])`)
)

// Sized returns the mark for a whole value.
func Sized(bytes int) string { return fmt.Sprintf("<redacted: %d bytes>", bytes) }

// Numbered returns the form of the nth of some keys that look the same once they are masked. It counts from 1.
func Numbered(masked string, n int) string {
	if n == 1 {
		return masked
	}
	return fmt.Sprintf("%s#%d", masked, n)
}

// In reports whether a text holds any mark.
func In(text string) bool { return strings.Contains(text, "<redacted") }

// IsWhole reports whether a text is one mark and nothing else.
func IsWhole(text string) bool { return wholeValue.MatchString(text) }

// IsSize reports whether a text is the mark for a value of which only the size is told, as opposed to one hidden token.
func IsSize(text string) bool { return text != Mark && IsWhole(text) }

// WithKeysAlike returns a printed field in which every hidden key looks the same. How much of a key is hidden, and which
// number it gets, can differ between two scans.
func WithKeysAlike(field string) string {
	if !In(field) {
		return field
	}
	return hiddenKey.ReplaceAllString(field, `["`+Mark+`"]`)
}

// WithWildcards returns the pattern of a field with a wildcard for each hidden part of a key.
func WithWildcards(pattern string) string {
	return hiddenKey.ReplaceAllStringFunc(pattern, func(step string) string {
		return strings.ReplaceAll(markInKey.ReplaceAllString(step, "*$1"), "**", "*")
	})
}
