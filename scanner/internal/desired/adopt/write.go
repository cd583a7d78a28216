package adopt

import (
	"cmp"
	"errors"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// parsedDraft is the draft: the edits to the files, and the release's entry as the edited files give it when they are parsed.
type parsedDraft struct {
	edits   helmfile.Draft
	release *helmfile.Release
	// unplaced holds the keys that no file of the draft can take, and that a person is to set as they are in intended.
	unplaced []unplacedKey
	intended values.Table
}

// unplacedKey is a key with where a person can set it, in words that follow "set it".
type unplacedKey struct {
	key   field.Path
	where string
}

// valuesIn returns the values that a draft gives the release.
func (a *adopter) valuesIn(draft parsedDraft) (values.Table, error) {
	resolved, err := draft.release.Resolve(a.release.Deployed)
	for _, each := range draft.unplaced {
		resolved.Values = values.Take(resolved.Values, draft.intended, each.key)
	}
	return resolved.Values, err
}

// write returns a draft in which the release has the target values, and every other release has the same as before.
// defaults are those of the release's chart.
func (a *adopter) write(draft parsedDraft, target, defaults values.Table) (parsedDraft, error) {
	given, err := a.valuesIn(draft)
	if err != nil {
		return parsedDraft{}, err
	}

	keys := changedKeys(given, target)
	if len(keys) >= minGroup {
		if next, ok := a.writeAtOnce(draft, keys, target, defaults); ok {
			return next, nil
		}
	}
	for _, key := range keys {
		given = values.Take(given, target, key)
		draft, err = a.writeKey(draft, values.Divergence(given, nil, key), given, defaults)
		if err != nil {
			return parsedDraft{}, err
		}
	}
	return draft, nil
}

// writeAtOnce is write for the usual case, in which each key can be set in its first place. It verifies the draft only once.
func (a *adopter) writeAtOnce(draft parsedDraft, keys []field.Path, target, defaults values.Table) (next parsedDraft, ok bool) {
	edits := draft.edits
	for _, key := range keys {
		value, isSet := key.Lookup(target)
		places := draft.release.Places(key, a.release.Deployed)
		if !isSet || len(places) == 0 {
			return parsedDraft{}, false
		}
		edits = edits.With(places[0], key, value)
	}
	next, err := a.verify(draft, edits, target, defaults)
	return next, err == nil && a.checkPatch(draft, edits) == nil
}

// checkPatch returns an error if no patch can make the edits since a draft, and they are not for the user to make.
func (a *adopter) checkPatch(since parsedDraft, edits helmfile.Draft) error {
	if a.isByHand {
		return nil
	}
	_, err := a.secrets.patchOf(edits.ChangesSince(since.edits))
	return err
}

// writeKey returns a draft that gives the target values, which differ from the old draft's in one key. It takes the smallest
// edit that passes verify and can be patched. If there is none, it says why the smallest that passes cannot be patched, or
// else why the smallest of all fails. By hand, a key that has no place at all is noted in the draft.
func (a *adopter) writeKey(draft parsedDraft, key field.Path, target, defaults values.Table) (parsedDraft, error) {
	var firstErr, patchErr error
	for _, way := range a.waysToWrite(draft, key, target, defaults) {
		next, err := a.verify(draft, way, target, defaults)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		if err = a.checkPatch(draft, way); err == nil {
			return next, nil
		}
		patchErr = cmp.Or(patchErr, err)
	}

	if err := cmp.Or(patchErr, firstErr); err != nil {
		a.needsHand = a.needsHand || patchErr != nil
		return parsedDraft{}, err
	}

	why, where := draft.release.ByHand(key, a.release.Deployed)
	switch {
	case why == "":
		return parsedDraft{}, errNoFile
	case !a.isByHand:
		a.needsHand = true
		return parsedDraft{}, errors.New(why)
	}
	draft.unplaced = slices.DeleteFunc(slices.Clone(draft.unplaced), func(each unplacedKey) bool { return key.Contains(each.key) })
	draft.unplaced, draft.intended = append(draft.unplaced, unplacedKey{key, where}), target
	return draft, nil
}

// waysToWrite returns the drafts that might give a key its target value or remove it, the smallest first.
func (a *adopter) waysToWrite(draft parsedDraft, key field.Path, target, defaults values.Table) []helmfile.Draft {
	var ways []helmfile.Draft
	withoutKey, canRemove := a.removeKey(draft, key)

	value, isSet := key.Lookup(target)
	if !isSet {
		if canRemove {
			ways = append(ways, withoutKey.edits)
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
func (a *adopter) waysToSet(draft parsedDraft, key field.Path, value any) []helmfile.Draft {
	var ways []helmfile.Draft
	for _, layer := range draft.release.Places(key, a.release.Deployed) {
		ways = append(ways, draft.edits.With(layer, key, value))
	}
	return ways
}

// removeKey returns a draft in which nothing gives the release a key. ok is false if nothing gave it before, or if it stands
// in a file that cannot be edited.
func (a *adopter) removeKey(draft parsedDraft, key field.Path) (result parsedDraft, ok bool) {
	layers := draft.release.Setting(key, a.release.Deployed)
	isReadOnly := func(layer helmfile.Layer) bool { return !layer.IsEditable() }
	if len(layers) == 0 || slices.ContainsFunc(layers, isReadOnly) {
		return parsedDraft{}, false
	}

	// The last layer comes first, so that no removal shifts an item that is still to be edited.
	edits := draft.edits
	for _, layer := range layers {
		edits = edits.Without(layer, key)
	}
	release, err := edits.Release(a.entryIndex)
	return parsedDraft{edits: edits, release: release}, err == nil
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
