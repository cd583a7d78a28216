package compare

import (
	"regexp"
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// This file decides whether the server, and not a client, made a change.
//
// The server records ownership before it runs mutating admission. So what a webhook adds has no owner, and what it
// rewrites stays the applier's: https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/endpoints/handlers/create.go
//
// A revision whose record was deleted leaves the same marks. The cause is therefore admission only if a mutating webhook
// or policy matches the object, if those cannot be listed, or if the value looks like a default of a newer server.

// mutators names the mutating webhooks and policies that match the object. known is false if they cannot be listed.
func (c *comparison) mutators() (names []string, known bool) {
	if c.lookups.Mutators == nil {
		return nil, false
	}
	return c.lookups.Mutators(c.object.Resource, c.object.Labels, c.fetched.Labels())
}

var replicasField = field.MustParse("spec.replicas")

// attributeUnowned finds the cause of a change to a field that no manager owns.
func (c *comparison) attributeUnowned(change diff.Change) attribution {
	// Admission leaves only additions without an owner. Replicas also have none after a scale to zero, or after a scale
	// of a workload whose replicas nobody owned. A single replica in a custom resource is what its webhook would choose.
	mayBeScaled := replicasField.Match(change.Path) && (c.shape.IsBuiltin() || change.Actual != int64(1))
	if change.Type != report.TypeAdded || mayBeScaled || c.wasWrittenAtOtherVersion() {
		return attribution{cause: report.CauseUnknown}
	}

	mutators, known := c.mutators()
	mayBeMutated := !known || len(mutators) > 0
	// The server's own admission plugins add to a bare Pod, and are listed nowhere.
	isPod := c.object.Resource.Kind == "Pod" && c.shape.IsBuiltin()
	mayBeNewDefault := c.isUnknownField(change) || c.looksLikeDefault(change)

	if mayBeMutated || isPod || mayBeNewDefault {
		return attribution{cause: report.CauseAdmission, isUnowned: true, admittedBy: mutators}
	}
	return attribution{cause: report.CauseUnknown, isUnowned: true}
}

// wasWrittenAtOtherVersion reports whether someone other than Helm wrote the object at another API version than it was
// read at. That entry can own a field under another name.
func (c *comparison) wasWrittenAtOtherVersion() bool {
	readAt := c.fetched.Kind.GroupVersion().String()
	return slices.ContainsFunc(c.managedFields(), func(e *object.FieldsEntry) bool {
		return e.APIVersion != readAt && e.Subresource == "" && !c.isApplier(e)
	})
}

// attributeApplierOwned finds the cause of a value that an applier owns and that no stored revision declares. ownedDepth
// is the length of the path to what the applier owns.
//
// A client-side write, which is Helm 3's only way, owns the server's defaults too. A server-side apply does not.
func (c *comparison) attributeApplierOwned(change diff.Change, applier *object.FieldsEntry, ownedDepth int) attribution {
	unknown := attribution{cause: report.CauseUnknown, owner: applier}
	isClientSide := !applier.IsApply()
	isAdded := change.Type == report.TypeAdded
	isInAtomic := ownedDepth < len(change.Path)

	// By changing one part of an atomic map or list, a client-side upgrade comes to own others' edits in it.
	if isClientSide && isInAtomic && c.older().anyDiffersAt(change.Path[:ownedDepth].Declared(), c.declared) {
		return unknown
	}

	// This is taken for the default of a newer server, which needs no webhook.
	isNewDefault := isClientSide && isAdded && c.isUnknownField(change)
	// No webhook explains either of these, so it does not matter whether they can be listed.
	if !isNewDefault && (c.isAfterLastOperation(applier) || (isAdded && c.wasSentByHelm(change.Path, change.Actual))) {
		return unknown
	}

	// A client-side upgrade can leave behind what a revision added, and that revision may have been pruned.
	mayBeLeftBehind := isClientSide && isAdded && !isInAtomic && c.release.IsPruned
	mutators, known := c.mutators()
	if (known && len(mutators) == 0 && !isNewDefault) || (!known && mayBeLeftBehind) {
		return unknown
	}
	return attribution{cause: report.CauseAdmission, owner: applier, admittedBy: mutators}
}

// isAfterLastOperation reports whether an entry was written after Helm had ended its last recorded operation. It then
// comes from a revision whose record was deleted, or from an edit under Helm's name.
func (c *comparison) isAfterLastOperation(e *object.FieldsEntry) bool {
	endedAt := c.release.EndedAt
	return !endedAt.IsZero() && e.WrittenAt().After(endedAt)
}

// wasSentByHelm reports whether some part of an undeclared value must have been in Helm's request, because an applier
// owns it and it has no default.
func (c *comparison) wasSentByHelm(path field.Path, value any) bool {
	if !c.isOwnedByApplier(path) {
		return false
	}
	if path.Last().IsItem {
		return true
	}

	s := c.shape.At(path)
	hasSchemaDefault := s.Default() != nil

	// The server can make an empty struct of one that is left out, so only the fields of such a map tell.
	fields, isMap := value.(map[string]any)
	if isMap && (s.IsStruct() || hasSchemaDefault || c.isWrittenInManifest(path)) {
		for key, inner := range fields {
			if c.wasSentByHelm(path.With(field.Step{Key: key}), inner) {
				return true
			}
		}
		return false
	}
	return !hasSchemaDefault && !c.Rules.HasBuiltinDefault(&c.object, path) && !c.isWrittenInManifest(path)
}

// isWrittenInManifest reports whether the manifest has a field, even if only as null or empty.
func (c *comparison) isWrittenInManifest(path field.Path) bool {
	_, isPresent := path.Declared().Lookup(c.declaredAsWritten())
	return isPresent
}

// isStructField reports whether a change is to a field of a struct in a built-in kind, and not to a map's key or an item.
func (c *comparison) isStructField(change diff.Change) bool {
	return c.shape.IsBuiltin() && c.shape.At(change.Path.Parent()).IsStruct()
}

// isUnknownField reports whether a change is to or in a field of a built-in kind that is newer than the Go types that
// driftscan was built with.
func (c *comparison) isUnknownField(change diff.Change) bool {
	known := change.Path
	for len(known) > 0 && c.shape.At(known) == nil {
		known = known.Parent()
	}
	return c.shape.IsBuiltin() && len(known) < len(change.Path) && c.shape.At(known).IsStruct()
}

var enumValue = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// looksLikeDefault reports whether an added field holds what a newer server might fill in: false, a number, or one of
// Kubernetes' capitalised words.
func (c *comparison) looksLikeDefault(change diff.Change) bool {
	if !c.isStructField(change) {
		return false
	}

	switch value := change.Actual.(type) {
	case bool:
		return !value
	case int64:
		return true
	case string:
		return enumValue.MatchString(value)
	default:
		return false
	}
}

// wasRemovedByAdmission reports whether an absent field never got past a webhook or a feature gate. Had a client removed
// it later, that would have raised the object's generation, and ended Helm's ownership of the field.
func (c *comparison) wasRemovedByAdmission(change diff.Change) bool {
	// A definition may have been there before the release, or have come from another revision.
	// Of a declaration that is known in part, only a Secret's key can be seen to be absent, and that stays the deployer's.
	if change.Type != report.TypeRemoved || c.isDefinition() || c.isKnownByOwnership() {
		return false
	}
	stored, err := c.liveAsStored()
	if err != nil {
		return false
	}

	raisesGeneration := change.Path[0].Key == "spec" || change.Path[0].Key == "template"
	if raisesGeneration && c.isAsInstalled(stored) {
		return true
	}

	// Ownership proves nothing about a field that was emptied or set to its zero, which is still there and still owned.
	// Nor about an item, whose key another item may have too.
	_, isPresent := change.Path.Lookup(stored)
	if isPresent || change.Path.Last().IsItem {
		return false
	}
	return c.isOwnedByApplier(change.Path)
}

// isAsInstalled reports whether Helm's install created this very object, and nobody has changed its spec since.
func (c *comparison) isAsInstalled(stored map[string]any) bool {
	if (c.release.HasRecord() && c.release.Entry.Revision != 1) || !isFirstGeneration(stored) || !c.hasApplierEntry() {
		return false
	}
	createdAt, err := time.Parse(time.RFC3339, field.Get[string](stored, "metadata", "creationTimestamp"))
	if err != nil {
		return false
	}

	// An object restored from a backup is at generation 1 too. But it is younger than its entries, or has an entry of the
	// tool that restored it. That tool may also have written the record, so only the listed appliers count as Helm.
	return !slices.ContainsFunc(c.managedFields(), func(e *object.FieldsEntry) bool {
		isOlderThanObject := createdAt.Sub(e.WrittenAt()) > time.Second
		isDeployers := c.Rules.IsApplier(e.Manager) || (!c.release.HasRecord() && c.isApplier(e))
		return e.Subresource == "" && (isOlderThanObject || !isDeployers)
	})
}

// isFirstGeneration reports whether nobody has changed the spec of a stored object since it was created.
func isFirstGeneration(stored map[string]any) bool {
	return field.Get[int64](stored, "metadata", "generation") == 1
}
