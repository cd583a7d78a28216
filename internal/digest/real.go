package digest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
)

// Real recognises a finding's real field and values, whatever is printed of them. It would confirm a guess, so it stays in
// memory: a report gets only its [Real.Checksum].
type Real struct {
	// place is a hash of the object and the field, and expected and actual are hashes of one side each.
	place, expected, actual string
	// Digests holds the result of [Of] for the real values, and then any others by which a report may know them.
	Digests []string
	// Masked holds, for values that were cut, the digest that a report gives them in each mode of masking.
	Masked []string
	// Keys holds secrets that no report has. The first is the key of the checksum, and the others were in earlier scans.
	Keys []string
}

// NewReal returns the means to recognise two values in a place, which is any text that names an object and a field.
func NewReal(place string, expected, actual json.RawMessage) *Real {
	expected, actual = canonical(expected), canonical(actual)
	return &Real{
		place:    hash([]byte(place)),
		expected: hash(expected),
		actual:   hash(actual),
		Digests:  []string{ofCanonical(expected, actual)},
	}
}

// Is reports whether two findings have the same place and values.
func (r *Real) Is(other *Real) bool {
	return r.place == other.place && slices.ContainsFunc(r.Digests, func(d string) bool { return slices.Contains(other.Digests, d) })
}

// IsExpected reports whether some JSON is the declared value.
func (r *Real) IsExpected(value json.RawMessage) bool { return hash(canonical(value)) == r.expected }

// IsActual reports whether some JSON is the live value.
func (r *Real) IsActual(value json.RawMessage) bool { return hash(canonical(value)) == r.actual }

// Checksum returns a keyed hash of the place and the values, or "" without a key. Its first part names the key.
func (r *Real) Checksum() string {
	if len(r.Keys) == 0 {
		return ""
	}
	return r.checksumUnder(r.Keys[0])
}

func (r *Real) checksumUnder(key string) string {
	sign := func(text string, bytes int) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(text))
		return hex.EncodeToString(mac.Sum(nil)[:bytes])
	}
	return sign("", 4) + "-" + sign(r.place+r.Digests[0], 8)
}

// Checksums returns the checksum under each key.
func (r *Real) Checksums() (checksums []string) {
	for _, key := range r.Keys {
		checksums = append(checksums, r.checksumUnder(key))
	}
	return checksums
}

// ChecksumLike returns the checksum under the key of another one, or "" if that key is gone. r can be nil.
func (r *Real) ChecksumLike(other string) string {
	if r == nil || other == "" {
		return ""
	}
	for _, key := range r.Keys {
		if checksum := r.checksumUnder(key); HaveSameKey(checksum, other) {
			return checksum
		}
	}
	return ""
}

// HaveSameKey reports whether two checksums can be compared.
func HaveSameKey(a, b string) bool {
	name, _, isChecksum := strings.Cut(a, "-")
	return isChecksum && strings.HasPrefix(b, name+"-")
}
