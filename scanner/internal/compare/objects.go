package compare

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/object"
)

// Missing returns the finding for a declared object that is not there. how completes "..., but it".
func (r *Release) Missing(resource report.Resource, declaration declared.Object, how string) (Result, error) {
	c := r.begin(resource, declaration.Kind)
	if err := c.declare(declaration); err != nil {
		return Result{}, err
	}
	message := fmt.Sprintf("Release %s declares %s, but it %s.", r.Entry.Name, resource, how)
	c.judgeWhole(report.TypeMissing, message, func() evidence {
		if r.IsUnfinished || c.newer().lacking {
			return evidence{cause: report.CauseHelm, unfinished: true}
		}
		return evidence{cause: report.CauseUnknown}
	})
	return c.finish(), nil
}

// Unlisted returns the finding for an object that carries the release's markers and is not in its manifest. An Entry
// without a revision stands for a release that has no record.
func (r *Release) Unlisted(resource report.Resource, live object.Object) Result {
	c := r.begin(resource, schema.GroupVersionKind{})
	c.source, c.live, c.object.Labels = Live{Object: live}, live.Fields, live.Labels()
	message := fmt.Sprintf("%s is marked as part of release %s, which does not declare it.", resource, r.Entry.Name)
	if r.Entry.Revision == 0 {
		message = fmt.Sprintf("%s is marked as part of release %s, which is not installed.", resource, r.Entry.Name)
	}
	c.judgeWhole(report.TypeUnlisted, message, func() evidence {
		entries, _ := c.table().Of(field.Keys("metadata", "annotations", object.ReleaseNameAnnotation), c.live)
		found := c.byOwner(entries)
		switch {
		case found.cause != "":
		case c.newer().declaring, r.IsUnfinished && c.older().declaring:
			found.cause = report.CauseHelm
			found.unfinished = true
		case slices.ContainsFunc(entries, c.isApplier):
			found.cause = report.CauseHelm
		default:
			found.cause = report.CauseUnknown
		}
		return found
	})
	return c.finish()
}

// Unsettled returns the finding for a release whose newest revision failed or is pending.
func (r *Release) Unsettled() Result {
	c := r.begin(report.Resource{}, schema.GroupVersionKind{})
	message := fmt.Sprintf("Revision %d of release %s is %s.", r.Entry.Revision, r.Entry.Name, r.Entry.Status)
	if r.Entry.ComparedRevision != r.Entry.Revision {
		message += fmt.Sprintf(" Its objects were compared with revision %d.", r.Entry.ComparedRevision)
	}
	c.judgeWhole(report.TypeRelease, message, func() evidence { return evidence{cause: report.CauseHelm} })
	return c.finish()
}

func (c *comparison) judgeWhole(kind report.Type, message string, explain func() evidence) {
	v := c.weigh(diff.Change{Type: kind}, false, explain)
	v.message = message
	c.verdicts = append(c.verdicts, v)
}
