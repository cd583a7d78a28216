package compare

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/present"
)

const hookAnnotation = "helm.sh/hook"

// Attached returns the finding for an object that no release declares, and that acts on the release's object to by its
// field at path. It returns none for a hook's object, nor for one that is owned or marked, unless that is critical.
func (r *Release) Attached(resource report.Resource, live object.Object, to report.Resource, path field.Path) Result {
	c := r.begin(resource, schema.GroupVersionKind{})
	c.source = Live{Object: live}
	c.live = live.Fields
	c.object.Labels = live.Labels()

	// Whoever wrote the reference or any other part of the spec has had a hand in what the object does.
	referrers, _ := c.table().Of(path, c.live)
	writers, _ := c.table().Of(field.Keys("spec"), c.live)
	author := c.byOwner(slices.Concat(referrers, writers))
	isHook := live.Annotation(hookAnnotation) != "" && (author.owner != nil || r.Expects(resource, ""))
	// What Helm marked is another release's, and what claims to be this one's is unlisted.
	marked := report.ReleaseRef{Namespace: live.Annotation(object.ReleaseNamespaceAnnotation), Name: live.Annotation(object.ReleaseNameAnnotation)}
	isHelms := author.cause == "" && (isHook || marked.Name != "")
	if isHelms || (marked == r.Owner() && !live.HasController()) {
		return Result{}
	}
	if author.cause == "" {
		author.cause = report.CauseUnknown
	}

	v := c.weigh(verdict{
		change:     diff.Change{Type: report.TypeAttached},
		message:    fmt.Sprintf("%s acts on %s of release %s, and no release declares it.", resource, to, r.Entry.Name),
		attachedTo: &to,
		digest:     c.digestOfContent(),
	}, func() evidence { return author })
	if (live.HasController() || marked.Name != "") && v.check.Severity != report.Critical {
		return Result{}
	}
	c.verdicts = append(c.verdicts, v)
	return c.finish()
}

// digestOfContent hashes the masked object without its metadata, so that a baseline and a rule see when it is widened.
func (c *comparison) digestOfContent() string {
	content := map[string]any{}
	for key, value := range c.live {
		if key != "metadata" && key != "apiVersion" && key != "kind" {
			content[key], _ = c.masker.Value(c.live, field.Keys(key), value)
		}
	}
	return digest.Of(nil, present.JSON(content))
}
