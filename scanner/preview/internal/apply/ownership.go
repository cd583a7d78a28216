package apply

import (
	"bytes"
	"encoding/json"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

const (
	// helmManager is the field manager under which the helm command writes objects.
	helmManager = "helm"

	// beforeFirstApply is the field manager to which the server gives all of an object that has no managedFields. See
	// https://github.com/kubernetes/apimachinery/blob/v0.37.1/pkg/util/managedfields/internal/skipnonapplied.go
	beforeFirstApply = "before-first-apply"
)

// ownership is an object's managedFields in the form that structured-merge-diff takes. One manager can have several
// entries, so both maps go by an id: helmManager for the entry that Helm applies to, and the index for any other.
type ownership struct {
	sets     fieldpath.ManagedFields
	managers map[string]string
}

// ownershipOf returns who owns the fields of a live object at the moment when Helm applies it. With migrate, Helm's
// Update entries are merged into its Apply entry.
func ownershipOf(managedFields []byte, live *typed.TypedValue, migrate bool) (ownership, error) {
	entries, err := decodeManagedFields(managedFields)
	if err != nil {
		return ownership{}, err
	}

	owned := ownership{sets: fieldpath.ManagedFields{}, managers: map[string]string{}}
	if len(entries) == 0 {
		all, err := live.ToFieldSet()
		owned.add(beforeFirstApply, beforeFirstApply, all, false)
		return owned, err
	}

	for i, entry := range entries {
		isApply := entry.Operation == metav1.ManagedFieldsOperationApply
		isHelm := entry.Manager == helmManager && entry.Subresource == ""
		if isHelm && (isApply || migrate) {
			owned.add(helmManager, entry.Manager, entry.fields, true)
		} else {
			owned.add(strconv.Itoa(i), entry.Manager, entry.fields, isApply)
		}
	}
	return owned, nil
}

// add gives some fields to an id, besides those that it has.
func (o ownership) add(id, manager string, fields *fieldpath.Set, isApply bool) {
	if earlier := o.sets[id]; earlier != nil {
		fields = fields.Union(earlier.Set())
	}
	o.sets[id] = fieldpath.NewVersionedSet(fields, anyVersion, isApply)
	o.managers[id] = manager
}

// managedEntry is an entry of managedFields with its fields decoded.
type managedEntry struct {
	metav1.ManagedFieldsEntry
	fields *fieldpath.Set
}

// decodeManagedFields returns the entries of managedFields, which may be absent. An entry that cannot be read is an
// error, since without it a conflict would be missed.
func decodeManagedFields(encoded []byte) ([]managedEntry, error) {
	if len(encoded) == 0 {
		return nil, nil
	}
	var entries []metav1.ManagedFieldsEntry
	if err := json.Unmarshal(encoded, &entries); err != nil {
		return nil, err
	}

	var decoded []managedEntry
	for _, entry := range entries {
		fields := &fieldpath.Set{}
		if entry.FieldsV1 != nil {
			raw, _ := entry.FieldsV1.MarshalJSON() // it only returns the bytes that it holds
			if err := fields.FromJSON(bytes.NewReader(raw)); err != nil {
				return nil, err
			}
		}
		decoded = append(decoded, managedEntry{ManagedFieldsEntry: entry, fields: fields})
	}
	return decoded, nil
}
