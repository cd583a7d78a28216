package audit

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// effect says what a write did to the change that a finding reports, as far as its event tells.
type effect int

const (
	// noEffect is a write that cannot have made the change.
	noEffect effect = iota
	// undoesChange is one after which the change certainly did not exist, and mayUndoChange one after which it may not have.
	undoesChange
	mayUndoChange

	// guessedCause is one that may have made the change, if the log leaves out what would rule that out. It is an unlikely
	// cause, and doubtful.
	guessedCause
	// unlikelyCause is one that counts only if the log has nothing better.
	unlikelyCause
	// possibleCause is one that may have made the change.
	possibleCause
	// altersChange is one that gave the field another value than it has, unless the server made that of it.
	altersChange
	// carriesChange is one that holds the live value, and may only repeat it. See dropRepeats.
	carriesChange
	// makesChange is one after which the change certainly existed.
	makesChange
)

// isCause reports whether a write can have made the change.
func (e effect) isCause() bool { return e >= guessedCause }

// effectOf classifies a write to the attribution's object.
func (a *attribution) effectOf(w *write) effect {
	switch {
	case a.finding.Type == report.TypeMissing:
		return a.effectOnMissingObject(w)
	case w.isDeletion():
		return noEffect
	case a.finding.Resource == nil:
		return a.effectOnRecord(w)
	case a.finding.Field == "":
		return a.effectOnWholeObject(w)
	case a.finding.Cause == report.CauseAdmission:
		return a.effectOnAdmittedField(w)
	default:
		return a.effectOnField(w)
	}
}

// effectOnMissingObject classifies a write to an object that is now missing.
func (a *attribution) effectOnMissingObject(w *write) effect {
	switch w.Verb {
	case verbDelete:
		return possibleCause
	case verbDeleteCollection:
		return a.effectOfCollectionsDeletion(w)
	case verbCreate:
		return undoesChange
	default:
		return noEffect
	}
}

// effectOfCollectionsDeletion classifies the deletion of a collection, which succeeds whether or not the object is in it.
func (a *attribution) effectOfCollectionsDeletion(w *write) effect {
	if list := w.response(); strings.HasSuffix(list.Kind, "List") {
		if slices.ContainsFunc(list.Items, func(item response) bool { return item.Metadata.Name == a.object.Name }) {
			return possibleCause
		}
		return noEffect
	}

	// GKE logs no selectors.
	isKnown := w.RequestURI != ""
	if selector, err := fields.ParseSelector(w.query.Get("fieldSelector")); err == nil {
		own := map[string]string{"metadata.name": a.object.Name, "metadata.namespace": a.object.Namespace}
		for _, term := range selector.Requirements() {
			value, isOwn := own[term.Field]
			if isOwn && (value == term.Value) == (term.Operator == selection.NotEquals) {
				return noEffect
			}
			isKnown = isKnown && isOwn
		}
	}
	if text := w.query.Get("labelSelector"); text != "" {
		selector, err := labels.Parse(text)
		hasLabels := err == nil && a.finding.Served != nil
		if hasLabels && !selector.Matches(labels.Set(a.finding.Served.Labels)) {
			return noEffect
		}
		isKnown = isKnown && hasLabels
	}

	if !isKnown {
		return guessedCause
	}
	return unlikelyCause
}

// effectOnRecord classifies a write to Helm's record. Whoever created the record deployed the revision, and whoever
// wrote to it later may have rewritten it.
func (a *attribution) effectOnRecord(w *write) effect {
	isCreation := w.Verb == verbCreate
	isRewritten := a.finding.IsRecordRewritten()
	switch {
	case isRewritten && !isCreation:
		return possibleCause
	case !isRewritten && isCreation:
		return makesChange
	default:
		return noEffect
	}
}

// effectOnWholeObject classifies a write to an unlisted or attached object.
func (a *attribution) effectOnWholeObject(w *write) effect {
	switch {
	case a.manager != "" && !w.mayBeBy(a.manager):
		if w.RequestURI == "" && a.isAtLastWrite(w) {
			return guessedCause
		}
		return noEffect
	case !w.isNamed():
		// It created some object just when this one came to be. The server cuts a long prefix short.
		prefix, own := field.Get[string](w.body().object, "metadata", "generateName"), a.object.Name[:len(a.object.Name)-generatedLength]
		if prefix != "" && prefix[:min(len(prefix), maxPrefixLength)] != own {
			return noEffect
		}
		return possibleCause
	case w.Verb == verbCreate:
		return makesChange
	default:
		return possibleCause
	}
}

const replicasPointer = "/spec/replicas"

// effectOnField classifies a write to an object with a drifted field, by its sender and its body.
func (a *attribution) effectOnField(w *write) effect {
	f := a.finding
	if (w.isScale() && f.Path != replicasPointer) || !canWrite(w.manager, a.pointer) {
		return noEffect
	}

	effect := a.effectOfBody(w)
	if !effect.isCause() {
		return effect
	}

	// Whoever cannot have made the change can still have undone it.
	ruledOut := noEffect
	if effect == altersChange {
		ruledOut = mayUndoChange
	}

	// If the field has an owner, another field manager's write counts only on the evidence of its body.
	switch {
	case a.manager == "" && a.isDeploy(w) && f.Cause != report.CauseHelm:
		return ruledOut
	case a.manager == "":
	case w.mayBeBy(a.manager), w.RequestURI == "" && effect == makesChange && !w.isWholeObject():
		return effect
	case w.RequestURI == "" && a.isAtLastWrite(w):
		return guessedCause
	default:
		return cmp.Or(a.effectDespiteOwner(w), ruledOut)
	}

	// Only a write through the scale subresource sets replicas and leaves them without an owner.
	isReplicaCount := f.Path == replicasPointer && f.Type != report.TypeRemoved
	if isReplicaCount && !w.isScale() && effect != makesChange {
		return unlikelyCause
	}
	return effect
}

// isDeploy reports whether a write came from Helm, a program that embeds it, or the Argo CD that deploys the release. The user
// agent tells even under another name.
func (a *attribution) isDeploy(w *write) bool {
	isSync := a.isApplication && strings.HasPrefix(w.UserAgent, "argocd-application-controller/")
	return isSync || strings.EqualFold(w.manager, "helm") || a.rules.IsApplier(w.manager) || strings.HasPrefix(w.UserAgent, "Helm/")
}

// writableBy holds all that some of kubectl's commands can write, by the field manager that each sends by default.
// https://github.com/kubernetes/kubectl/blob/v0.37.1/pkg/cmd/label/label.go#L165
var writableBy = map[string][]string{
	"kubectl-label":    {"/metadata/labels"},
	"kubectl-annotate": {"/metadata/annotations"},
	"kubectl-rollout":  {"/spec/template", "/spec/paused", "/metadata/annotations"},
	"kubectl-set": {
		"/spec/template", "/spec/jobTemplate", "/spec/containers", "/spec/selector", "/subjects", "/metadata/annotations",
	},
}

// canWrite reports whether a field manager can have written to the field at a JSON Pointer.
func canWrite(manager string, pointer field.Path) bool {
	writable, isLimited := writableBy[manager]
	return !isLimited || slices.ContainsFunc(writable, func(part string) bool { return field.ParsePointer(part).Overlaps(pointer) })
}
