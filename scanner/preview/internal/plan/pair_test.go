package plan

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

func newView() *mask.View {
	return mask.New(rules.Builtin(), mask.Hide, policy.Object{}).Values()
}

func TestAListingReadsBackAsTheObject(t *testing.T) {
	const source = `
texts: ["1", "1.5", "true", "no", "null", "", "a: b", "a #b", "- x", --flag=1, "web:1", "é"]
numberTexts: ["1e3", "0x1f", "1_000", "0o17", "0b11"]
lines: "a\n  b\n"
cut: "a\nb"
nested: [[1, [2]], {a: [{b: 1, c: {}}], d: []}]
"odd key: x": true
`
	var object map[string]any
	if err := yaml.Unmarshal([]byte(source), &object); err != nil {
		t.Fatal(err)
	}

	text := joinLines(newListing(object, newView()).lines, nil).Shown

	var readBack map[string]any
	if err := yaml.Unmarshal([]byte(text), &readBack); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if !reflect.DeepEqual(readBack, object) {
		t.Errorf("this reads as another object:\n%s", text)
	}
}

// However a keyed list is shuffled and edited, the diff holds the lines of the edits and no others.
func TestTheLinesDifferOnlyWhereTheFieldsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	differ := diff.Differ{Shape: shape.Of(corev1.SchemeGroupVersion.WithKind("Pod"))}

	for range 300 {
		before, after, want := randomEnvEdits(random)
		pair := objectPair{Before: podWithShuffledEnv(random, before), After: podWithShuffledEnv(random, after), View: newView()}
		pair.Changes = differ.Compare(pair.Before, pair.After)

		_, unified := pair.Show(0, nil)

		slices.Sort(want)
		if !slices.Equal(sortedChangedLines(unified), want) {
			t.Fatalf("want %q, got\n%s", want, unified)
		}
	}
}

// randomEnvEdits returns two versions of a container's env, and the lines in which they differ.
func randomEnvEdits(random *rand.Rand) (before, after []any, changedLines []string) {
	variable := func(name, value string) any { return map[string]any{"name": name, "value": value} }
	before = []any{variable("z", "z")}
	after = []any{variable("z", "z")}

	for name := range strings.FieldsSeq("a b c d e f") {
		old := variable(name, "old-"+name)
		next := variable(name, "new-"+name)
		switch random.IntN(6) {
		case 0: // removed
			before = append(before, old)
			changedLines = append(changedLines, "- - name: "+name, "- value: old-"+name)
		case 1: // added
			after = append(after, next)
			changedLines = append(changedLines, "+ - name: "+name, "+ value: new-"+name)
		case 2: // changed
			before = append(before, old)
			after = append(after, next)
			changedLines = append(changedLines, "- value: old-"+name, "+ value: new-"+name)
		default:
			before = append(before, old)
			after = append(after, old)
		}
	}
	return before, after, changedLines
}

func podWithShuffledEnv(random *rand.Rand, env []any) map[string]any {
	random.Shuffle(len(env), reflect.Swapper(env))
	container := map[string]any{"name": "web", "env": env}
	return map[string]any{"spec": map[string]any{"containers": []any{container}}}
}

// sortedChangedLines returns the lines of a diff without context, each as its sign and its text without the indent.
func sortedChangedLines(unified string) []string {
	var lines []string
	for text := range strings.Lines(unified) {
		if text[0] != '@' {
			lines = append(lines, text[:1]+" "+strings.TrimSpace(text[1:]))
		}
	}
	slices.Sort(lines)
	return lines
}
