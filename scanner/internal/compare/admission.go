package compare

import (
	"regexp"
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/owners"
)

// This file decides whether the server, and not a client, made a change. The server records ownership before admission,
// so what a webhook adds is nobody's, and what it rewrites stays the applier's.

// witnesses names the mutating webhooks and policies that match the object. known is false if they cannot be listed.
func (c *comparison) witnesses() (names []string, known bool) {
	if c.Witnesses == nil {
		return nil, false
	}
	return c.Witnesses(c.object.Resource, c.object.Labels, c.source.Labels())
}

var replicasField = field.MustParse("spec.replicas")

// explainUnowned finds the cause of a change to a field that no manager owns.
func (c *comparison) explainUnowned(change diff.Change) evidence {
	// A scale to zero leaves no owner, and a write at another API version names its fields otherwise.
	hasOtherVersion := slices.ContainsFunc(c.table(), func(e *owners.Entry) bool {
		return e.APIVersion != c.source.Kind.GroupVersion().String() && e.Subresource == "" && !c.isApplier(e)
	})
	if change.Type != report.TypeAdded || replicasField.Match(change.Path) || hasOtherVersion {
		return evidence{cause: report.CauseUnknown}
	}

	// The server's own admission plugins add to a bare Pod, and are listed nowhere.
	isPod := c.object.Resource.Kind == "Pod" && c.differ.Shape.IsBuiltin()
	witnesses, known := c.witnesses()
	if known && len(witnesses) == 0 && !isPod && !c.isUnknownField(change) && !c.looksLikeDefault(change) {
		return evidence{cause: report.CauseUnknown, unowned: true}
	}
	return evidence{cause: report.CauseAdmission, unowned: true, witnesses: witnesses}
}

// explainApplied finds the cause of a value that an applier owns, at the given depth of its path, and that no stored
// revision declares.
func (c *comparison) explainApplied(change diff.Change, applier *owners.Entry, depth int) evidence {
	unknown := evidence{cause: report.CauseUnknown, owner: applier}
	isUpdate := applier.Operation != "Apply"
	isAdded := change.Type == report.TypeAdded

	// By changing part of an atomic map or list, Helm 3 comes to own others' edits in it.
	isInAtomic := depth < len(change.Path)
	if isUpdate && isInAtomic && c.older().declareOtherwise(change.Path[:depth].Declared(), c.declared) {
		return unknown
	}

	witnesses, known := c.witnesses()
	switch {
	case !known && isUpdate && isAdded && !isInAtomic && c.IsPruned:
		// Helm 3 leaves behind what a revision added, and that revision may be gone.
		return unknown
	case !known:
	case isUpdate && isAdded && c.isUnknownField(change):
		// Helm 3 owns the defaults too.
	case len(witnesses) == 0, c.isAfterLastOperation(applier), isAdded && c.wasSentByHelm(change.Path, change.Actual):
		return unknown
	}
	return evidence{cause: report.CauseAdmission, owner: applier, witnesses: witnesses}
}

// isAfterLastOperation reports whether an entry was written after Helm had ended its last recorded operation. That is
// what a revision leaves whose record was deleted, or an edit under Helm's name.
func (c *comparison) isAfterLastOperation(e *owners.Entry) bool {
	return !c.EndedAt.IsZero() && e.Time.After(c.EndedAt)
}

// wasSentByHelm reports whether an applier owns some part of an undeclared value that has no default. It must then have
// been in Helm's request.
func (c *comparison) wasSentByHelm(path field.Path, value any) bool {
	entries, depth := c.table().Of(path, c.live)
	if depth < len(path) || !slices.ContainsFunc(entries, c.isApplier) {
		return false
	}
	if path.Last().IsItem {
		return true
	}

	// The server makes an empty struct of one that is left out, so only its fields tell.
	s := c.differ.Shape.At(path)
	if fields, isMap := value.(map[string]any); isMap && (s.IsStruct() || s.Default() != nil || c.isWrittenInManifest(path)) {
		for key, inner := range fields {
			if c.wasSentByHelm(path.With(field.Step{Key: key}), inner) {
				return true
			}
		}
		return false
	}
	return s.Default() == nil && !c.Rules.HasBuiltinDefault(&c.object, path) && !c.isWrittenInManifest(path)
}

// isUnknownField reports whether a field of a built-in kind is newer than driftscan.
func (c *comparison) isUnknownField(change diff.Change) bool {
	return c.differ.Shape.At(change.Path.Parent()).IsStruct() && c.differ.Shape.IsBuiltin() && c.differ.Shape.At(change.Path) == nil
}

var enumValue = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// looksLikeDefault reports whether an added field holds what a newer server might fill in: false, a number, or one of
// Kubernetes' capitalised words.
func (c *comparison) looksLikeDefault(change diff.Change) bool {
	if !c.differ.Shape.IsBuiltin() || !c.differ.Shape.At(change.Path.Parent()).IsStruct() {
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

// wasDroppedOnArrival reports whether a field that is not there never got past a webhook or a feature gate. Removing a
// field would have ended Helm's ownership of it, and raised the object's generation.
func (c *comparison) wasDroppedOnArrival(change diff.Change) bool {
	// A definition may have been there before the release, or have come from another revision.
	if change.Type != report.TypeRemoved || c.isDefinition() {
		return false
	}
	stored, err := c.stored()
	if err != nil {
		return false
	}
	if (change.Path[0].Key == "spec" || change.Path[0].Key == "template") && c.isAsInstalled(stored) {
		return true
	}

	// A field that was emptied, or set to its zero, is still there and still owned. So is the key of an item that repeats.
	if _, isPresent := change.Path.Lookup(stored); isPresent || change.Path.Last().IsItem {
		return false
	}
	entries, depth := c.table().Of(change.Path, c.live)
	return depth == len(change.Path) && slices.ContainsFunc(entries, c.isApplier)
}

// isAsInstalled reports whether Helm made this very object, and nobody has changed its spec since. A restore from a
// backup is at generation 1 too, but younger than its entries or written by another.
func (c *comparison) isAsInstalled(stored map[string]any) bool {
	created, err := time.Parse(time.RFC3339, field.Get[string](stored, "metadata", "creationTimestamp"))
	if err != nil || c.Entry.Revision != 1 || field.Get[int64](stored, "metadata", "generation") != 1 || !c.isTracked() {
		return false
	}
	return !slices.ContainsFunc(c.table(), func(e *owners.Entry) bool {
		// The writer of a record may be the tool that restored it, so only the listed appliers count.
		return e.Subresource == "" && (!c.Rules.IsApplier(e.Manager) || created.Sub(e.Time) > time.Second)
	})
}
