package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/placeholder"
)

// This file tells whether a finding has the values that it had in the baseline, whatever each of the two hides.

// Recognise returns the means to recognise the finding's real values, or nil if it hides some and has been through a file.
func (f *Finding) Recognise() *digest.Real {
	if f.Real != nil || f.Redacted {
		return f.Real
	}

	// An item can move within its list, and stay the same.
	known := digest.NewReal(identityAt(f, f.path().Place()), f.Expected, f.Actual)
	if f.Digest != "" {
		known.Digests = []string{f.Digest}
	}
	return known
}

// sameValues reports whether a finding has the values that it had in the baseline.
func sameValues(before, now *Finding) bool {
	same, isCertain := compareValues(before, now)
	if isCertain || !same {
		return same
	}

	// Another write is then the only sign that a hidden value was swapped. Checksums that differ are one too, where no write
	// has a time.
	if now.LastWrite().IsZero() && before.Checksum != "" && now.Checksum != "" {
		return false
	}
	return now.Author().Manager == before.Author().Manager && now.LastWrite().Equal(before.LastWrite())
}

// compareValues reports whether two findings can have the same values, and whether that rests on the real ones.
func compareValues(before, now *Finding) (same, isCertain bool) {
	if isSameFalse(before, now) {
		return true, true
	}
	if checksum := cmp.Or(now.Real.ChecksumLike(before.Checksum), now.Checksum); digest.HaveSameKey(checksum, before.Checksum) {
		return checksum == before.Checksum, true
	}
	if !before.Redacted && !now.Redacted && valuesKey(before) == valuesKey(now) {
		return true, true
	}
	if was, is := before.Recognise(), now.Recognise(); was != nil && is != nil {
		return was.Is(is), true
	}

	if before.Digest != "" && now.Digest != "" {
		return before.Digest == now.Digest || (now.Real != nil && slices.Contains(now.Real.Masked, before.Digest)), false
	}
	if before.Truncated != now.Truncated {
		return true, false // what is cut cannot be held against what is hidden
	}
	return mayBeSame(before.Expected, now.Expected) && mayBeSame(before.Actual, now.Actual), false
}

func mayBeSame(a, b json.RawMessage) bool {
	decode := func(raw json.RawMessage) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // an absent side stays nil
		return value
	}
	return placeholder.Agree(decode(a), decode(b))
}

// ValuesDigest returns the hash of the values as the report shows them, or would if it had not cut them. A rule's `digest`
// is matched against it.
func (f *Finding) ValuesDigest() string {
	return cmp.Or(f.Digest, digest.Of(f.Expected, f.Actual))
}

// valuesKey returns a text that is equal for two findings if they show the same values, also past where those were cut.
func valuesKey(f *Finding) string {
	return f.Digest + digest.Of(f.Expected, f.Actual)
}
