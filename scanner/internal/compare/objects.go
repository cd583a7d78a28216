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

// Missing returns the finding for a declared object that is not there. how completes "..., but it". areAllAbsent says
// that no other definition of the chart exists either, nor is known to have.
func (r *Release) Missing(resource report.Resource, declaration declared.Object, how string, areAllAbsent bool) (Result, error) {
	c := r.begin(resource, declaration.Kind)
	if err := c.declare(declaration); err != nil {
		return Result{}, err
	}

	v := verdict{change: diff.Change{Type: report.TypeMissing}}
	v.message = fmt.Sprintf("Release %s declares %s, but it %s.", r.Entry.Name, resource, how)
	found := evidence{cause: report.CauseUnknown}
	switch {
	case declaration.IsUnverified:
		v.facts = append(v.facts, policy.Unverified)
		v.message += " The revision that would show whether its hook ran is pruned."
	case resource.Origin == report.OriginHook, resource.Origin == report.OriginCRDs && c.isUsed():
	case areAllAbsent:
		v.facts = append(v.facts, policy.AllAbsent)
		v.message += " Nor does any other of its crds folder, as after --skip-crds."
	case resource.Origin == report.OriginCRDs && c.older().lacking:
		found.cause = report.CauseHelm
		v.message += " An upgrade added it to the crds folder, which Helm installs only once."
	case resource.Origin == "" && (r.IsUnfinished || c.newer().lacking):
		found = evidence{cause: report.CauseHelm, unfinished: true}
	}

	c.judgeWhole(v, func() evidence { return found })
	return c.finish(), nil
}

// Unlisted returns the finding for an object that carries the release's markers and is not in its manifest. live holds
// only its metadata. namesake is a declared object that it is named after, or nil. An Entry without a revision
// stands for a release that has no record.
func (r *Release) Unlisted(resource report.Resource, live object.Object, namesake *report.Resource) Result {
	c := r.begin(resource, schema.GroupVersionKind{})
	c.source = Live{Object: live}
	c.live = live.Fields
	c.object.Labels = live.Labels()

	v := verdict{change: diff.Change{Type: report.TypeUnlisted}}
	v.message = fmt.Sprintf("%s is marked as part of release %s, which is not installed.", resource, r.Entry.Name)
	isCopy := false
	if r.Entry.Revision > 0 {
		v.message = fmt.Sprintf("%s is marked as part of release %s, which does not declare it.", resource, r.Entry.Name)
		isCopy = holdsData(resource)
	}

	// Helm's own leftovers were once released. What others have marked was not, and can hold anything.
	author := c.byOwner(c.markerOwners())
	if r.Entry.Revision > 0 && author.cause != "" && !holdsData(resource) && r.Content != nil {
		content := r.Content(resource)
		v.check = c.criticalCheck(content)
		isCopy = content != nil && namesake != nil && c.isHarmlessCopy(content, *namesake)
	}
	if isCopy {
		v.facts = append(v.facts, policy.Copy)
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

// isHarmlessCopy reports whether no high check matches where an object differs from the live one that it is named after.
// If that is of another kind, all of the object differs.
func (c *comparison) isHarmlessCopy(content map[string]any, namesake report.Resource) bool {
	resource := c.object.Resource
	original := map[string]any{}
	if namesake.Kind == resource.Kind {
		original = c.Content(namesake)
	}

	pair := c.begin(resource, schema.FromAPIVersionAndKind(resource.APIVersion, resource.Kind))
	pair.live = content
	for _, fields := range []map[string]any{original, content} {
		delete(fields, "metadata")
		pair.differ.Shape.Normalize(fields)
	}
	return !slices.ContainsFunc(pair.diff(original), func(change diff.Change) bool {
		v := verdict{change: change, evidence: c.explainUnlisted}
		return c.Rules.Check(pair.subject(&v)).Severity.Rank() >= report.High.Rank()
	})
}

// criticalCheck returns the critical check that would match if all of an object's fields had been added, or nil.
func (c *comparison) criticalCheck(fields map[string]any) *policy.Rule {
	added := verdict{change: diff.Change{Type: report.TypeAdded, Actual: fields}, evidence: c.explainUnlisted}
	if check := c.Rules.Check(c.subject(&added)); check.Severity == report.Critical {
		return check
	}
	return nil
}

// Unsettled returns the finding for a release whose newest revision failed or is pending. why is Helm's reason, masked,
// and can be empty.
func (r *Release) Unsettled(why string) Result {
	c := r.begin(report.Resource{}, schema.GroupVersionKind{})
	message := fmt.Sprintf("Revision %d of release %s is %s.", r.Entry.Revision, r.Entry.Name, r.Entry.Status)
	if r.Entry.ComparedRevision != r.Entry.Revision {
		message += fmt.Sprintf(" Its objects were compared with revision %d.", r.Entry.ComparedRevision)
	}
	if why != "" {
		message += report.HelmSays + why
	}
	c.judgeWhole(verdict{change: diff.Change{Type: report.TypeRelease}, message: message}, func() evidence { return evidence{cause: report.CauseHelm} })
	return c.finish()
}

// judgeWhole records the verdict on an object or a release as a whole.
func (c *comparison) judgeWhole(v verdict, explain func() evidence) {
	c.verdicts = append(c.verdicts, c.weigh(v, explain))
}
