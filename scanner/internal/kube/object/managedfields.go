package object

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// This file reads metadata.managedFields, to say which field managers own a field.
//
// Ownership is a hint, not a proof. A client can choose any name for itself, a removal leaves no owner, and ownership
// outlives the revert of a value. Rules say which managers are Helm, people or controllers.

// The managers under which the API server files writes whose author it does not know.
const (
	// BeforeFirstApply gets all that an object without entries holds when it is first applied.
	// https://github.com/kubernetes/apimachinery/blob/v0.37.1/pkg/util/managedfields/internal/skipnonapplied.go
	BeforeFirstApply = "before-first-apply"
	// AncientChanges gets the oldest updates of an object that has too many entries.
	// https://github.com/kubernetes/apimachinery/blob/v0.37.1/pkg/util/managedfields/internal/capmanagers.go
	AncientChanges = "ancient-changes"
)

// FieldsEntry is one entry of managedFields. It decodes its set of fields on first use, so it is not safe for concurrent use.
type FieldsEntry struct {
	metav1.ManagedFieldsEntry

	fields    *fieldpath.Set
	fieldsErr error
	// samples holds the answers of sampleKeys.
	samples map[*fieldpath.Set]*value.FieldList
}

// Fields returns the set of fields that the entry owns. With an error, the set holds what could be read.
func (e *FieldsEntry) Fields() (*fieldpath.Set, error) {
	if e.fields == nil {
		e.fields = &fieldpath.Set{}
		e.samples = map[*fieldpath.Set]*value.FieldList{}
		if e.FieldsV1 != nil {
			e.fieldsErr = e.fields.FromJSON(e.FieldsV1.GetRawReader())
		}
	}
	return e.fields, e.fieldsErr
}

// WrittenAt returns when the manager last changed the entry's fields, in whole seconds. It is zero if that is not recorded.
func (e *FieldsEntry) WrittenAt() time.Time {
	if e.Time == nil {
		return time.Time{}
	}
	return e.Time.Time
}

// IsApply reports whether the entry comes from a server-side apply, and not from a create, an update or a patch.
func (e *FieldsEntry) IsApply() bool {
	return e.Operation == metav1.ManagedFieldsOperationApply
}

// IsAnonymous reports whether the server no longer knows who wrote the entry's fields.
func (e *FieldsEntry) IsAnonymous() bool {
	return e.Manager == BeforeFirstApply || e.Manager == AncientChanges
}

// ManagedFields holds the entries of one object, the latest first. It is not safe for concurrent use.
type ManagedFields []*FieldsEntry

// ParseManagedFields decodes the JSON of metadata.managedFields. No input gives an empty table, and so does an error.
func ParseManagedFields(managedFields []byte) (ManagedFields, error) {
	if len(managedFields) == 0 {
		return nil, nil
	}
	var table ManagedFields
	if err := json.Unmarshal(managedFields, &table); err != nil {
		return nil, err
	}

	table = slices.DeleteFunc(table, func(e *FieldsEntry) bool { return e == nil })
	slices.SortStableFunc(table, func(a, b *FieldsEntry) int { return b.WrittenAt().Compare(a.WrittenAt()) })
	return table, nil
}

// LastWriter returns the manager and the time of the last dated entry that owns a field of the given name, or zero values.
//
// It runs for every one of Helm's records, so it searches the entries' text and does not decode them. It therefore finds
// the name at any depth. The name must be one that JSON writes without escapes.
func LastWriter(entries []metav1.ManagedFieldsEntry, name string) (manager string, at time.Time) {
	quoted := []byte(`"f:` + name + `"`)
	for _, entry := range slices.Backward(entries) {
		if entry.Time != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), quoted) {
			return entry.Manager, entry.Time.Time
		}
	}
	return "", time.Time{}
}
