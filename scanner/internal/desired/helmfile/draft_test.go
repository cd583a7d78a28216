package helmfile

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// wantEdited compares the files that a draft changes, after its edits, with the wanted ones.
func wantEdited(t *testing.T, draft Draft, want files) {
	t.Helper()
	got := files{}
	changes, err := draft.Changes()
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		for _, piece := range change.Pieces {
			got[change.File.Path] += piece.After
		}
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

// randomHelmfile returns a helmfile of four entries, in any of the ways to write those and to tie them together.
func randomHelmfile(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	text := "templates:\n  base: &base\n    chart: x\n    values: &list [{a: 0}]\nreleases:\n"
	if random.IntN(6) == 0 {
		entry := `{"name": "r%d", "values": [{"a": 1}, "shared.yaml"]}`
		between := pick(", ", ",\n\t")
		return `{"releases": [` + fmt.Sprintf(strings.Repeat(entry+between, 3)+entry, 0, 1, 2, 3) + "]}"
	}

	var entries strings.Builder
	indent := pick("", "  ")
	for i := range 4 {
		entry := pick(
			"- {name: NAME, values: [{a: 1, b: 1}]}\n",
			"- name: NAME\n  <<: *base\n",
			"- name: NAME # note\n  values: *list\n\n# between\n",
			"-\n  name: NAME\n  values:\n  - shared.yaml\n  - b: |+\n      text\n\n",
			"- name: NAME\n  values: [shared.yaml]\n  set:\n    - {name: a, value: 007}\n",
			"- name: NAME\n  values: &list\n    - a: 1\n",
		)
		for line := range strings.Lines(strings.Replace(entry, "NAME", fmt.Sprint("r", i), 1)) {
			entries.WriteString(indent + line)
		}
	}
	text += entries.String()
	return strings.ReplaceAll(strings.TrimSuffix(text+pick("", "helmDefaults: {}\n"), pick("", "\n")), "\n", pick("\n", "\r\n"))
}

func TestADraftReadsOneReleaseAsItReadsAll(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	valuesOf := func(release *Release) values.Table {
		resolved, _ := release.Resolve(desired.Deployed{})
		return resolved.Values
	}
	for range 200 {
		helmfile := randomHelmfile(random)
		state := read(t, helmfile, files{"shared.yaml": "a: 1\n"})
		draft := state.Draft()

		for step := range 6 {
			own, name := random.IntN(4), key([]string{"a", "b", "c.d"}[random.IntN(3)])
			release, _ := draft.Release(own)
			places := release.Places(name, desired.Deployed{})
			next := draft.With(places[random.IntN(len(places))], name, step+2)
			if setting := release.Setting(name, desired.Deployed{}); len(setting) > 0 && random.IntN(3) == 0 {
				next = draft.Without(setting[0], name)
			}

			whole, err := next.Read()
			if _, ownErr := next.Release(own); (err == nil) != (ownErr == nil) {
				t.Fatalf("%s\nall read with the error %v, and one with %v", helmfile, err, ownErr)
			} else if err != nil {
				continue
			}
			mayChange := append(slices.Collect(next.Reached(draft, own)), own)
			for i, want := range whole.Releases {
				got, _ := next.Release(i)
				if !slices.Contains(mayChange, i) {
					got, _ = draft.Release(i)
				}
				if !reflect.DeepEqual(valuesOf(got), valuesOf(want)) {
					t.Fatalf("%s\nrelease %d has %v, want %v", whole.files["helmfile.yaml"].Content, i, valuesOf(got), valuesOf(want))
				}
			}
			if draft = next; random.IntN(2) == 0 {
				draft = draft.Keep()
			}
		}
	}
}
