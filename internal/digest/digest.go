// Package digest hashes a finding's values, so that a baseline or a rule can recognise them without holding them.
package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
)

// Of hashes the two sides of a finding, each as JSON or empty. How the JSON is spelt does not count, since a report
// may have been through jq.
func Of(expected, actual json.RawMessage) string {
	sum := sha256.Sum256(slices.Concat(canonical(expected), []byte{0}, canonical(actual)))
	return hex.EncodeToString(sum[:8])
}

func canonical(raw json.RawMessage) []byte {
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
