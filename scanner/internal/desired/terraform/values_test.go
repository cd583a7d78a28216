package terraform

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// The suite terraformtest holds what known values come to against the real providers.

// secretsOf returns the texts that an entry makes secret, in order.
func secretsOf(t *testing.T, r *Release, given string) []string {
	t.Helper()
	resolved, _ := r.Resolve(deployed(t, given))

	var texts []string
	for _, secret := range resolved.Secrets {
		if text, _ := secret.(string); text != "" {
			texts = append(texts, text)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

func TestValuesThatAreNotCompared(t *testing.T) {
	for _, c := range []struct{ attributes, unknown, want, unread string }{
		{"set: [{name: a}, {name: b, value: mine}]", "set: [{value: true}, {}]", "{a: theirs, b: mine}", "[a]"},
		{"set_list: [{name: a, value: [x, null]}]", "set_list: [{value: [false, true]}]", "{a: theirs}", "[a]"},
		{"values: ['a: mine'], set_wo_revision: 1", "", "{a: mine, b: theirs, c: {d: theirs}}", "[b c.d]"},
	} {
		r := created(t, c.attributes, "after_unknown: {"+c.unknown+"}")
		resolved, _ := r.Resolve(deployed(t, "{a: theirs, b: theirs, c: {d: theirs}}"))
		wantSame(t, resolved.Values, deployed(t, c.want).Values)
		wantSame(t, fmt.Sprint(slices.Concat(resolved.Unread[reasonUnknown], resolved.Unread[reasonWriteOnly])), c.unread)
	}
}

func TestValuesThatMaySetAnyKey(t *testing.T) {
	for attributes, unknown := range map[string]string{
		"values: null":           "values: true",
		"values: ['a: 1', null]": "values: [false, true]",
		"set: [{value: x}]":      "set: [{name: true}]",
		"set: [null]":            "set: [true]",
		"set_sensitive: null":    "set_sensitive: true",
		"set_wo_revision: 1":     "",
	} {
		r := created(t, attributes, "after_unknown: {"+unknown+"}")
		if !slices.ContainsFunc(r.Layers, func(l desired.Layer) bool { return l.Table == nil && l.Reason != "" }) {
			t.Errorf("%s: every layer has a table", attributes)
		}
	}
}

func TestSecrets(t *testing.T) {
	const attributes = "values: ['a: one', 'b: two'], set: [{name: c, value: three}, {name: d, value: four}]"
	for marks, want := range map[string][]string{
		"":                           nil,
		"values: [false, true]":      {"live", "two"},
		"set: [{}, {value: true}]":   {"four"},
		"set: true, postrender: [] ": {"four", "three"},
	} {
		wantSame(t, secretsOf(t, created(t, attributes, "after_sensitive: {"+marks+"}"), "{b: live}"), want)
	}

	wantSame(t, secretsOf(t, read(t, `
version: 4
resources:
- mode: managed
  type: helm_release
  instances:
  - attributes: {name: web, repository_password: login, set_wo_revision: 1, `+attributes+`}
    sensitive_attributes:
    - [{type: get_attr, value: values}, {type: index, value: {type: number, value: 1}}]
    - [{type: get_attr, value: set}, {type: index, value: {value: {name: c}}}]
`)[0], "{a: replaced, e: added}"), []string{"added", "four", "login", "replaced", "three", "two"})

	wantSame(t, secretsOf(t, read(t, planOf(
		"change: {actions: [update], before: {name: web, set_sensitive: [{name: a, value: dropped}]}, after: {name: web}}")+`
variables: {plain: {value: shown}, word: {value: variable}}
configuration: {root_module: {variables: {plain: {}, word: {sensitive: true}}}}
`)[0], "{}"), []string{"dropped", "variable"})
}

func TestABadValueIsNotQuoted(t *testing.T) {
	for _, attributes := range []string{
		"values: ['[canary']", "values: [canary]", "set: [{name: a, value: 'x,canary'}]", "set: [{name: a, value: canary, type: canary}]",
	} {
		if err := created(t, attributes, "").Err; err == nil || strings.Contains(err.Error(), "canary") {
			t.Errorf("%s: got %v", attributes, err)
		}
	}
}

func TestInstructions(t *testing.T) {
	for _, c := range []struct{ attributes, target, want string }{
		{"", "{a: {b.c: 5000000}}", `add an item to set with name = "a.b\\.c" and value = "5000000"`},
		{"", "{a: 'true'}", `add an item to set with name = "a" and value = "true" and type = "string"`},
		{"", "{a: 'x,${y}'}", `add an item to set with name = "a" and value = "x\\,$\\{y}"`},
		{"", "{a: 0.5}", `add yamlencode({"a":0.5}) at the end of values`},
		{"values: ['a: 1', 'a: 2', 'b: 1']", "{a: 3, b: 1}", "set a to 3 in values[1]"},
		{"values: ['a: 1', 'a: 2']", "{}", "remove a from values[0]; remove a from values[1]"},
		{"values: ['a: 1'], set: [{name: a, value: '2'}]", "{a: 3}", `change the item "a" of set to value = "3"`},
		{"set: [{name: a, value: '2', type: string}]", "{a: 3}", `change the item "a" of set to value = "3" and no type`},
		{"set: [{name: 'a[0].b', value: x}]", "{a: [{b: z}]}", `change the item "a[0].b" of set to value = "z"`},
		{"set: [{name: a.b, value: x}]", "{}", `remove the item "a.b" from set`},
		{"set_list: [{name: a, value: [x]}]", "{a: [x, z]}", `remove the item "a" from set_list; add yamlencode({"a":["x","z"]}) at the end of values`},
		{"set: [{name: a, value: '1,b=2'}]", "{b: 2}", ""},
		{"set_sensitive: [{name: a, value: x}]", "{a: z}", ""},
	} {
		instructions, err := created(t, c.attributes+strings.Repeat(", ", min(1, len(c.attributes)))+"chart: a/b", "").
			Instructions(deployed(t, c.target).Values, desired.Deployed{})

		var texts []string
		for _, each := range instructions {
			texts = append(texts, each.Text)
		}
		wantSame(t, strings.Join(texts, "; "), c.want)
		wantSame(t, err != nil, c.want == "")
	}
}

func TestAnUpgradeDropsWriteOnlyValuesUnlessTheirRevisionRises(t *testing.T) {
	for after, drops := range map[string]bool{"1": true, "2": false, "1, reuse_values: true": false} {
		const start = "{name: web, values: ['a: 1'], set_wo_revision: "
		r := read(t, planOf("change: {actions: [update], before: "+start+"1}, after: "+start+after+"}}"))[0]
		resolved, _ := r.Resolve(deployed(t, "{a: 1, b: unstored}"))
		wantSame(t, []bool{r.DropsWriteOnly, resolved.Values["b"] == nil}, []bool{drops, drops})
	}
}

func TestASecretThatACommaSplitsIntoKeysIsAnError(t *testing.T) {
	if err := created(t, "set_sensitive: [{name: a, value: 'mango,kiwi=fig'}]", "").Err; err == nil || strings.Contains(err.Error(), "kiwi") {
		t.Errorf("got the error %v", err)
	}
	if err := created(t, `set_sensitive: [{name: a.b, value: 'mango\,kiwi=fig'}, {name: 'c[0].d', value: '{x,y}'}]`, "").Err; err != nil {
		t.Error(err)
	}
}
