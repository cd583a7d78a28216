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
	// number matches what Numbered puts at the end of a key.
	number = regexp.MustCompile(`#\d+$`)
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

// Unnumbered returns a key with one more mark in place of the number that [Numbered] gave it, if it has one.
func Unnumbered(key string) string {
	if !In(key) {
		return key
	}
	return number.ReplaceAllString(key, Mark)
}
