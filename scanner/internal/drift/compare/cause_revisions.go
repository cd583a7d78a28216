package compare

import (
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file finds the live values that Helm wrote for another revision than the compared one.

// otherDeclarations is the object as some other revisions declare it, or as the manifest's earlier copies do.
type otherDeclarations struct {
	// compared holds the declarations that could be diffed with the live object.
	compared []otherDeclaration
	// someDeclareIt and someLackIt say whether there is a revision with the object, and one without.
	someDeclareIt, someLackIt bool
	// isComplete says that all of the revisions could be fetched.
	isComplete bool
}

// otherDeclaration is one declaration of the object, and its diff with the live object.
type otherDeclaration struct {
	declared map[string]any
	changes  []diff.Change
	// differing has a key for the position of each change, and for each position around one. The value is true where the
	// whole field differs, and false where only something inside it, or the order of its items, does.
	differing map[string]bool
}

// compareWithRevisions diffs the live object with its declaration in each revision of a look-up, which can be nil.
func (c *comparison) compareWithRevisions(lookUp RevisionLookup) *otherDeclarations {
	if lookUp == nil {
		return &otherDeclarations{isComplete: true}
	}

	declarations, complete := lookUp(c.object.Resource)
	others := c.compareWithEach(declarations)
	others.isComplete = complete
	return others
}

// compareWithEach diffs the live object with each declaration. nil stands for a revision without the object.
func (c *comparison) compareWithEach(declarations []*declared.Object) *otherDeclarations {
	others := &otherDeclarations{isComplete: true}
	for _, declaration := range declarations {
		if declaration == nil {
			others.someLackIt = true
			continue
		}
		others.someDeclareIt = true

		// A missing or unlisted object has no content to diff with.
		if c.fetched.JSON == nil {
			continue
		}
		sent, err := c.normalizedAsSent(*declaration)
		if err != nil {
			continue
		}

		changes := c.diffFrom(sent.Fields)
		others.compared = append(others.compared, otherDeclaration{
			declared:  sent.Fields,
			changes:   changes,
			differing: differingPositions(changes),
		})
	}
	return others
}

// differingPositions indexes changes for otherDeclaration.differing.
func differingPositions(changes []diff.Change) map[string]bool {
	differing := map[string]bool{}
	for _, change := range changes {
		own, around := positionsOf(change)
		for _, position := range around {
			if _, isListed := differing[position]; !isListed {
				differing[position] = false
			}
		}
		differing[own] = change.Moved == nil
	}
	return differing
}

// positionsOf returns where a change is, and where the maps and lists around it are. These are JSON Pointers into the live
// object, and so the same against every revision. A removed item has no place there, and goes by its keys.
func positionsOf(change diff.Change) (own string, around []string) {
	for depth := 1; depth < len(change.Path); depth++ {
		around = append(around, change.Path[:depth].Pointer())
	}

	last := change.Path.Last()
	if last.IsItem && change.Type == report.TypeRemoved {
		return change.Path.Parent().Pointer() + "/-" + field.Path{last}.String(), around
	}
	return change.Path.Pointer(), around
}

// anyMatchesLive reports whether, at the changed field, the live object is just as one of the declarations has it.
func (o *otherDeclarations) anyMatchesLive(change diff.Change) bool {
	own, around := positionsOf(change)
	return slices.ContainsFunc(o.compared, func(other otherDeclaration) bool {
		if _, differs := other.differing[own]; differs {
			return false
		}
		return !slices.ContainsFunc(around, func(position string) bool { return other.differing[position] })
	})
}

// anyDiffersAt reports whether one of the declarations has another value at a path than the given object has.
func (o *otherDeclarations) anyDiffersAt(path field.Path, declared map[string]any) bool {
	value, _ := path.Lookup(declared)
	return slices.ContainsFunc(o.compared, func(other otherDeclaration) bool {
		otherValue, _ := path.Lookup(other.declared)
		return !reflect.DeepEqual(value, otherValue)
	})
}
