package adopt

import (
	"maps"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// mismatchesBetween returns the mismatches between two objects that are given in YAML.
func mismatchesBetween(t *testing.T, rendered, live string) mismatches {
	t.Helper()
	parse := func(text string) values.Table {
		var table values.Table
		if err := yaml.Unmarshal([]byte(text), &table); err != nil {
			t.Fatalf("bad YAML %q: %v", text, err)
		}
		return values.Plain(table)
	}
	return mismatchesOf(diff.Differ{}.Compare(parse(rendered), parse(live)))
}

func TestChangesAreSplitIntoMismatches(t *testing.T) {
	tests := []struct {
		name, rendered, live string
		want                 []string
	}{
		{"no change", "a: 1", "a: 1", nil},
		{"a scalar", "a: 1", "a: 2", []string{"a 1 2"}},
		{"each key of a new map", "{}", "a: {b: 1, c: 2}", []string{"a.b null 1", "a.c null 2"}},
		{"each item, repeated or not", "a: [x]", "a: [z, z]", []string{`a +"z"`, `a +"z" again`, `a -"x"`}},
		{"each line of a text", `a: "x\nsame\n"`, `a: "same\nz\n"`, []string{`a +"z\n"`, `a -"x\n"`}},
		{"another order", "a: [x, z]", "a: [z, x]", []string{`a ["x","z"] ["z","x"]`}},
	}
	for _, test := range tests {
		got := slices.Sorted(maps.Keys(mismatchesBetween(t, test.rendered, test.live)))
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestFixingOneMismatchAddsNone(t *testing.T) {
	const live = "args: [a, b, c]"
	before := mismatchesBetween(t, "args: [a]", live)
	after := mismatchesBetween(t, "args: [a, c]", live)

	if gained := after.notIn(before); len(gained) != 0 {
		t.Errorf("gained %v", gained)
	}
	if lost := before.notIn(after); len(lost) != 1 {
		t.Errorf("lost %v, want one", lost)
	}
}

func TestAMissingObjectMismatchesAtEveryPath(t *testing.T) {
	missing := mismatchesOf([]diff.Change{{Type: report.TypeMissing}})
	if got := missing.countAt(field.Keys("spec", "replicas")); got != 1 {
		t.Errorf("got %d", got)
	}
}
