// Package digest hashes a finding's values, so that a baseline or a rule can recognise them without holding them.
//
// The hash is short and has no salt. It does not hide a value that can be guessed, so callers mask secrets first.
package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
)

// Of returns a hash of the two sides of a finding, each of which is JSON or empty. White space, escapes and the order
// of keys do not count, since a report may have been through jq.
func Of(expected, actual json.RawMessage) string {
	return ofCanonical(canonical(expected), canonical(actual))
}

func ofCanonical(expected, actual []byte) string {
	return hash(slices.Concat(expected, []byte{0}, actual))
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Sealed returns the one digest that stands for a manifest's two hashes, given as OUTLINE-CHECKSUM. The reports of
// driftscan 0.1 hold them in that form. Any other text is returned as it is.
func Sealed(hashes string) string {
	if !strings.Contains(hashes, "-") {
		return hashes
	}
	sum := sha256.Sum256([]byte(hashes))
	return hex.EncodeToString(sum[:16])
}

// SameJSON reports whether two values are equal, disregarding what [Of] disregards.
func SameJSON(a, b json.RawMessage) bool {
	return bytes.Equal(canonical(a), canonical(b))
}

// canonical returns a value as compact JSON with sorted keys, or nil if it is not JSON. Numbers keep their digits.
func canonical(raw json.RawMessage) []byte {
	if len(raw) == 0 {
		return nil
	}

	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil
	}

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was JSON
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
