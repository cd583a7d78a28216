package helmfile

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// table returns the values in a text of YAML.
func table(t *testing.T, text string) values.Table {
	t.Helper()
	parsed, err := parseValues([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return values.Plain(parsed)
}

// key returns the path of a key such as image.tag.
func key(dotted string) field.Path { return field.Keys(strings.Split(dotted, ".")...) }

// wantValues resolves the first release of a state, and compares its values with a text of YAML.
func wantValues(t *testing.T, state *State, deployed desired.Deployed, want string) desired.Resolved {
	t.Helper()
	resolved, err := state.Releases[0].Resolve(deployed)
	if err != nil {
		t.Fatal(err)
	}
	if got := values.Plain(resolved.Values); !reflect.DeepEqual(got, table(t, want)) {
		t.Errorf("got the values %v, want %s", got, want)
	}
	return resolved
}

func TestLayersAreMergedAsHelmWould(t *testing.T) {
	others := files{
		"base.yaml":    "{a: 1, map: {b: 1}, list: [p, q]}",
		"two.yaml":     "a: 1\n---\na: 2\n",
		"boolean.yaml": "a: yes",
		"text.txt":     "from a file",
	}

	for _, c := range []struct {
		name     string
		helmfile string
		deployed desired.Deployed
		want     string
	}{
		{
			name:     "a later layer wins",
			helmfile: cart("set: [{name: a, value: 3}]", "values: [base.yaml, {a: 2, map: {c: 2}}]"),
			want:     "{a: 3, map: {b: 1, c: 2}, list: [p, q]}",
		},
		{
			name:     "set reaches into a list",
			helmfile: cart("values: [base.yaml]", "set: [{name: 'list[1]', value: 'r,s'}]"),
			want:     "{a: 1, map: {b: 1}, list: [p, 'r,s']}",
		},
		{
			name:     "setString, a list, and no value",
			helmfile: cart("setString: [{name: a, value: 1}]", "set: [{name: b, values: [1, p]}, {name: c}]"),
			want:     "{a: '1', b: [1, p]}",
		},
		{
			name:     "a file of set comes last",
			helmfile: cart("set: [{name: a, file: text.txt}]", "setString: [{name: a, value: other}]"),
			want:     "a: from a file",
		},
		{
			name:     "Helm 3 reads one document",
			helmfile: cart("values: [two.yaml]"),
			want:     "a: 1",
		},
		{
			name:     "Helm 4 reads all documents",
			helmfile: cart("values: [two.yaml]"),
			deployed: desired.Deployed{ByHelm4: true},
			want:     "a: 2",
		},
		{
			name:     "yes is a boolean only in a values file",
			helmfile: cart("values: [boolean.yaml, {b: yes}]"),
			want:     "{a: true, b: 'yes'}",
		},
		{
			name:     "embedding is undone",
			helmfile: built + cart("values: [{a: 'yes', b: 'yes', day: '2020-01-02T00:00:00Z'}]"),
			deployed: desired.Deployed{Values: values.Table{"a": true, "b": false, "day": "2020-01-02"}},
			want:     "{a: true, b: 'yes', day: '2020-01-02'}",
		},
		{
			name:     "a pattern, and a file that may be missing",
			helmfile: cart("missingFileHandler: Warn", "values: ['bool*.yaml', absent.yaml]"),
			want:     "a: true",
		},
		{
			name:     "a chart's own template is passed on",
			helmfile: cart("values: [{a: '{{ .Release.Name }}'}]"),
			want:     "a: '{{ .Release.Name }}'",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantValues(t, read(t, c.helmfile, others), c.deployed, c.want)
		})
	}
}

func TestWhatCannotBeReadIsTakenFromTheRelease(t *testing.T) {
	others := files{"sops.yaml": "{a: 'ENC[x]', sops: {version: 3}}", "binary.yaml": "{data: 'ENC[x]', sops: {}}"}
	deployed := desired.Deployed{Values: values.Table{"a": "p", "b": "q"}}

	for _, c := range []struct{ entry, want, reason, unread, secrets string }{
		{"values: [{a: 'ref+vault://x', c: 'ref+vault://y'}]", "a: p", reasonReference, "[a c]", "[p]"},
		{"env: [{name: a, value: VARIABLE}]", "a: p", reasonVariable, "[a]", "[p]"},
		{"secrets: [sops.yaml]", "a: p", reasonEncrypted, "[a]", "[p]"},
		{"secrets: [binary.yaml]", "{a: p, b: q}", reasonEncrypted, "[a b]", "[p q]"},
		{"secrets: [absent.yaml]", "{a: p, b: q}", reasonEncrypted, "[a b]", "[p q]"},
		{"values: [{a: p}, 'https://host.test/a.yaml']", "{a: p, b: q}", reasonRemote, "[b]", "[]"},
	} {
		t.Run(c.entry, func(t *testing.T) {
			resolved := wantValues(t, read(t, cart(c.entry), others), deployed, c.want)
			if got := fmt.Sprint(resolved.Unread[c.reason]); got != c.unread || len(resolved.Unread) != 1 {
				t.Errorf("unread are %v, want %s since %s", resolved.Unread, c.unread, c.reason)
			}
			if got := fmt.Sprint(resolved.Secrets); got != c.secrets {
				t.Errorf("the secrets are %s, want %s", got, c.secrets)
			}
		})
	}
}

func TestAReferenceInAListIsFoundByItsItemsName(t *testing.T) {
	state := read(t, cart("values: [{env: [{name: A, value: 'ref+vault://x'}]}]"), nil)
	deployed := desired.Deployed{Values: table(t, "env: [{name: B, value: other}, {name: A, value: own}]")}
	wantValues(t, state, deployed, "env: [{name: A, value: own}]")
}

func TestTheLineOfAValue(t *testing.T) {
	helmfile := cart(
		"values:",
		"- base.yaml",
		"- inline: 2",
		"set:",
		"- name: flag",
		"  value: 2",
	)
	release := read(t, helmfile, files{"base.yaml": "inline: 1\nflag: 1\nimage:\n  tag: a\n"}).Releases[0]

	for dotted, want := range map[string]string{
		"image.tag": "base.yaml:4",
		"inline":    "helmfile.yaml:5",
		"flag":      "helmfile.yaml:8",
		"image.sha": "",
	} {
		got := ""
		if source := release.Line(key(dotted), desired.Deployed{}); source != nil {
			got = source.String()
		}
		if got != want {
			t.Errorf("%s is at %q, want %q", dotted, got, want)
		}
	}
}
