package compare

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file makes the findings about a release as a whole.

// Unsettled returns the finding for a release whose newest revision failed or is pending. why is Helm's reason, masked,
// and can be empty.
func (r *Comparer) Unsettled(why string) Result {
	entry := r.release.Entry
	message := fmt.Sprintf("Revision %d of %s is %s", entry.Revision, entry.Name, entry.Status)
	if entry.ComparedRevision != entry.Revision {
		message += fmt.Sprintf(", so revision %d was compared", entry.ComparedRevision)
	}
	message += "."
	cause := report.CauseHelm
	if !r.release.HasRecord() {
		cause = report.CauseUnknown
		message = fmt.Sprintf("%s %s.", entry.Controller.Resource, cmp.Or(syncStates[entry.Status], "is being synced"))
	}
	if why != "" {
		message += report.HelmSays + why
	}

	c := r.newComparison(report.Resource{}, schema.GroupVersionKind{})
	c.add(candidate{change: diff.Change{Type: report.TypeRelease}, attribution: func() attribution { return attribution{cause: cause} }, message: message})
	return c.finish()
}

// syncStates words the status of an Application that is not being synced.
var syncStates = map[string]string{"failed": "failed in its last sync", "uninstalling": "is being deleted"}

// Notice returns the finding for something about a release that its controller shows.
func (r *Comparer) Notice(n declared.Notice, controller *report.Controller) Result {
	c := r.newComparison(report.Resource{}, schema.GroupVersionKind{})
	found := attribution{cause: report.CauseUnknown}
	if n.Manager != "" {
		found = attribution{cause: report.CauseManual, deployer: &report.Author{Manager: n.Manager, User: n.User, Time: n.WrittenAt.UTC()}}
	}

	cand := candidate{change: diff.Change{Type: report.TypeRelease, Path: n.Path}, attribution: func() attribution { return found }, message: n.Message}
	c.live, c.declared = n.Fields, n.Declared
	cand.change.Expected, _ = n.Path.Declared().Lookup(n.Declared)
	cand.change.Actual, _ = n.Path.Lookup(n.Fields)
	if n.IsStandalone {
		cand.conditions = []policy.Condition{policy.Standalone}
	}
	c.add(cand)

	result := c.finish()
	result.Drift = nil // it is about no object
	for _, findings := range [][]report.Finding{result.Findings, result.Ignored} {
		for i := range findings {
			findings[i].Controller = controller
		}
	}
	return result
}

// Difference is one way in which Helm's record of a release is not as desired.
type Difference struct {
	// Change has the finding's field as its path, and the values as rules see them.
	Change diff.Change
	// Show returns the values as a report in some mode shows them.
	Show func(mask.Mode) mask.Shown
	// Describe returns the finding's message, given its field with any secret masked.
	Describe func(field string) string
	// Source is the line of the desired state that the finding points to. It can be nil.
	Source *report.Source

	// Severity, unless it is empty, takes the place of a built-in check's.
	Severity report.Severity
	// Effects is what the difference does to the rendered objects.
	Effects []report.Effect

	// These are the finding's fields of the same names.
	Moved       report.Side
	Revision    int
	Cause       report.Cause // Helm, if it is empty
	ChangedBy   *report.Author
	AlreadyLive bool
	Reused      bool
}

// Identify returns the finding for a difference, with only its id and what that is made from.
func (r *Comparer) Identify(d Difference) report.Finding {
	d.Change.Type = report.TypeRelease
	return r.newComparison(report.Resource{}, schema.GroupVersionKind{}).identityOf(&candidate{change: d.Change})
}

// Differs returns the finding for a difference from the desired state. It also returns the finding's id, even if a rule
// ignores it.
func (r *Comparer) Differs(d Difference) (result Result, id string) {
	c := r.newComparison(report.Resource{}, schema.GroupVersionKind{})
	found := attribution{cause: cmp.Or(d.Cause, report.CauseHelm), deployer: d.ChangedBy, isUnfinished: true}

	cand := candidate{change: d.Change, attribution: func() attribution { return found }, difference: &d}
	cand.change.Type = report.TypeRelease
	c.add(cand)
	return c.finish(), c.identityOf(&cand).ID
}

// Rank returns a change between two renderings of an object as an effect, with the check and the severity that it would
// have as drift. Severity rules count, and ignore and excuse rules do not. before and after are the object's normalised
// fields, and either can be nil.
func (r *Comparer) Rank(o declared.Object, before, after map[string]any, change diff.Change) report.Effect {
	resource := o.Resource(source.IsLikelyNamespaced(o.Kind.GroupKind()))
	c := r.newComparison(resource, o.Kind)
	c.declared = before
	c.live = after

	cand := candidate{change: change, attribution: causedByHelm}
	cand.check = c.Rules.Check(c.subject(&cand))
	subject := c.subject(&cand)
	deciding := cmp.Or(c.Rules.Reranking(&subject, cand.check, c.Used), cand.check)

	printed, _, _ := mask.ShowPlace(change, before, after, c.view())
	return report.Effect{
		Resource: resource,
		Type:     change.Type,
		Field:    printed,
		Check:    cand.check.ID,
		Severity: deciding.Severity,
	}
}
