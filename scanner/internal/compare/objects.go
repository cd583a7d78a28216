package compare

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/owners"
)

// Missing returns the finding for a declared object that is not there. how completes "..., but it".
func (r *Release) Missing(resource report.Resource, declaration declared.Object, how string) (Result, error) {
	c := r.begin(resource, declaration.Kind)
	if err := c.declare(declaration); err != nil {
		return Result{}, err
	}
	message := fmt.Sprintf("Release %s declares %s, but it %s.", r.Entry.Name, resource, how)
	c.judgeWhole(verdict{change: diff.Change{Type: report.TypeMissing}, message: message}, func() evidence {
		if r.IsUnfinished || c.newer().lacking {
			return evidence{cause: report.CauseHelm, unfinished: true}
		}
		return evidence{cause: report.CauseUnknown}
	})
	return c.finish(), nil
}

// Unlisted returns the finding for an object that carries the release's markers and is not in its manifest. live holds
// only its metadata. isNamesake says that it is named after a declared object. An Entry without a revision stands for
// a release that has no record.
func (r *Release) Unlisted(resource report.Resource, live object.Object, isNamesake bool) Result {
	c := r.begin(resource, schema.GroupVersionKind{})
	c.source = Live{Object: live}
	c.live = live.Fields
	c.object.Labels = live.Labels()

	v := verdict{change: diff.Change{Type: report.TypeUnlisted}}
	v.message = fmt.Sprintf("%s is marked as part of release %s, which is not installed.", resource, r.Entry.Name)
	if r.Entry.Revision > 0 {
		v.message = fmt.Sprintf("%s is marked as part of release %s, which does not declare it.", resource, r.Entry.Name)
		c.isCopy = holdsData(resource)
	}

	// Helm's own leftovers were once released. What others have marked was not, and can hold anything.
	author := c.byOwner(c.markerOwners())
	if r.Entry.Revision > 0 && author.cause != "" && !holdsData(resource) && r.Content != nil {
		content := r.Content(resource)
		c.isCopy = isNamesake && content != nil
		v.check = c.criticalCheck(content)
	}

	c.judgeWhole(v, c.explainUnlisted)
	return c.finish()
}

// markerOwners returns who put Helm's markers on the object.
func (c *comparison) markerOwners() []*owners.Entry {
	entries, _ := c.table().Of(field.Keys("metadata", "annotations", object.ReleaseNameAnnotation), c.live)
	return entries
}

func (c *comparison) explainUnlisted() evidence {
	entries := c.markerOwners()
	found := c.byOwner(entries)
	switch {
	case found.cause != "":
	case c.newer().declaring, c.IsUnfinished && c.older().declaring:
		found.cause = report.CauseHelm
		found.unfinished = true
	case slices.ContainsFunc(entries, c.isApplier):
		found.cause = report.CauseHelm
	default:
		found.cause = report.CauseUnknown
	}
	return found
}

// criticalCheck returns the critical check that would match if all of an object's fields had been added, or nil.
func (c *comparison) criticalCheck(fields map[string]any) *policy.Rule {
	added := verdict{change: diff.Change{Type: report.TypeAdded, Actual: fields}, evidence: c.explainUnlisted}
	if check := c.Rules.Check(c.subject(&added)); check.Severity == report.Critical {
		return check
	}
	return nil
}

// Unsettled returns the finding for a release whose newest revision failed or is pending.
func (r *Release) Unsettled() Result {
	c := r.begin(report.Resource{}, schema.GroupVersionKind{})
	message := fmt.Sprintf("Revision %d of release %s is %s.", r.Entry.Revision, r.Entry.Name, r.Entry.Status)
	if r.Entry.ComparedRevision != r.Entry.Revision {
		message += fmt.Sprintf(" Its objects were compared with revision %d.", r.Entry.ComparedRevision)
	}
	c.judgeWhole(verdict{change: diff.Change{Type: report.TypeRelease}, message: message}, func() evidence { return evidence{cause: report.CauseHelm} })
	return c.finish()
}

// judgeWhole records the verdict on an object or a release as a whole.
func (c *comparison) judgeWhole(v verdict, explain func() evidence) {
	c.verdicts = append(c.verdicts, c.weigh(v, explain))
}
