package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file tells a CustomResourceDefinition that was edited from one that comes from another version of the chart.
//
// Only an install writes a chart's crds folder, and Helm 3's skips a definition that exists. No upgrade touches it. So
// the live definition is often older or newer than the release's, which is one finding and not hundreds. See installCRDs
// in https://github.com/helm/helm/blob/v3.22.1/pkg/action/install.go

const (
	// maxEdits is the most changes that are taken for edits, where no revision shows another version.
	maxEdits = 10
	// maxNamedBytes bounds the differing fields that the finding about the version names. One can take a whole line.
	maxNamedBytes = 300
)

var (
	versionsField = field.MustParse("spec.versions")
	// extensions are what a definition can gain and still accept every object that it did. A new bound or default is none.
	extensions = field.MustParse(
		"**.properties.*",
		"**.enum[*]",
		"spec.versions[*]",
		"spec.versions[*].additionalPrinterColumns.**",
		"spec.names.{shortNames,categories}.**",
	)
	// descriptions have no effect on what a definition accepts.
	descriptions = field.MustParse("**.description", "metadata")
)

// isDefinition reports whether the object is a CustomResourceDefinition of the chart's crds folder.
func (c *comparison) isDefinition() bool {
	return c.object.Resource.Origin == report.OriginCRDs && c.object.Resource.Kind == "CustomResourceDefinition"
}

// separateVersionFromEdits replaces the candidates that only show another version of the definition with one that says so.
func (c *comparison) separateVersionFromEdits() {
	var differences []diff.Change
	for _, cand := range c.candidates {
		if cand.mayShowOtherVersion() {
			differences = append(differences, cand.change)
		}
	}
	if len(differences) == 0 {
		return
	}

	writer := c.attributeToOwners(c.ownersOf(field.Keys("spec", "versions")))
	helmOwnsVersions := writer.owner != nil && !writer.isByOthers()
	isAhead := onlyExtend(differences)

	// If a stored revision has that other version, the edits are what differs from that one too.
	if closest := c.closestOtherRevision(); closest != nil {
		c.declared = closest.declared
		c.candidates = nil
		for _, change := range closest.changes {
			c.addChange(change)
		}
		// A definition that was applied as the chart's manual says stays ahead of the release after a rollback.
		if helmOwnsVersions || !isAhead {
			c.addOtherVersion(differences, policy.Outdated)
		}
		return
	}

	// Otherwise the signs of another version are that Helm wrote it, that it differs widely, or that it was never edited.
	versionsDiffer := slices.ContainsFunc(differences, func(change diff.Change) bool { return versionsField.Cover(change.Path) })
	helmWroteDifference := helmOwnsVersions && versionsDiffer
	isOtherVersion := helmWroteDifference || len(differences) > maxEdits || c.isAsCreated()
	if !isOtherVersion {
		return
	}

	// A high or critical change keeps a finding of its own.
	c.candidates = slices.DeleteFunc(c.candidates, func(cand candidate) bool {
		return cand.mayShowOtherVersion() && cand.severity().Rank() < report.High.Rank()
	})
	if isAhead {
		c.addOtherVersion(differences, policy.Ahead)
	} else {
		c.addOtherVersion(differences, policy.Outdated)
	}
}

// mayShowOtherVersion reports whether a change to a definition can come from its being another version.
func (cand candidate) mayShowOtherVersion() bool {
	found := cand.attribution()
	if cand.isIgnored() || cand.isUnstored {
		return false
	}

	// A value of another version is Helm's and in no manifest, just as one that a webhook has rewritten. So it may have
	// been excused as admission's.
	isTakenForAdmission := found.cause == report.CauseAdmission && found.owner != nil
	if cand.severity() == report.Info && !isTakenForAdmission {
		return false
	}

	isOthersMetadata := cand.change.Path[0].Key == "metadata" && found.isByOthers()
	return !isOthersMetadata
}

// onlyExtend reports whether a definition with these changes still accepts all that the declared one does.
func onlyExtend(changes []diff.Change) bool {
	for _, change := range changes {
		isExtension := change.Type == report.TypeAdded && extensions.Match(change.Path)
		if !isExtension && !descriptions.Cover(change.Path) {
			return false
		}
	}
	return true
}

// closestOtherRevision returns the stored revision's declaration from which the live definition has the fewest changes.
// It returns nil if none is closer than the compared revision's.
func (c *comparison) closestOtherRevision() *otherDeclaration {
	var closest *otherDeclaration
	fewest := len(c.diffFrom(c.declared))
	for _, other := range slices.Concat(c.older().compared, c.newer().compared) {
		if len(other.changes) < fewest {
			fewest = len(other.changes)
			closest = &other
		}
	}
	return closest
}

// isAsCreated reports whether nobody has changed the spec since the object was created.
func (c *comparison) isAsCreated() bool {
	stored, err := c.liveAsStored()
	return err == nil && isFirstGeneration(stored)
}

// addOtherVersion records the one candidate for a definition of another version. direction is policy.Outdated or
// policy.Ahead. The candidate's values only describe the two sides, which can run to megabytes.
func (c *comparison) addOtherVersion(differences []diff.Change, direction policy.Condition) {
	release := c.release.Entry
	cand := candidate{
		change: diff.Change{
			Type:     report.TypeChanged,
			Path:     field.Keys("spec"),
			Expected: fmt.Sprintf("as in chart %s %s", release.Chart, release.ChartVersion),
			Actual:   fmt.Sprintf("another version; fields that differ: %d", len(differences)),
		},
		attribution: causedByHelm,
		conditions:  []policy.Condition{direction},
		isSummary:   true,
	}

	bytesLeft := maxNamedBytes
	for _, change := range differences {
		printed, _, _ := mask.ShowPlace(change, c.declared, c.live, c.view())
		if bytesLeft -= len(printed); bytesLeft < 0 {
			break
		}
		cand.changedKeys = append(cand.changedKeys, printed)
	}

	if direction == policy.Ahead {
		cand.message = fmt.Sprintf("%s has all that the chart of release %s defines, and more.", c.object.Resource, c.object.Release.Name)
	} else {
		cand.message = fmt.Sprintf("%s is not the version in the chart of release %s. "+
			"Helm does not update a definition of the crds folder.", c.object.Resource, c.object.Release.Name)
	}
	if other := c.otherManagingRelease(); other != "" {
		cand.message += " Release " + other + " installed it."
	}
	c.add(cand)
}

// otherManagingRelease names the release that has the definition in its manifest, going by Helm's markers, or returns "".
func (c *comparison) otherManagingRelease() string {
	owner := c.fetched.Owner()
	if owner.Name == "" || owner == (object.Owner{TargetNamespace: c.release.Entry.TargetNamespace, Name: c.object.Release.Name}) {
		return ""
	}
	return owner.String()
}

// unappliedVersion returns the entry for a patch that says why the chart's version of a definition must not be applied over
// another. It returns nil if there is no other version, or nothing stands in the way.
func (c *comparison) unappliedVersion() []report.Unrestored {
	i := slices.IndexFunc(c.candidates, func(cand candidate) bool {
		return cand.isSummary && !cand.isIgnored() && cand.severity() != report.Info
	})
	if i < 0 {
		return nil
	}
	obstacle, reason := report.ObstacleAutomatic, c.automaticWriteUnderApply()
	if other := c.otherManagingRelease(); other != "" {
		obstacle, reason = report.ObstacleOtherRelease, "installed by release "+other+"; change it by upgrading that release"
	}
	if reason == "" {
		return nil
	}
	return []report.Unrestored{{Field: c.identityOf(&c.candidates[i]).Field, Obstacle: obstacle, Reason: reason}}
}

// automaticWriteUnderApply says which controller's work applying the chart's definition would undo, or returns "".
func (c *comparison) automaticWriteUnderApply() string {
	if writer := c.attributeToOwners(c.ownersOf(field.Keys("spec", "versions"))); writer.cause == report.CauseController {
		return writer.asFinding().WhereConfigured()
	}
	for _, cand := range c.candidates {
		if found := cand.attribution(); found.cause == report.CauseController && c.isResetByApply(cand, true) {
			return "a part of it was " + found.asFinding().WhereConfigured()
		}
	}
	return ""
}

// isDefinitionUsed reports whether the release's manifest has an object of the kind that the declared definition defines.
func (c *comparison) isDefinitionUsed() bool {
	group := field.Get[string](c.declared, "spec", "group")
	kind := field.Get[string](c.declared, "spec", "names", "kind")
	return slices.ContainsFunc(c.declaration.Siblings, func(o declared.Object) bool {
		return o.Kind.Group == group && o.Kind.Kind == kind
	})
}

// definitionThatHas returns the name of the definition in the crds folder that has a field of a custom resource which the
// server does not store, or "". The live definition is then older than the chart's.
func (c *comparison) definitionThatHas(unstored diff.Change) string {
	kind := c.declaration.Kind
	for _, definition := range c.declaration.Definitions {
		if !strings.HasSuffix(definition.Name, "."+kind.Group) {
			continue
		}
		schemas, _ := shape.SchemasOf(definition.JSON) // without a schema, the chart does not define the field
		if schemas[kind] == nil {
			continue
		}
		if kept, _ := shape.FromSchema(schemas[kind]).Prune(unstored.Path, unstored.Expected); kept != nil {
			return definition.Name
		}
	}
	return ""
}
