// Package adopt finds the change to a release's values in git that makes the chart render what is live. [Run] returns that
// change as a patch, and writes no file.
//
// For each release it first adopts the values that only Helm's record has, such as a --set (values.go). It then adopts the
// drift of the release's objects (drift.go), one field at a time:
//
//  1. Changes to the values are guessed (guess.go), and screened on the object's own template (screen.go). Each that passes
//     is rendered with the whole chart, and compared with the live objects (search.go).
//  2. A guess is accepted if it removes mismatches from the field, and has no side effect (sideeffects.go).
//  3. The accepted values are written into the draft, which is then parsed and rendered again (write.go). An alias, a shared
//     file or the types of `set` can make the text mean something other than was intended.
//
// Many findings that have nothing to do with each other take these steps in groups (together.go).
//
// An edit that no patch can make without quoting a secret (patch.go), or that no file can take, never enters the draft, so the patch
// is proved by itself. What is left is adopted once more, into the patched files, and the user is told what to edit (byhand.go).
// A release of Terraform's has no file at all, so all its edits are left to the user (terraform.go).
//
// Two words have a meaning of their own here:
//
//   - A mismatch is the smallest difference between a rendered object and the live one that a value can fix: one field, one
//     item of a list, or one line of a text. A finding can consist of several.
//   - The draft is the files of the desired state, with all edits so far. It exists only in memory.
//
// Most errors below Run are the reason why one finding is not adopted, and are written to follow the word "since".
//
// The package does not promise to find every change that exists, since it tries a bounded number of guesses for each field.
// It never edits a template.
package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/desired/terraform"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Outcome is what became of one finding.
type Outcome struct {
	// Finding is the drift. If no value gives its field, its Source is the line of a local chart's template.
	Finding report.Finding
	// IsAdopted says that the patch holds the finding's live value.
	IsAdopted bool
	// Keys names the values that the patch changes for this finding.
	Keys []string
	// Remark tells a person why the finding was not adopted, or what else follows from adopting it.
	Remark string
	// NeedsEdit says that the values were found, but their file cannot be patched: the patch would quote a secret, or the
	// file is UTF-16, a template or shared. Remark then gives every edit to make once the patch is applied, and where.
	NeedsEdit bool
}

// Releases keeps the releases of one cluster's scan that have an entry, with all their values and objects. The zero value
// is ready, and it is safe for concurrent use.
type Releases struct {
	mutex sync.Mutex
	byRef map[report.ReleaseRef]*desired.Release
}

// Keep keeps a release, in place of any earlier reading of it, and returns its findings.
func (all *Releases) Keep(ctx context.Context, release *desired.Release) compare.Result {
	if release.Entry != nil {
		release.LearnDrifted()

		all.mutex.Lock()
		if all.byRef == nil {
			all.byRef = map[report.ReleaseRef]*desired.Release{}
		}
		all.byRef[release.Ref] = release
		all.mutex.Unlock()
	}
	result := release.Findings(ctx)
	release.Comparer.Desired = nil // such drift stays a finding, so that naming it gets an answer
	return result
}

// Run adopts what it can of the scan's findings into the files of a state, and returns the patch and an outcome for each
// finding that it considered. Those are the findings whose ids are named, or if none are, all above info.
// The entries that are among resources have no file, and get instructions. progress, which can be nil, counts the findings sought.
func Run(
	ctx context.Context, state *helmfile.State, resources []*terraform.Release, releases *Releases,
	findings []report.Finding, named []string, progress func(done, total int),
) ([]byte, []Outcome, error) {
	indexOf, resourceOf := map[*desired.Entry]int{}, map[*desired.Entry]*terraform.Release{}
	for i, entry := range state.Entries {
		indexOf[entry] = i
	}
	for _, resource := range resources {
		resourceOf[resource.Entry] = resource
	}

	var outcomes []*Outcome
	var adopters []*adopter
	var work []func()
	sought := &tally{report: progress}
	draft, files, secrets := state.Draft(), newReadFiles(state), newSecrets(state, releases)
	draft.IsWithheld = secrets.isWithheld
	for _, releaseFindings := range groupByRelease(findings) {
		release := releases.byRef[releaseFindings[0].Release]
		var doubtOfFiles string
		if release != nil && state.IsOnlyFiles() {
			doubtOfFiles = release.DoubtOfFiles(ctx, releaseFindings)
		}
		selected := selectFindings(releaseFindings, named, release, doubtOfFiles)
		outcomes = append(outcomes, selected.outcomes...)
		if release == nil {
			continue
		}

		a := &adopter{
			selection:    selected,
			release:      release,
			entryIndex:   indexOf[release.Entry],
			presenter:    release.Presenter(),
			secrets:      secrets,
			sought:       sought,
			changedPaths: map[*Outcome][]field.Path{},
		}
		sought.total += len(selected.wanted)
		if resource := resourceOf[release.Entry]; resource != nil {
			work = append(work, func() { a.adviseOn(ctx, resource) })
			continue
		}

		// One release's edit can stand beside another's secret, so all secrets must be known before the first edit.
		a.files, a.draft = files, parsedDraft{edits: draft, release: state.Releases[a.entryIndex]}
		a.learnSecrets(ctx)
		secrets.drifted[release.Entry] = true
		adopters = append(adopters, a)
		work = append(work, func() {
			a.draft.edits = draft
			a.draft.release, _ = draft.Release(a.entryIndex) // each edit that reaches it was verified
			a.run(ctx)
			a.remarkOnEditedEntry(draft)
			draft = a.draft.edits.Keep()
		})
	}

	for _, do := range work {
		do()
	}
	patched, err := readWhole(draft, state)
	if err != nil {
		return nil, nil, err
	}
	for _, a := range adopters {
		a.leaveToUser(ctx, patched)
		a.addTemplateLines(ctx)
	}
	if ctx.Err() != nil {
		return nil, nil, fmt.Errorf("the search was cut short: %w", ctx.Err())
	}

	// The maskers have seen more renderings by now, so the patch goes by their last word.
	secrets.forget()
	patch, err := secrets.patchOf(draft.Changes())

	final := make([]Outcome, len(outcomes))
	for i, outcome := range outcomes {
		final[i] = *outcome
	}
	return patch, final, err
}

// groupByRelease returns the findings of each release, in the order in which the releases first appear.
func groupByRelease(findings []report.Finding) [][]report.Finding {
	var groups [][]report.Finding
	indexOf := map[report.ReleaseRef]int{}
	for _, f := range findings {
		i, ok := indexOf[f.Release]
		if !ok {
			i = len(groups)
			indexOf[f.Release] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}

// adopter adopts the selected findings of one release, and records the result in their outcomes.
type adopter struct {
	selection
	release *desired.Release
	// entryIndex is the place of the release's entry in the desired state, and in every draft of it.
	entryIndex int
	presenter  mask.Presenter
	secrets    *secrets
	files      readFiles
	// sought is nil when the release is adopted a second time.
	sought *tally
	// draft holds all that has been adopted so far, for earlier releases too.
	draft parsedDraft
	// step is the last one of the search.
	step *step
	// changedPaths holds the paths of the values that were changed for each adopted outcome. They can lead into lists.
	changedPaths map[*Outcome][]field.Path
	// needsHand says that an edit was refused only because it cannot be patched. isByHand says that none is refused for that.
	needsHand, isByHand bool
}

func (a *adopter) run(ctx context.Context) {
	a.adoptValues(ctx)
	afterValues := a.draft

	a.adoptDrift(ctx)
	a.remarkOnSupersededValues(afterValues)
}

// remarkOnEditedEntry adds a remark to each outcome whose values went into the release's entry since an earlier draft. A helmfile
// may be kept only for driftscan, while the deploy reads just the values files.
func (a *adopter) remarkOnEditedEntry(earlier helmfile.Draft) {
	entry := a.release.Entry.Source
	changes, _ := a.draft.edits.ChangesSince(earlier) // each edit was verified
	if entry == nil || !slices.ContainsFunc(changes, func(change helmfile.Change) bool { return change.File.Path == entry.File }) {
		return
	}
	isInEntry := func(path field.Path) bool {
		line := a.draft.release.Line(values.Key(path), a.release.Deployed)
		return line != nil && line.File == entry.File
	}
	for outcome, paths := range a.changedPaths {
		if outcome.IsAdopted && slices.ContainsFunc(paths, isInEntry) {
			remark := "that is written in " + entry.File + " and in no values file, so the deploy has to take it from there"
			outcome.Remark = strings.TrimSuffix(remark+"; "+outcome.Remark, "; ")
		}
	}
}

// tally reports how many findings have been sought.
type tally struct {
	done, total int
	report      func(done, total int)
}

// add counts some findings. The tally, or its report, can be nil.
func (t *tally) add(count int) {
	if t != nil && t.report != nil {
		t.done += count
		t.report(t.done, t.total)
	}
}
