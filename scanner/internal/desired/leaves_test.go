package desired

import (
	"slices"
	"testing"

	"github.com/driftscan/driftscan/internal/field"
)

func TestLikelySources(t *testing.T) {
	leaves := []*valueLeaf{
		newLeaf(field.Keys("similarName", "maxBytes"), "other"),
		newLeaf(field.Keys("partOfValue"), "2000"),
		newLeaf(field.Keys("sameValue"), 2e6),
		newLeaf(field.Keys("sameName", "bytes"), "other"),
		newLeaf(field.Keys("both", "Bytes"), int64(2000000)),
		newLeaf(field.Keys("empty"), ""),
	}

	var got []string
	for _, leaf := range likelySources(leaves, "bytes", []string{"2000000"}) {
		got = append(got, leaf.Path[0].Key)
	}
	if want := []string{"both", "sameValue", "sameName", "partOfValue"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
