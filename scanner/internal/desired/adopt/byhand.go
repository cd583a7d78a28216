package adopt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// unpatchable holds the files that the patch leaves out, each with the reason. The user must edit them by hand.
type unpatchable map[*helmfile.File]error

// leaveToUser takes back each adopted outcome that needs an edit to an unpatchable file. Its remark then says which key to
// set at which line.
func (a *adopter) leaveToUser(files unpatchable, presenters entryPresenters) {
	if len(files) == 0 {
		return
	}

	// If anything was adopted, both drafts have been resolved before.
	before, _ := a.valuesIn(a.start)
	after, _ := a.valuesIn(a.draft)
	words := wording{presenter: a.presenter, others: presenters}
	words.presenter.Before, words.presenter.After = values.Plain(before), values.Plain(after)
	steps := a.draft.steps[len(a.start.steps):]

	for _, outcome := range a.outcomes {
		if !outcome.IsAdopted {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(steps), func(s step) bool {
			return !slices.ContainsFunc(a.adoptedKeys[outcome], s.key.Overlaps)
		})
		if remark := words.remark(own, files); remark != "" {
			*outcome = Outcome{Finding: outcome.Finding, Remark: remark, NeedsEdit: true}
		}
	}
}

// wording tells a user how to make a release's edits by hand.
type wording struct {
	// presenter is the release's. Its Before and After are the release's values without and with all of its edits.
	presenter mask.Presenter
	// others can know further secrets of a file that several releases share.
	others entryPresenters
}

// remark returns why and how the user must take some steps, or "" if the patch holds them all.
func (w wording) remark(steps []step, files unpatchable) string {
	var reasons, instructions []string
	for _, s := range steps {
		for file, reason := range files {
			line, isEdited := s.lineIn(file)
			if !isEdited || (s.isRemoval && isSetAgain(s.key, steps, file, line)) {
				continue
			}
			for _, action := range w.actions(s) {
				reasons = append(reasons, fmt.Sprintf("%s %v", file.Path, reason))
				instructions = append(instructions, fmt.Sprintf("%s at %s", action, report.Source{File: file.Path, Line: line}))
			}
		}
	}
	if len(instructions) == 0 {
		return ""
	}

	join := func(texts []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(texts))), ", and ")
	}
	return join(reasons) + "; " + join(instructions)
}

// isSetAgain reports whether a step gives a key a value in a line. That then needs no removal from it first.
func isSetAgain(key field.Path, steps []step, file *helmfile.File, line int) bool {
	return slices.ContainsFunc(steps, func(s step) bool {
		own, _ := s.lineIn(file)
		return !s.isRemoval && own == line && s.key.Contains(key)
	})
}

// actions returns what to do for a step, such as "set replicas to 5". It gives the key's last value, since a later step can
// have changed it again. Of a list it names only the parts that change, since the rest can be secret.
func (w wording) actions(s step) []string {
	p := w.presenter
	if s.isRemoval {
		key, _ := p.View.Path(p.Before, s.key)
		return []string{"remove " + key.String()}
	}

	var actions []string
	for _, change := range (values.Differ{}).Compare(p.Before, p.After) {
		if !s.key.Overlaps(change.Path) {
			continue
		}
		key, _, _ := mask.ShowPlace(change, p.Before, p.After, p.View)
		if change.Type == report.TypeRemoved {
			actions = append(actions, "remove "+key)
		} else {
			actions = append(actions, "set "+key+" to "+w.newValue(change))
		}
	}
	return actions
}

// newValue returns the value that a change gives as JSON, which is also YAML, unless a report would not show it whole.
func (w wording) newValue(change diff.Change) string {
	shown := w.presenter.Show(diff.Change{Type: report.TypeAdded, Path: change.Path, Actual: change.Actual})
	if shown.Redacted || shown.Truncated || change.Moved != nil || w.others.masksText(string(shown.Actual)) {
		return "what is live"
	}
	return string(shown.Actual)
}

// step is one edit to the draft: it sets one key of a release's values in one place, or removes it from all.
type step struct {
	key           field.Path
	isRemoval     bool
	before, after helmfile.Draft
}

// lineIn returns the first line of a saved file that the step edits, if it edits any.
func (s step) lineIn(file *helmfile.File) (line int, isEdited bool) {
	earlier := s.before.Edits()[file]
	own := slices.DeleteFunc(s.after.Edits()[file], func(edit udiff.Edit) bool { return slices.Contains(earlier, edit) })
	if len(own) == 0 {
		return 0, false
	}

	udiff.SortEdits(own)
	return 1 + strings.Count(file.Content[:own[0].Start], "\n"), true
}
