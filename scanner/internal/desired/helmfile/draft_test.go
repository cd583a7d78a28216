package helmfile

import (
	"maps"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// wantEdited compares the files that a draft changes, after its edits, with the wanted ones.
func wantEdited(t *testing.T, draft Draft, want files) {
	t.Helper()
	got := files{}
	for file, edits := range draft.Edits() {
		content, err := udiff.Apply(file.Content, edits)
		if err != nil {
			t.Fatal(err)
		}
		got[file.Path] = content
	}

	if !maps.Equal(got, want) {
		t.Errorf("got the files %q, want %q", got, want)
	}
}

func TestAValueIsWrittenWithTheLeastEdit(t *testing.T) {
	others := files{"image.yaml": "image:\n  tag: 1 # pinned\n", "last.yaml": "other: 1\n"}
	twoFiles := cart("values: [image.yaml, last.yaml]")

	for _, c := range []struct {
		name, helmfile, key string
		want                files
	}{
		{"where it is set", twoFiles, "image.tag", files{"image.yaml": "image:\n  tag: 2 # pinned\n"}},
		{"beside its neighbours", twoFiles, "image.id", files{"image.yaml": "image:\n  tag: 1 # pinned\n  id: 2\n"}},
		{"in the last file", twoFiles, "a", files{"last.yaml": "other: 1\na: 2\n"}},
		{"in set", cart("set: [{name: a, value: 1}]"), "a", files{"helmfile.yaml": cart("set: [{name: a, value: 2}]")}},
		{"in the entry", cart("chart: x"), "a", files{"helmfile.yaml": cart("chart: x", "values:", "- a: 2")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			state := read(t, c.helmfile, others)
			best := state.Releases[0].Places(key(c.key), desired.Deployed{})[0]
			wantEdited(t, state.Draft().With(best, key(c.key), 2), c.want)
		})
	}
}

func TestAKeyIsRemovedWithWhatHeldNothingElse(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"a key", cart("values: [{a: 1, b: 1}]"), cart("values: [{b: 1}]")},
		{"an item", cart("values: [{b: 1}, {a: 1}]"), cart("values: [{b: 1}]")},
		{"a list", cart("chart: x", "set: [{name: a, value: 1}]"), cart("chart: x")},
	} {
		t.Run(c.name, func(t *testing.T) {
			state := read(t, c.before, nil)
			layer := state.Releases[0].Setting(key("a"), desired.Deployed{})[0]
			wantEdited(t, state.Draft().Without(layer, key("a")), files{"helmfile.yaml": c.after})
		})
	}
}

func TestWhatNobodyEditsIsNotEditable(t *testing.T) {
	for name, helmfile := range map[string]string{
		"built":      built + cart("values: [{a: 1}]"),
		"encrypted":  cart("secrets: [sops.yaml]"),
		"a variable": cart("env: [{name: a, value: VARIABLE}]"),
	} {
		state := read(t, helmfile, files{"sops.yaml": "a: ENC[x]"})
		if state.Releases[0].Setting(key("a"), desired.Deployed{})[0].IsEditable() {
			t.Errorf("%s: the layer is editable", name)
		}
	}
}

func TestADraftIsReadAgainAndLeavesItsOriginAlone(t *testing.T) {
	state := read(t, cart("values: [alias.yaml]"), files{"alias.yaml": "a: &shared 1\nb: *shared\n"})
	layer := state.Releases[0].Setting(key("a"), desired.Deployed{})[0]
	draft := state.Draft().With(layer, key("a"), 2)

	edited, err := draft.Read()
	if err != nil {
		t.Fatal(err)
	}
	wantValues(t, edited, desired.Deployed{}, "{a: 2, b: 2}")
	wantValues(t, state, desired.Deployed{}, "{a: 1, b: 1}")

	written := draft.Written(state.Draft())
	if len(written) != 1 || written[0].Change.Path.String() != "a" || written[0].Change.Actual != int64(2) {
		t.Errorf("the draft writes %+v, want only a: 2", written)
	}
}
