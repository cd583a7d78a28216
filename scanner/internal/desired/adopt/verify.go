package adopt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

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
	release, err := edits.Release(a.entryIndex)
	after := before
	after.edits, after.release = edits, release
	if err != nil || !a.givesValues(after, target, defaults) {
		return parsedDraft{}, errOtherValues
	}

	changes, err := edits.ChangesSince(before.edits)
	if err != nil {
		return parsedDraft{}, errOtherValues
	}
	for _, change := range changes {
		if err := a.files.checkPatchable(change.File.Path, a.release.Entry); err != nil {
			return parsedDraft{}, err
		}
	}
	for i := range edits.Reached(before.edits, a.entryIndex) {
		was, _ := before.edits.Release(i) // it was verified
		other, err := edits.Release(i)
		if err != nil {
			return parsedDraft{}, errOtherValues
		}
		if !haveSameValues(was, other) {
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

// readWhole returns the state that a draft gives. Each edit was verified by reading only what it can reach, and this proves that
// all of them together give each release just that.
func readWhole(draft helmfile.Draft, origin *helmfile.State) (*helmfile.State, error) {
	errDiffers := errors.New("the edited files do not read as each edit did by itself; please report this as a bug")
	whole, err := draft.Read()
	if err != nil || len(whole.Releases) != len(origin.Releases) {
		return nil, errDiffers
	}
	for i, release := range whole.Releases {
		if alone, err := draft.Release(i); err != nil || !haveSameValues(alone, release) {
			return nil, errDiffers
		}
	}
	return whole, nil
}

// readFiles indexes the files that a state is read from, and the defaults of its local charts.
type readFiles struct {
	// byLooks holds the files by their size and time, which two names of one file agree on.
	byLooks map[looks][]readFile
	// chartUsers counts the entries of each local chart.
	chartUsers map[string]int
}

type (
	looks    struct{ size, modified int64 }
	readFile struct {
		path string
		info os.FileInfo
		// chart is empty unless the file is the defaults of that chart.
		chart string
	}
)

func looksOf(info os.FileInfo) looks { return looks{info.Size(), info.ModTime().UnixNano()} }

func newReadFiles(state *helmfile.State) readFiles {
	files := readFiles{byLooks: map[looks][]readFile{}, chartUsers: map[string]int{}}
	add := func(path, chart string) {
		if info, err := os.Stat(path); err == nil {
			files.byLooks[looksOf(info)] = append(files.byLooks[looksOf(info)], readFile{path, info, chart})
		}
	}
	for _, path := range state.Paths() {
		add(path, "")
	}
	for _, entry := range state.Entries {
		if chart := entry.Chart.Reference; entry.Chart.IsLocal {
			if files.chartUsers[chart]++; files.chartUsers[chart] == 1 {
				add(filepath.Join(chart, "values.yaml"), chart)
			}
		}
	}
	return files
}

// checkPatchable returns an error if git could not patch a file for an entry, or if that file is also read under another name:
// through a link, or as the defaults of another release's chart.
func (f readFiles) checkPatchable(path string, entry *desired.Entry) error {
	if !canPatch(path) {
		return fmt.Errorf("%s is outside the working directory, where git applies the patch", path)
	}
	own, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // a file that is only in memory has no other name
	}
	for _, other := range f.byLooks[looksOf(own)] {
		isOwnChart := entry.Chart.IsLocal && other.chart == entry.Chart.Reference && f.chartUsers[other.chart] == 1
		if os.SameFile(own, other.info) && !isOwnChart && (other.chart != "" || other.path != path) {
			return fmt.Errorf("%s is also read as %s, which would change too", path, other.path)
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
