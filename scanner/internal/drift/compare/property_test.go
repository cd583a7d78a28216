package compare

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// seedCount returns how many random objects a property is tried on.
func seedCount() int {
	if testing.Short() {
		return 20
	}
	return 160
}

func TestAnObjectAgainstItselfGivesNothing(t *testing.T) {
	seeds := seedCount()
	r := newRelease(t, "")
	for seed := range seeds {
		declared := fixture.Encode(t, fixture.Random(t, seed))
		if result := r.run(t, declared, installed(t, declared)); len(result.Findings)+result.IgnoredCount > 0 {
			t.Errorf("seed %d: %+v", seed, result)
		}
	}
}

type node struct {
	path  field.Path
	value any
}

// nodes lists what an object holds, but for its identity.
func nodes(fields map[string]any) (all []node) {
	identity := field.MustParse("apiVersion", "kind", "metadata", "metadata.{name,namespace}")
	field.Path{}.Walk(fields, func(path field.Path, value any) {
		if !identity.Match(path) && value != nil {
			all = append(all, node{slices.Clone(path), value})
		}
	})
	return all
}

// another returns a different value of the same sort, or nil for a map or list.
func another(value any) any {
	switch typed := value.(type) {
	case string:
		// Valid base64, so that it is another value for a field of bytes too.
		return base64.StdEncoding.EncodeToString([]byte(typed + "edited"))
	case bool:
		return !typed
	case int64:
		return typed ^ 1
	default:
		return nil
	}
}

// operation returns a JSON Patch of one operation.
func operation(t *testing.T, op report.Op, path field.Path, value any) []byte {
	t.Helper()
	return fixture.Encode(t, []report.Operation{{Op: op, Path: path.Pointer(), Value: fixture.Encode(t, value)}})
}

func TestAnyOneEditedLeafGivesAFinding(t *testing.T) {
	seeds := seedCount()
	r := newRelease(t, "")
	tried := 0
	for seed := range seeds {
		declared := fixture.Encode(t, fixture.Random(t, seed))
		live := installed(t, declared)
		leaves := slices.DeleteFunc(nodes(decode(t, live).Fields), func(n node) bool { return another(n.value) == nil })
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		random.Shuffle(len(leaves), func(i, j int) { leaves[i], leaves[j] = leaves[j], leaves[i] })

		for _, leaf := range leaves[:min(len(leaves), 8)] {
			tried++
			edit := operation(t, report.OpReplace, leaf.path, another(leaf.value))
			if result := r.run(t, declared, edited(t, live, edit)); len(result.Findings) == 0 {
				t.Errorf("seed %d: no finding for an edit of %s", seed, leaf.path)
			}
		}
	}
	if tried < 4*seeds {
		t.Errorf("only %d edits were tried", tried)
	}
}

// disturb makes one random edit: it changes, removes, repeats or moves something.
func disturb(t *testing.T, random *rand.Rand, live []byte) []byte {
	t.Helper()
	all := nodes(decode(t, live).Fields)
	if len(all) == 0 {
		return live
	}
	n := all[random.IntN(len(all))]
	first := n.path.Parent().With(field.Step{IsItem: true})

	choice := random.IntN(4)
	switch {
	case choice == 0 && n.path.Last().IsItem:
		return edited(t, live, operation(t, report.OpAdd, first, n.value))
	case choice == 1 && n.path.Last().IsItem:
		without := edited(t, live, operation(t, report.OpRemove, n.path, nil))
		return edited(t, without, operation(t, report.OpAdd, first, n.value))
	case choice < 3 && another(n.value) != nil:
		return edited(t, live, operation(t, report.OpReplace, n.path, another(n.value)))
	default:
		return edited(t, live, operation(t, report.OpRemove, n.path, nil))
	}
}

func TestThePatchUndoesAnyEditsAndIdsAreDistinct(t *testing.T) {
	seeds := seedCount()
	// A patch leaves out what is masked, and what is excused.
	r := newRelease(t, "disable: [filled-placeholders, filled-secrets]")
	patched := 0
	for seed := range 4 * seeds {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		declared := fixture.Encode(t, fixture.Random(t, seed))
		live := installed(t, declared)
		for range 1 + random.IntN(5) {
			live = disturb(t, random, live)
		}

		result := r.run(t, declared, live)
		ids := map[string]bool{}
		for _, f := range result.Findings {
			if ids[f.ID] {
				t.Errorf("seed %d: two findings are %s %s", seed, f.Type, f.Field)
			}
			ids[f.ID] = true
		}

		if len(result.Patches) == 0 || len(result.Patches[0].Unrestored) > 0 {
			continue
		}
		patched++
		patch := fixture.Encode(t, result.Patches[0].Patch)
		if left := r.run(t, declared, edited(t, live, patch)).Findings; len(left) > 0 {
			t.Errorf("seed %d: %s %s is left after the patch %s", seed, left[0].Type, left[0].Field, patch)
		}

		// Each part applies to the object as it was scanned.
		for _, part := range result.Patches[0].Parts {
			edited(t, live, fixture.Encode(t, part.Patch))
		}
	}
	if patched < 2*seeds {
		t.Errorf("only %d patches were tried", patched)
	}
}
