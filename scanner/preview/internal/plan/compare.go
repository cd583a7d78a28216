package plan

import (
	"cmp"
	"errors"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// comparer compares versions of an object that exists, where one version has the server's defaults and the other not.
type comparer struct {
	op    Operation
	rules *policy.Set
}

// compare returns the changes that lead from one version of an object to another. A default that only the second has is
// no change.
func (c comparer) compare(o *plannedObject, s *shape.Shape, from, to map[string]any) []diff.Change {
	return c.differ(o, s, from, to).Compare(from, to)
}

// differ returns the differ behind compare. For a built-in kind, it knows the defaults that the server computes.
func (c comparer) differ(o *plannedObject, s *shape.Shape, from, to map[string]any) diff.Differ {
	if !s.IsBuiltin() {
		return diff.Differ{Shape: s}
	}

	live, _ := object.Decode(o.live) // the simulator has decoded it
	computed := &diff.Defaults{
		Rules:    c.rules,
		Object:   c.op.ruleSubject(o, nil),
		Declared: from,
		Live:     to,
		UID:      field.Get[string](live.Fields, "metadata", "uid"),
		IsChosen: func(field.Path) bool { return false },
	}
	return diff.Differ{Shape: s, IsDefault: computed.IsDefault}
}

// versions returns the normalised versions of an object whose update has been simulated. Both declarations have the
// ownership markers. An object that is new to the release gets the new declaration as its old one too.
func (c comparer) versions(o *plannedObject, s *shape.Shape) (objectVersions, error) {
	next, errNext := c.op.asSent(o, o.next)
	old, errOld := c.op.asSent(o, cmp.Or(o.old, o.next))

	errs := []error{errNext, errOld}
	normalize := func(encoded []byte) map[string]any {
		fields, err := normalizeObject(encoded, o.resource, s, false)
		errs = append(errs, err)
		return fields
	}

	versions := objectVersions{
		Old:   normalize(old),
		Next:  normalize(next),
		Live:  normalize(o.live),
		After: normalize(o.after),
	}
	return versions, errors.Join(errs...)
}

// splitIntoLeaves replaces each change that adds or removes a whole map or list by the changes of its parts.
func splitIntoLeaves(differ diff.Differ, changes []diff.Change) []diff.Change {
	var leaves []diff.Change
	for _, change := range changes {
		if parts := differ.Split(change); len(parts) > 0 {
			leaves = append(leaves, splitIntoLeaves(differ, parts)...)
		} else {
			leaves = append(leaves, change)
		}
	}
	return leaves
}
