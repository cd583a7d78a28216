package compare

import (
	"fmt"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// Missing returns the finding for a declared object that does not exist.
//
// how completes the message "X is declared, but ...". areAllAbsent is for an object of the crds folder, and
// says that no other object of that folder exists either, nor is known to have existed.
func (r *Comparer) Missing(
	resource report.Resource, declaration declared.Object, how string, areAllAbsent bool,
) (Result, error) {
	c := r.newComparison(resource, declaration.Kind)
	if err := c.setDeclared(declaration); err != nil {
		return Result{}, err
	}

	found := attribution{cause: report.CauseUnknown}
	cand := candidate{
		change:  diff.Change{Type: report.TypeMissing},
		message: fmt.Sprintf("%s is declared, but %s.", resource, how),
	}

	isInManifest := resource.Origin == ""
	isInCRDs := resource.Origin == report.OriginCRDs
	switch {
	case declaration.IsUnverified:
		cand.conditions = []policy.Condition{policy.Unverified}
		cand.message += " The revision that would show whether its hook ran is pruned."

	case declaration.Presence == declared.Unconfirmed:
		cand.conditions = []policy.Condition{policy.Doubtful}
		if declaration.Verdict == declared.OutOfSync {
			cand.conditions = []policy.Condition{policy.OutOfSync}
		}
		cand.message += " It was deleted, or is new in the source since the last sync of all objects."

	case resource.Origin == report.OriginHook, isInCRDs && c.isDefinitionUsed():
		// The object must once have existed: its hook ran, or the release has objects of the kind that it defines.

	case areAllAbsent:
		cand.conditions = []policy.Condition{policy.AllAbsent}
		cand.message += " Nor does any other of its crds folder, as after --skip-crds."

	case isInCRDs && c.older().someLackIt:
		found.cause = report.CauseHelm
		cand.message += " An upgrade added it to the crds folder, which Helm installs only once."

	case isInManifest && (r.release.IsUnfinished || c.newer().someLackIt):
		// Helm has not created it yet, or has deleted it in an operation that did not finish.
		found = attribution{cause: report.CauseHelm, isUnfinished: true}
	}

	cand.attribution = func() attribution { return found }
	c.add(cand)
	return c.finish(), nil
}
