package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/gitpatch"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// edition is a draft, with the state that its files give when they are read again.
type edition struct {
	draft helmfile.Draft
	state *helmfile.State
}

// entryIn returns the release's entry in an edition.
func (a *adopter) entryIn(e edition) *helmfile.Release { return e.state.Releases[a.index] }

// valuesIn returns the values that an edition gives the release.
func (a *adopter) valuesIn(e edition) (values.Table, error) {
	resolved, err := a.entryIn(e).Resolve(a.Deployed)
	return resolved.Values, err
}

var (
	errNoPlace = errors.New("its values stand in no file that can be patched: give the helmfile itself, from the folder that holds its files")
	errMasked  = errors.New("the value is masked, and a patch never holds one")
)

// write returns an edition in which the release has the wanted values, and every other release the same as before. Its
// errors read on from "since".
func (a *adopter) write(e edition, wanted, defaults values.Table) (edition, error) {
	given, err := a.valuesIn(e)
	if err != nil {
		return e, err
	}
	for _, key := range changedKeys(given, wanted) {
		given = values.Take(given, wanted, key)
		if e, err = a.writeKey(e, values.Divergence(given, nil, key), given, defaults); err != nil {
			return e, err
		}
	}
	return e, nil
}

// writeKey tries the ways to change one key, the least edit first, and returns the first that reads back as it should.
func (a *adopter) writeKey(e edition, key field.Path, wanted, defaults values.Table) (edition, error) {
	var failure error
	for _, draft := range a.draftsFor(e, key, wanted, defaults) {
		next, err := a.read(e, draft, wanted, defaults)
		if err == nil {
			return next, nil
		}
		failure = cmp.Or(failure, err)
	}
	return e, cmp.Or(failure, errNoPlace)
}

// draftsFor returns the ways to give a key its wanted value, or to take it away.
func (a *adopter) draftsFor(e edition, key field.Path, wanted, defaults values.Table) (drafts []helmfile.Draft) {
	value, isSet := key.Lookup(wanted)
	cleared, isCleared := a.without(e, key)
	if !isSet {
		// Where the key cannot be taken out of a file, a later one overrides it.
		value, _ = key.Lookup(defaults)
		if isCleared {
			drafts = append(drafts, cleared.draft)
		}
	}

	// An item of set cannot give every type, and wins over any file.
	bases := []edition{e}
	if isCleared {
		bases = append(bases, cleared)
	}
	for _, base := range bases {
		for _, place := range a.entryIn(base).Places(key, a.Deployed) {
			drafts = append(drafts, base.draft.With(place, key, value))
		}
	}
	return drafts
}

// without returns an edition in which no layer gives a key, and whether there is one.
func (a *adopter) without(e edition, key field.Path) (_ edition, isCleared bool) {
	layers := a.entryIn(e).Setting(key, a.Deployed)
	if len(layers) == 0 || slices.ContainsFunc(layers, func(l helmfile.Layer) bool { return !l.IsEditable() }) {
		return e, false
	}

	// The last layer comes first, so that no removal moves an item that is still to be edited.
	draft := e.draft
	for _, layer := range layers {
		draft = draft.Without(layer, key)
	}
	state, err := draft.Read()
	return edition{draft: draft, state: state}, err == nil
}

// read returns the edition of a draft, if its text says what it should and nothing more. An alias, a merge key or a file
// that two releases share can carry an edit further than was meant.
func (a *adopter) read(before edition, draft helmfile.Draft, wanted, defaults values.Table) (edition, error) {
	errOtherMeaning := errors.New("an edit to its file would change other values too")
	state, err := draft.Read()
	if err != nil || len(state.Releases) != len(before.state.Releases) {
		return edition{}, errOtherMeaning
	}
	after := edition{draft: draft, state: state}
	given, err := a.valuesIn(after)
	if err != nil || len((values.Differ{Computed: true}).Compare(desired.Computed(defaults, given), desired.Computed(defaults, wanted))) > 0 {
		return edition{}, errOtherMeaning
	}

	for file := range draft.Edits() {
		if err := a.refuseFile(file.Path, state); err != nil {
			return edition{}, err
		}
	}
	for i, other := range state.Releases {
		if i != a.index && !giveSame(before.state.Releases[i], other) {
			return edition{}, fmt.Errorf("release %s shares the file, and would change too", other.Name)
		}
	}
	for _, written := range draft.Written(before.draft) {
		presenter := a.presenter
		presenter.Before = nil
		presenter.After = written.Document
		if presenter.Show(written.Change).Redacted {
			return edition{}, errMasked
		}
	}
	return after, nil
}

// giveSame reports whether two entries give the same values, under Helm 3 and under Helm 4.
func giveSame(a, b *helmfile.Release) bool {
	for _, deployed := range []helmfile.Deployed{{}, {ByHelm4: true}} {
		// An entry that fails does so in both.
		first, _ := a.Resolve(deployed)
		second, _ := b.Resolve(deployed)
		if !reflect.DeepEqual(first.Values, second.Values) {
			return false
		}
	}
	return true
}

// refuseFile returns an error if git could not patch a file, or if it is also read under another name.
func (a *adopter) refuseFile(path string, state *helmfile.State) error {
	if !gitpatch.CanReach(path) {
		return fmt.Errorf("%s is outside the working directory, where git applies the patch", path)
	}

	others := slices.DeleteFunc(state.Paths(), func(other string) bool { return other == path })
	for i, other := range state.Releases {
		if i != a.index && other.Chart.IsLocal {
			others = append(others, filepath.Join(other.Chart.Reference, "values.yaml"))
		}
	}
	own, _ := os.Stat(path) // it has been read
	for _, other := range others {
		if info, err := os.Stat(other); err == nil && os.SameFile(own, info) {
			return fmt.Errorf("%s is also read as %s, which would change too", path, other)
		}
	}
	return nil
}
