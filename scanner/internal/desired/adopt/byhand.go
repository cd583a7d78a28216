package adopt

import (
	"context"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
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
	texts := map[*Outcome][]string{}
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
			texts[outcome] = append(texts[outcome], each.text)
		}
	}

	for outcome := range pending {
		if outcome.NeedsEdit = len(texts[outcome]) > 0; outcome.NeedsEdit {
			outcome.Remark += "; " + strings.Join(texts[outcome], ", and ")
		} else {
			// A value of Helm's record was changed back in the cluster.
			outcome.Remark = remarkAlreadyInGit
		}
	}
}

// instruction is one edit that the user is to make.
type instruction struct {
	// text is such as "set replicas to 5 at values.yaml:1".
	text string
	// paths are those among the release's values that the edit changes.
	paths []field.Path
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
