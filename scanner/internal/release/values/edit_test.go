package values

import (
	"reflect"
	"testing"

	"github.com/driftscan/driftscan/internal/field"
)

func TestEditsLeaveTheirInputAlone(t *testing.T) {
	const original = "{a: {b: 1, c: 2}, only: {child: 1}, list: [x]}"
	table := parse(t, original)
	pastTheEnd := field.Keys("list").With(field.Step{IsItem: true, Index: 5})

	tests := []struct {
		name string
		got  Table
		want string
	}{
		{
			"Merge merges maps, replaces lists and keeps nulls",
			Merge(table, parse(t, "{a: {b: null}, list: [z]}")),
			"{a: {b: null, c: 2}, only: {child: 1}, list: [z]}",
		},
		{
			"Set creates the maps on the way",
			Set(table, field.Keys("a", "d", "e"), true),
			"{a: {b: 1, c: 2, d: {e: true}}, only: {child: 1}, list: [x]}",
		},
		{
			"Set appends past the end of a list",
			Set(table, pastTheEnd, "z"),
			"{a: {b: 1, c: 2}, only: {child: 1}, list: [x, z]}",
		},
		{
			"Delete removes the maps that it empties",
			Delete(table, field.Keys("only", "child")),
			"{a: {b: 1, c: 2}, list: [x]}",
		},
		{
			"Delete ignores a key that is not set",
			Delete(table, field.Keys("list", "child")),
			original,
		},
		{
			"Take copies one key and deletes another",
			Take(table, parse(t, "a: {b: 3}"), field.Keys("a", "b"), field.Keys("a", "c")),
			"{a: {b: 3}, only: {child: 1}, list: [x]}",
		},
		{
			"Take copies a null on the way to the key",
			Take(table, parse(t, "a: null"), field.Keys("a", "b")),
			"{a: null, only: {child: 1}, list: [x]}",
		},
	}
	for _, test := range tests {
		if !reflect.DeepEqual(test.got, parse(t, test.want)) {
			t.Errorf("%s: got %v, want %s", test.name, test.got, test.want)
		}
	}
	if !reflect.DeepEqual(table, parse(t, original)) {
		t.Errorf("the input has become %v", table)
	}
}

func TestSubtractCountsRepeatedItems(t *testing.T) {
	got := Subtract([]any{"a", "b", "a", Table{"c": true}}, []any{"a", Table{"c": true}, "d"})
	if want := []any{"b", "a"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
