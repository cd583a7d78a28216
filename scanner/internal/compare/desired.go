package compare

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/owners"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// Difference is one way in which Helm's record of a release is not as desired.
type Difference struct {
	// Change has the finding's field as its path, and the values as rules see them. Shown has them as a report does.
	Change diff.Change
	Shown  present.Values
	// Describe returns the message, given the field as it may be shown.
	Describe func(field string) string
	Source   *report.Source

	// Severity, unless it is empty, takes the place of a built-in check's.
	Severity report.Severity
	Effects  []report.Effect
}

// Differs returns the finding for a difference, and its id, which it has even if a rule ignores it. copies finds the
// secrets that its field may hold. An Entry without a revision stands for a release that has no record.
func (r *Release) Differs(d Difference, copies *mask.Copies) (result Result, id string) {
	c := r.begin(report.Resource{}, schema.GroupVersionKind{})
	c.masker.Copies = copies

	// Git may be what has moved. The record's writer is named all the same: a masked value has no other sign of a change.
	found := evidence{cause: report.CauseHelm, unfinished: true}
	if len(r.Writers) > 0 {
		found.owner = &owners.Entry{Manager: r.Writers[len(r.Writers)-1], Time: r.Entry.DeployedAt}
	}

	v := verdict{change: d.Change, difference: &d}
	v.change.Type = report.TypeRelease
	c.judgeWhole(v, func() evidence { return found })
	return c.finish(), c.identify(&v).ID
}

// Rank returns the check and the severity that a change between two renderings of an object would have as drift. before
// and after are the object's normalised fields, and either can be nil.
func (r *Release) Rank(o declared.Object, before, after map[string]any, change diff.Change, copies *mask.Copies) report.Effect {
	resource := o.Resource(source.IsLikelyNamespaced(o.Kind.GroupKind()))
	c := r.begin(resource, o.Kind)
	c.masker.Copies = copies
	c.declared = before
	c.live = after

	v := verdict{change: change, evidence: func() evidence { return evidence{cause: report.CauseHelm} }}
	v.check = c.Rules.Check(c.subject(&v))
	subject := c.subject(&v)
	severity := cmp.Or(c.Rules.Reranking(&subject, c.Used), v.check).Severity

	printed, _, _ := present.Place(change, before, after, &c.masker)
	return report.Effect{Resource: resource, Type: change.Type, Field: printed, Check: v.check.ID, Severity: severity}
}

// Drift is what lies behind a finding about a declared object, unmasked.
type Drift struct {
	ID       string
	Severity report.Severity
	Change   diff.Change
	Declared declared.Object
	// Resource names the object. Live is zero if it is missing.
	Resource report.Resource
	Live     Live
}

// Changes returns how a live object differs from any declaration of it, whatever the rules make of that.
func (r *Release) Changes(resource report.Resource, declaration declared.Object, live Live) ([]diff.Change, error) {
	c, err := r.pair(resource, declaration, live)
	if err != nil {
		return nil, err
	}
	changes, _ := c.againstSchema(c.diff(c.declared))
	return changes, nil
}
