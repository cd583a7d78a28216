package yamltext

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestExceeds(t *testing.T) {
	const limit = 100
	text := strings.Repeat("x", 40)

	// Expanded, this has more bytes than an int can count.
	var doubling strings.Builder
	doubling.WriteString("- &n0 x\n")
	for i := range 70 {
		fmt.Fprintf(&doubling, "- &n%d [*n%d, *n%[2]d]\n", i+1, i)
	}

	for name, c := range map[string]struct {
		source string
		want   bool
	}{
		"at the limit":       {strings.Repeat("x", limit-2), false},
		"one byte over":      {strings.Repeat("x", limit-1), true},
		"one alias":          {"[&a " + text + ", *a]", false},
		"two aliases":        {"[&a " + text + ", *a, *a]", true},
		"aliases of aliases": {doubling.String(), true},
		"an alias of itself": {"&a [*a]", true},
	} {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(c.source), &document); err != nil {
			t.Fatal(err)
		}
		if got := ExpandsPast(&document, limit); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
