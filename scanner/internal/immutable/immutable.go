// Package immutable knows the fields of the built-in kinds that the API server does not let change. A preview refuses
// such a change, and a revert patch leaves it out, since it would make the server refuse the rest.
package immutable

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
)

// Verdict is what the server does with a change.
type Verdict int

// A change is Uncertain where the answer depends on the server's version or feature gates.
const (
	Allowed Verdict = iota
	Uncertain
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

// rule covers some fields of one kind. Of a kind's rules, the first that covers a field and applies to the object counts.
type rule struct {
	fields field.Patterns
	// applies is nil for a rule that holds of every object.
	applies func(before map[string]any) bool
	// isMutable makes the rule an exception to those after it.
	isMutable bool
	// judge is nil where every change is refused.
	judge func(Update) Verdict
}

func find(kind schema.GroupKind, path field.Path, before map[string]any) (rule, bool) {
	for _, r := range table[kind] {
		if r.fields.Cover(path) && (r.applies == nil || r.applies(before)) {
			return r, !r.isMutable
		}
	}
	return rule{}, false
}

// Knows reports whether a kind has any immutable field.
func Knows(kind schema.GroupKind) bool { return table[kind] != nil }

// Restricts reports whether the server refuses all or some changes to a field of a live object.
func Restricts(kind schema.GroupKind, path field.Path, live map[string]any) bool {
	_, found := find(kind, path, live)
	return found
}

// Judge returns what the server does with a change.
func Judge(kind schema.GroupKind, u Update) Verdict {
	r, found := find(kind, u.Path, u.Before)
	switch {
	case !found:
		return Allowed
	case r.judge == nil:
		return Refused
	default:
		return r.judge(u)
	}
}

// IsDefaultedOnce reports whether a field gets its default only when the object is created, so that an update which
// leaves it out removes it.
func IsDefaultedOnce(kind schema.GroupKind, path field.Path) bool {
	return defaultedOnce[kind].Cover(path)
}
