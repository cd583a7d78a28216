package testcluster

import (
	"slices"
	"strings"
	"testing"
)

// TestOtherFormatsLacksNone keeps a new format from escaping the suites' search for secrets.
func TestOtherFormatsLacksNone(t *testing.T) {
	refusal := Run(t, Driftscan(t, "", "scan", "-o", "unknown")).Stderr

	_, list, _ := strings.Cut(refusal, ", with ")
	words := strings.Fields(strings.ReplaceAll(list, ",", ""))
	offered := slices.DeleteFunc(words, func(word string) bool { return word == "json" || word == "or" })
	if !slices.Equal(offered, OtherFormats) {
		t.Errorf("OtherFormats is %q, but driftscan says: %s", OtherFormats, refusal)
	}
}
