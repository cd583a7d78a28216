package server

import (
	"strconv"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// helmManager is the field manager under which the helm command writes objects.
const helmManager = "helm"

// ownership is an object's managedFields in the form that structured-merge-diff takes. One manager can have several
// entries, so both maps go by an id: helmManager for the entry that Helm applies to, and the index for any other.
type ownership struct {
	sets     fieldpath.ManagedFields
	managers map[string]string
}

// ownershipOf returns who owns the fields of a live object at the moment when Helm applies it. With migrate, Helm's
// Update entries are merged into its Apply entry. An entry that cannot be read is an error, since without it a conflict
// would be missed.
func ownershipOf(managedFields []byte, live *typed.TypedValue, migrate bool) (ownership, error) {
	entries, err := object.ParseManagedFields(managedFields)
	if err != nil {
		return ownership{}, err
	}

	owned := ownership{sets: fieldpath.ManagedFields{}, managers: map[string]string{}}
	if len(entries) == 0 {
		all, err := live.ToFieldSet()
		owned.add(object.BeforeFirstApply, object.BeforeFirstApply, all, false)
		return owned, err
	}

	for i, entry := range entries {
		fields, err := entry.Fields()
		if err != nil {
			return ownership{}, err
		}

		isHelm := entry.Manager == helmManager && entry.Subresource == ""
		if isHelm && (entry.IsApply() || migrate) {
			owned.add(helmManager, entry.Manager, fields, true)
		} else {
			owned.add(strconv.Itoa(i), entry.Manager, fields, entry.IsApply())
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
