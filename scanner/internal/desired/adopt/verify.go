package adopt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// The reasons why a value cannot be written.
var (
	errNoFile = errors.New(
		"its values stand in no file that can be patched: give the helmfile itself, from the folder that holds its files")
	errMasked      = errors.New("the value is masked, and a patch never holds one")
	errOtherValues = errors.New("an edit to its file would change other values too")
)

// verify parses the edited files, and returns them as the next draft if they give the release its target values and change
// nothing else. An alias, a merge key or a file that two releases share can carry an edit further than was meant.
func (a *adopter) verify(before parsedDraft, edits helmfile.Draft, target, defaults values.Table) (parsedDraft, error) {
	state, err := edits.Read()
	if err != nil || len(state.Releases) != len(before.state.Releases) {
		return parsedDraft{}, errOtherValues
	}
	after := parsedDraft{edits: edits, state: state}
	if !a.givesValues(after, target, defaults) {
		return parsedDraft{}, errOtherValues
	}

	for file := range edits.Edits() {
		if err := a.checkPatchable(file.Path, state); err != nil {
			return parsedDraft{}, err
		}
	}
	for i, other := range state.Releases {
		if i != a.entryIndex && !haveSameValues(before.state.Releases[i], other) {
			return parsedDraft{}, fmt.Errorf("release %s shares the file, and would change too", other.Name)
		}
	}
	if a.writesMaskedValue(before, after) {
		return parsedDraft{}, errMasked
	}
	return after, nil
}

// givesValues reports whether the release's templates see the same with a draft's values as with the target values.
func (a *adopter) givesValues(draft parsedDraft, target, defaults values.Table) bool {
	given, err := a.valuesIn(draft)
	if err != nil {
		return false
	}
	changes := desired.CompareComputed(desired.Computed(defaults, given), desired.Computed(defaults, target))
	return len(changes) == 0
}

// checkPatchable returns an error if git could not patch a file, or if that file is also read under another name: through a
// link, or as the defaults of another release's chart.
func (a *adopter) checkPatchable(path string, state *helmfile.State) error {
	if !canPatch(path) {
		return fmt.Errorf("%s is outside the working directory, where git applies the patch", path)
	}

	otherPaths := slices.DeleteFunc(state.Paths(), func(other string) bool { return other == path })
	for i, entry := range state.Releases {
		if i != a.entryIndex && entry.Chart.IsLocal {
			otherPaths = append(otherPaths, filepath.Join(entry.Chart.Reference, "values.yaml"))
		}
	}

	own, _ := os.Stat(path) // it has been read
	for _, other := range otherPaths {
		if info, err := os.Stat(other); err == nil && os.SameFile(own, info) {
			return fmt.Errorf("%s is also read as %s, which would change too", path, other)
		}
	}
	return nil
}

// haveSameValues reports whether two entries give the same values. It resolves them as Helm 3 and as Helm 4 would, since it
// is not known which deploys them.
func haveSameValues(a, b *helmfile.Release) bool {
	for _, deployed := range []desired.Deployed{{ByHelm4: false}, {ByHelm4: true}} {
		// An entry that fails to resolve does so before the edit and after it.
		first, _ := a.Resolve(deployed)
		second, _ := b.Resolve(deployed)
		if !reflect.DeepEqual(first.Values, second.Values) {
			return false
		}
	}
	return true
}

// writesMaskedValue reports whether a draft writes anything new that a report would mask.
func (a *adopter) writesMaskedValue(before, after parsedDraft) bool {
	presenter := a.presenter
	presenter.Before = nil

	for _, written := range after.edits.Written(before.edits) {
		presenter.After = written.Document
		if presenter.Show(written.Change).Redacted {
			return true
		}
	}
	return false
}
