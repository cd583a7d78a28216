package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// This file tells a definition that was edited from one that is another version. Helm installs a chart's crds folder
// once, and no upgrade touches it.

const (
	// maxEdits is the most changes that are taken for edits, where no revision shows another version.
	maxEdits = 10
	// maxNamedFields is how many of the differing fields the one finding names.
	maxNamedFields = 20
)

var (
	versionsField = field.MustParse("spec.versions")
	// extensions are what a definition can gain and still take all that it took. A new bound or default is none.
	extensions   = field.MustParse("**.properties.*", "**.enum[*]", "spec.versions[*]", "spec.versions[*].additionalPrinterColumns.**", "spec.names.{shortNames,categories}.**")
	descriptions = field.MustParse("**.description", "metadata")
)

func (c *comparison) isDefinition() bool {
	return c.object.Resource.Origin == report.OriginCRDs && c.object.Resource.Kind == "CustomResourceDefinition"
}

// recogniseVersion replaces the verdicts that only show another version of the definition with one that says so.
func (c *comparison) recogniseVersion() {
	// What another version has is Helm's and in no manifest, just as what a webhook has rewritten.
	isDrift := func(v verdict) bool {
		isAdmitted := v.evidence().cause == report.CauseAdmission && v.evidence().owner != nil
		return v.waiver == nil && !v.unstored && (v.severity() != report.Info || isAdmitted)
	}
	isOfVersion := func(v verdict) bool {
		cause := v.evidence().cause
		isOthersMetadata := v.change.Path[0].Key == "metadata" && (cause == report.CauseManual || cause == report.CauseController)
		return isDrift(v) && !isOthersMetadata
	}
	var differences []diff.Change
	for _, v := range c.verdicts {
		if isOfVersion(v) {
			differences = append(differences, v.change)
		}
	}
	if len(differences) == 0 {
		return
	}

	entries, _ := c.table().Of(field.Keys("spec", "versions"), c.live)
	author := c.byOwner(entries)
	isHelms := author.cause == "" && author.owner != nil
	isNewer := !slices.ContainsFunc(differences, func(change diff.Change) bool {
		isExtension := change.Type == report.TypeAdded && extensions.Match(change.Path)
		return !isExtension && !descriptions.Cover(change.Path)
	})

	if closest := c.closestVersion(); closest != nil {
		// What differs from that version too is an edit.
		c.declared = closest.declared
		c.verdicts = nil
		for _, change := range closest.changes {
			c.judge(change, false)
		}
		// A definition that was applied as the chart's manual says stays ahead of the release after a rollback.
		if isHelms || !isNewer {
			c.judgeVersion(differences, policy.Outdated)
		}
		return
	}

	isSchemaHelms := isHelms && slices.ContainsFunc(differences, func(change diff.Change) bool { return versionsField.Cover(change.Path) })
	if isSchemaHelms || len(differences) > maxEdits || c.isAsCreated() {
		c.verdicts = slices.DeleteFunc(c.verdicts, func(v verdict) bool { return isOfVersion(v) && v.severity().Rank() < report.High.Rank() })
		fact := policy.Outdated
		if isNewer {
			fact = policy.Ahead
		}
		c.judgeVersion(differences, fact)
	}
}

// closestVersion returns the stored revision's version that the live definition is most like, or nil for the compared one.
func (c *comparison) closestVersion() (closest *version) {
	fewest := len(c.diff(c.declared))
	for _, v := range slices.Concat(c.older().versions, c.newer().versions) {
		if len(v.changes) < fewest {
			fewest = len(v.changes)
			closest = &v
		}
	}
	return closest
}

// isAsCreated reports whether nobody has changed the spec since the object was created.
func (c *comparison) isAsCreated() bool {
	stored, err := c.stored()
	return err == nil && field.Get[int64](stored, "metadata", "generation") == 1
}

// judgeVersion records the one verdict on a definition of another version. Its values only describe the two sides,
// which can run to megabytes.
func (c *comparison) judgeVersion(differences []diff.Change, fact policy.Condition) {
	v := verdict{facts: []policy.Condition{fact}, isSummary: true}
	v.change = diff.Change{
		Type:     report.TypeChanged,
		Path:     field.Keys("spec"),
		Expected: fmt.Sprintf("as in chart %s %s", c.Entry.Chart, c.Entry.ChartVersion),
		Actual:   fmt.Sprintf("another version; fields that differ: %d", len(differences)),
	}
	for _, change := range differences[:min(len(differences), maxNamedFields)] {
		printed, _, _ := present.Place(change, c.declared, c.live, &c.masker)
		v.changedKeys = append(v.changedKeys, printed)
	}

	v.message = fmt.Sprintf("%s is not the version in the chart of release %s. Helm does not update a definition of the crds folder.",
		c.object.Resource, c.Entry.Name)
	if fact == policy.Ahead {
		v.message = fmt.Sprintf("%s has all that the chart of release %s defines, and more.", c.object.Resource, c.Entry.Name)
	}
	c.judgeWhole(v, func() evidence { return evidence{cause: report.CauseHelm} })
}

// isUsed reports whether the release's manifest has an object of the kind that the declared definition defines.
func (c *comparison) isUsed() bool {
	group := field.Get[string](c.declared, "spec", "group")
	kind := field.Get[string](c.declared, "spec", "names", "kind")
	return slices.ContainsFunc(c.declaration.Siblings, func(o declared.Object) bool { return o.Kind.Group == group && o.Kind.Kind == kind })
}

// definitionWith returns the name of the definition in the crds folder that gives a custom resource a field which the
// server does not store, or "".
func (c *comparison) definitionWith(change diff.Change) string {
	kind := c.declaration.Kind
	for _, definition := range c.declaration.Definitions {
		if !strings.HasSuffix(definition.Name, "."+kind.Group) {
			continue
		}
		schemas, _ := shape.SchemasOf(definition.JSON) // without a schema, the chart does not define the field
		if schemas[kind] == nil {
			continue
		}
		if kept, _ := shape.FromSchema(schemas[kind]).Prune(change.Path, change.Expected); kept != nil {
			return definition.Name
		}
	}
	return ""
}
