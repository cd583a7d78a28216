package compare

import (
	"cmp"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/defaults"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// diff returns the changes from one declared version of the object to the live one.
func (c *comparison) diff(declared map[string]any) []diff.Change {
	changes := c.differFor(declared).Compare(declared, c.live)

	// A restore into another namespace also maps the references to the old one.
	return slices.DeleteFunc(changes, func(change diff.Change) bool {
		return c.RestoredFrom != "" && change.Expected == c.RestoredFrom && change.Actual == c.Entry.TargetNamespace
	})
}

// differFor returns a differ that knows the defaults of a built-in kind, or those of the pods in a custom resource.
func (c *comparison) differFor(declared map[string]any) diff.Differ {
	differ := c.differ
	judge := defaults.Judge{Rules: c.Rules, Object: &c.object, Declared: declared, Live: c.live, UID: c.uid, IsChosen: c.isChosen}
	if differ.Shape.IsBuiltin() {
		differ.IsDefault = judge.IsDefault
		return differ
	}

	template := c.object
	template.Resource = report.Resource{APIVersion: "v1", Kind: "PodTemplate"}
	judge.Object = &template
	differ.IsDefault = func(u diff.Undeclared) bool { return u.Shape.IsEmbedded() && judge.IsDefault(u) }
	return differ
}

// againstSchema compares a custom resource again with all that is known of its shape, and sets apart the declared fields
// that the server never stores.
func (c *comparison) againstSchema(changes []diff.Change) (remaining, unstored []diff.Change) {
	if c.Schema == nil || !slices.ContainsFunc(changes, c.needsSchema) {
		return changes, nil
	}
	served := c.Schema(c.source.Kind)
	known := cmp.Or(served, c.differ.Shape)
	if c.differ.Shape.IsBuiltin() {
		served = known
	} else {
		c.differ.Shape = known.WithPodsOf(c.declared).WithPodsOf(c.live)
		c.differ.Shape.Normalize(c.declared)
		c.differ.Shape.Normalize(c.live)
		changes = c.diff(c.declared)
	}

	for _, change := range changes {
		if change.Type == report.TypeRemoved && change.Expected != nil {
			var dropped []shape.Unknown
			change.Expected, dropped = served.Prune(change.Path, change.Expected)
			for _, unknown := range dropped {
				unstored = append(unstored, diff.Change{Type: report.TypeRemoved, Path: unknown.Path, Expected: unknown.Value})
			}
			if change.Expected == nil {
				continue
			}
		}
		remaining = append(remaining, change)
	}
	return remaining, unstored
}

// needsSchema reports whether the server's schema could explain a change.
func (c *comparison) needsSchema(change diff.Change) bool {
	if c.differ.Shape.IsBuiltin() || change.Path[0].Key == "metadata" {
		return change.Type == report.TypeRemoved && !change.Path.Last().IsItem
	}
	return true
}
