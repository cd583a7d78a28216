package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// leaveToUser adds instructions to each outcome that needs an edit which cannot be patched. patched is the state that the
// whole patch gives.
//
// It adopts the release once more, into that state and without asking for a patch, so the instructions are proved as the patch
// is. No release builds on the instructions for another, since the user may not follow those.
func (a *adopter) leaveToUser(ctx context.Context, patched *helmfile.State) {
	if !a.needsHand {
		return
	}
	hand := a.byHand(patched)
	hand.run(ctx)

	var instructions []instruction
	for _, document := range hand.draft.edits.Documents() {
		var owner *desired.Entry
		if document.IsConfined {
			owner = a.release.Entry
		}
		instructions = append(instructions, instructionsFor(document, a.secrets.witnessesOf(document.File, owner))...)
	}

	instructions = append(instructions, hand.instructionsForUnplaced()...)

	pending := map[*Outcome][]field.Path{}
	for id, outcome := range a.wanted {
		switch again := hand.wanted[id]; {
		case outcome.IsAdopted:
		case again.IsAdopted:
			pending[outcome] = hand.changedPaths[again]
		default:
			outcome.Remark = again.Remark
		}
	}
	handOut(instructions, pending)
}

// instructionsForUnplaced returns the instructions that set the keys which no file of the draft can take.
func (a *adopter) instructionsForUnplaced() []instruction {
	written, _ := a.valuesIn(parsedDraft{release: a.draft.release}) // the draft has been resolved before
	presenter := a.presenter
	presenter.Before, presenter.After = nil, a.draft.intended

	var instructions []instruction
	for _, each := range a.draft.unplaced {
		if len(changedKeys(written, values.Take(written, a.draft.intended, each.key))) == 0 {
			continue // a later edit took it back
		}
		name, _ := presenter.View.Path(a.draft.intended, each.key)
		shown := "the chart's default"
		if value, isSet := each.key.Lookup(a.draft.intended); isSet {
			shown = "what is live"
			if !presenter.Show(diff.Change{Type: report.TypeAdded, Path: each.key, Actual: value}).Redacted {
				shown = string(object.JSON(value))
			}
		}
		instructions = append(instructions, instruction{text: fmt.Sprintf("set %s to %s", name, shown), where: each.where, paths: []field.Path{each.key}})
	}
	return instructions
}

// byHand returns an adopter that does the release's work again in a state, with outcomes of its own. It leaves out the values
// that the patch holds. It does seek all drift, since taking a value from Helm's record can undo what was adopted of that.
func (a *adopter) byHand(patched *helmfile.State) *adopter {
	hand := *a
	hand.isByHand, hand.sought = true, nil
	hand.draft = parsedDraft{edits: patched.Draft(), release: patched.Releases[a.entryIndex]}
	hand.changedPaths = map[*Outcome][]field.Path{}
	hand.outcomes, hand.wanted = nil, map[string]*Outcome{}

	for _, outcome := range a.outcomes {
		if id := outcome.Finding.ID; a.wanted[id] != nil {
			hand.wanted[id] = &Outcome{Finding: outcome.Finding, IsAdopted: outcome.IsAdopted && a.release.ValuePaths[id] != nil}
			hand.outcomes = append(hand.outcomes, hand.wanted[id])
		}
	}
	return &hand
}

// handOut gives each pending outcome the instructions that concern the paths which were changed for it. An instruction that
// concerns no outcome goes to all, since the result is proved only with it.
func handOut(instructions []instruction, pending map[*Outcome][]field.Path) {
	own := map[*Outcome][]instruction{}
	for _, each := range instructions {
		var all, owners []*Outcome
		for outcome, paths := range pending {
			all = append(all, outcome)
			if slices.ContainsFunc(paths, each.concerns) {
				owners = append(owners, outcome)
			}
		}
		if len(owners) == 0 {
			owners = all
		}
		for _, outcome := range owners {
			own[outcome] = append(own[outcome], each)
		}
	}

	for outcome := range pending {
		if outcome.NeedsEdit = len(own[outcome]) > 0; outcome.NeedsEdit {
			outcome.Remark += "; " + sentenceOf(own[outcome])
		} else {
			// A value of Helm's record was changed back in the cluster.
			outcome.Remark = remarkAlreadyInGit
		}
	}
}

// instruction is one edit that the user is to make.
type instruction struct {
	// text is such as "set replicas to 5 at values.yaml:1". If it names no place, where does.
	text, where string
	// paths are those among the release's values that the edit changes.
	paths []field.Path
}

// sentenceOf joins some instructions. Those that follow each other in one place name it once.
func sentenceOf(instructions []instruction) string {
	var clauses []string
	var clause string
	for i, each := range instructions {
		if clause != "" {
			each.text = strings.TrimPrefix(each.text, "set ")
		}
		clause += each.text
		if each.where != "" && i+1 < len(instructions) && instructions[i+1].where == each.where {
			clause += " and "
			continue
		}
		clauses, clause = append(clauses, strings.TrimSpace(clause+" "+each.where)), ""
	}
	return strings.Join(clauses, ", and ")
}

// concerns reports whether the instruction changes anything at a path of the release's values.
func (i instruction) concerns(path field.Path) bool {
	return slices.ContainsFunc(i.paths, func(own field.Path) bool { return stablePart(own).Overlaps(stablePart(path)) })
}

// stablePart returns a path up to its first list item that has no name, since other edits can shift such an item.
func stablePart(path field.Path) field.Path {
	for i, step := range path {
		if step.IsItem && (len(step.Selector) != 1 || step.Selector[0].Key != "name") {
			return path[:i]
		}
	}
	return path
}
