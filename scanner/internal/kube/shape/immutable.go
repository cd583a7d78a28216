package shape

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
)

// The files immutable*.go know the fields of the built-in kinds that the API server does not let change. A preview refuses
// such a change. A revert patch leaves it out, since it would make the server refuse the rest. They know nothing of custom
// resources, of admission, or of the server's other validation, so an update that is Allowed here can still be refused.

// Verdict is what the server does with an update.
type Verdict int

const (
	// Allowed says that no rule of the table forbids the update.
	Allowed Verdict = iota
	// Uncertain says that the answer depends on the server's version or feature gates.
	Uncertain
	// Refused says that the server rejects the update.
	Refused
)

// Update is the change of one field.
type Update struct {
	// Before and After are the whole object, normalised. Before also has its status.
	Before, After map[string]any
	Path          field.Path
	// From is nil for an addition, and To for a removal.
	From, To any
}

// KnowsImmutableFields reports whether a kind has any immutable field.
func KnowsImmutableFields(kind schema.GroupKind) bool { return table[kind] != nil }

// IsRestricted reports whether the server refuses all or some changes to a field of a live object.
func IsRestricted(kind schema.GroupKind, path field.Path, live map[string]any) bool {
	_, isRestricted := restrictionOn(kind, path, live)
	return isRestricted
}

// VerdictOnUpdate returns what the server does with an update.
func VerdictOnUpdate(kind schema.GroupKind, u Update) Verdict {
	r, isRestricted := restrictionOn(kind, u.Path, u.Before)
	switch {
	case !isRestricted:
		return Allowed
	case r.exception == nil:
		return Refused
	default:
		return r.exception(u)
	}
}

// IsDefaultedOnce reports whether a field gets its default only when the object is created, so that an update which
// leaves it out removes it.
func IsDefaultedOnce(kind schema.GroupKind, path field.Path) bool {
	return defaultedOnce[kind].Cover(path)
}
