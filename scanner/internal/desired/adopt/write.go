package adopt

import (
	"cmp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// parsedDraft is the draft: the edits to the files, and the desired state that the edited files give when they are parsed.
type parsedDraft struct {
	edits helmfile.Draft
	state *helmfile.State
	// steps lead from the saved files to the edits.
	steps []step
}

// then returns the draft after one more step, which ends in the given edits. It is not parsed yet.
func (d parsedDraft) then(edits helmfile.Draft, key field.Path, isRemoval bool) parsedDraft {
	next := step{key: key, isRemoval: isRemoval, before: d.edits, after: edits}
	return parsedDraft{edits: edits, steps: append(slices.Clip(d.steps), next)}
}

// entryIn returns the release's entry in a draft.
func (a *adopter) entryIn(draft parsedDraft) *helmfile.Release {
	return draft.state.Releases[a.entryIndex]
}

// valuesIn returns the values that a draft gives the release.
func (a *adopter) valuesIn(draft parsedDraft) (values.Table, error) {
	resolved, err := a.entryIn(draft).Resolve(a.release.Deployed)
	return resolved.Values, err
}

// write returns a draft in which the release has the target values, and every other release has the same as before.
// defaults are those of the release's chart.
func (a *adopter) write(draft parsedDraft, target, defaults values.Table) (parsedDraft, error) {
	given, err := a.valuesIn(draft)
	if err != nil {
		return parsedDraft{}, err
	}

	for _, key := range changedKeys(given, target) {
		given = values.Take(given, target, key)
		draft, err = a.writeKey(draft, values.Divergence(given, nil, key), given, defaults)
		if err != nil {
			return parsedDraft{}, err
		}
	}
	return draft, nil
}

// writeKey returns a draft that gives the target values, which differ from the old draft's in one key. It takes the smallest
// edit that passes verify. If none does, it returns the error of the smallest.
func (a *adopter) writeKey(draft parsedDraft, key field.Path, target, defaults values.Table) (parsedDraft, error) {
	var firstErr error
	for _, way := range a.waysToWrite(draft, key, target, defaults) {
		next, err := a.verify(draft, way.edits, target, defaults)
		if err == nil {
			next.steps = way.steps
			return next, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return parsedDraft{}, cmp.Or(firstErr, errNoFile)
}

// waysToWrite returns the drafts that might give a key its target value or remove it, the smallest first.
func (a *adopter) waysToWrite(draft parsedDraft, key field.Path, target, defaults values.Table) []parsedDraft {
	var ways []parsedDraft
	withoutKey, canRemove := a.removeKey(draft, key)

	value, isSet := key.Lookup(target)
	if !isSet {
		if canRemove {
			ways = append(ways, withoutKey)
		}
		// Where the key cannot be taken out of a file, a later file can set it back to its default.
		value, _ = key.Lookup(defaults)
	}
	ways = append(ways, a.waysToSet(draft, key, value)...)

	// An item of `set` wins over any file, and cannot give every type. It may have to go before a file can give the value.
	if canRemove {
		ways = append(ways, a.waysToSet(withoutKey, key, value)...)
	}
	return ways
}

// waysToSet returns a draft for each place in which a key can be given a value.
func (a *adopter) waysToSet(draft parsedDraft, key field.Path, value any) []parsedDraft {
	var ways []parsedDraft
	for _, layer := range a.entryIn(draft).Places(key, a.release.Deployed) {
		ways = append(ways, draft.then(draft.edits.With(layer, key, value), key, false))
	}
	return ways
}

// removeKey returns a draft in which nothing gives the release a key. ok is false if nothing gave it before, or if it stands
// in a file that cannot be edited.
func (a *adopter) removeKey(draft parsedDraft, key field.Path) (result parsedDraft, ok bool) {
	layers := a.entryIn(draft).Setting(key, a.release.Deployed)
	isReadOnly := func(layer helmfile.Layer) bool { return !layer.IsEditable() }
	if len(layers) == 0 || slices.ContainsFunc(layers, isReadOnly) {
		return parsedDraft{}, false
	}

	// The last layer comes first, so that no removal shifts an item that is still to be edited.
	edits := draft.edits
	for _, layer := range layers {
		edits = edits.Without(layer, key)
	}
	state, err := edits.Read()
	result = draft.then(edits, key, true)
	result.state = state
	return result, err == nil
}

// changedKeys returns the keys to set or to remove, so that one set of values becomes another.
func changedKeys(before, after values.Table) []field.Path {
	return values.KeysOf(values.Differ{}.Compare(values.Plain(before), values.Plain(after)))
}

// changedKeyNames returns changedKeys as text for the user, masked.
func (a *adopter) changedKeyNames(before, after values.Table) []string {
	var names []string
	for _, key := range changedKeys(before, after) {
		masked, _ := a.presenter.View.Path(after, key)
		names = append(names, masked.String())
	}
	return names
}
