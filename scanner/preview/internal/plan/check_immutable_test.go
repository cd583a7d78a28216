package plan

import (
	"slices"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func TestWhichListsCountAsReordered(t *testing.T) {
	for name, c := range map[string]struct {
		kind, live, after string
		want              []string
	}{
		"the same order":    {"Job", "{args: [a, b]}", "{args: [a, b]}", nil},
		"swapped":           {"Job", "{args: [a, b]}", "{args: [b, a]}", []string{"args"}},
		"an item changes":   {"Job", "{args: [a, b]}", "{args: [a, c]}", nil},
		"another length":    {"Job", "{args: [a, b]}", "{args: [b, a, c]}", nil},
		"equal items":       {"Job", "{args: [a, a]}", "{args: [a, a]}", nil},
		"defaults in place": {"Job", "{ports: [{port: 1, via: TCP}, {port: 2}]}", "{ports: [{port: 1}, {port: 2}]}", nil},
		"swapped, with defaults": {
			"Job", "{ports: [{port: 1, via: TCP}, {port: 2, via: TCP}]}", "{ports: [{port: 2}, {port: 1}]}", []string{"ports"},
		},
		"the path quotes no value": {
			"Job", "{tasks: [{name: hunter2, args: [a, b]}]}", "{tasks: [{name: hunter2, args: [b, a]}]}",
			[]string{"tasks[0].args"},
		},
		"a set to the server":  {"ResourceQuota", "{spec: {scopes: [a, b]}}", "{spec: {scopes: [b, a]}}", nil},
		"but only in its kind": {"Job", "{spec: {scopes: [a, b]}}", "{spec: {scopes: [b, a]}}", []string{"spec.scopes"}},
	} {
		var got []string
		for _, change := range reorderedLists(c.kind, fixture.Fields(t, c.live), fixture.Fields(t, c.after)) {
			got = append(got, change.Path.String())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestASubsetMayLackKeysButNoItems(t *testing.T) {
	for _, c := range []struct {
		part, whole string
		want        bool
	}{
		{"{a: {b: 1}}", "{a: {b: 1, c: 2}, d: 3}", true},
		{"{a: [{b: 1}]}", "{a: [{b: 1, c: 2}]}", true},
		{"{a: 1, b: 2}", "{a: 1}", false},
		{"{a: {b: 1}}", "{a: {b: 2}}", false},
		{"{a: [1]}", "{a: [1, 2]}", false},
		{"{a: [1, 2]}", "{a: [2, 1]}", false},
		{"{a: [1]}", "{a: 1}", false},
	} {
		if got := isSubset(fixture.Fields(t, c.part), fixture.Fields(t, c.whole)); got != c.want {
			t.Errorf("%s in %s: got %t", c.part, c.whole, got)
		}
	}
}
