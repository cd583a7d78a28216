package plan

import "testing"

func TestAMergeErrorIsShownWithoutItsValues(t *testing.T) {
	for message, want := range map[string]string{
		"errors:\n  .spec.a: field not declared in schema": "errors: .spec.a: field not declared in schema",
		".spec.size: expected numeric, got &{hunter\n2}":   ".spec.size: expected numeric",
		"cannot merge [map[value:hunter2]] into a map":     "cannot merge …",

		"map: map[value:hunter2] does not contain declared merge key: name":        "map: … lacks the merge key name",
		"map: map[value:a] does not contain declared merge key: hunter2] and more": "map: …",
	} {
		if got := withoutValues(message); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}
