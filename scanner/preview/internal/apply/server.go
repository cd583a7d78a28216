package apply

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/object"
)

// helm is the field manager of the helm command.
const helm = "helm"

// Conflict is a field that Helm would change and another manager owns. Path leads through the live object.
type Conflict struct {
	Manager string
	Path    field.Path
}

// ServerSide returns the live object after Helm has applied next with --force-conflicts, and the conflicts that the server
// reports without that. With migrate, Helm first claims what it wrote from the client, as it does when a release changes method.
func ServerSide(types managedfields.TypeConverter, next map[string]any, live object.Object, migrate bool) ([]byte, []Conflict, error) {
	current, err := types.ObjectToTyped(&unstructured.Unstructured{Object: live.Fields}, typed.AllowDuplicates)
	if err != nil {
		return nil, nil, err
	}
	wanted, err := types.ObjectToTyped(&unstructured.Unstructured{Object: next})
	if err != nil {
		return nil, nil, err
	}
	sets, names, err := managers(live.ManagedFields, current, migrate)
	if err != nil {
		return nil, nil, err
	}
	updater := (&merge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	after, _, err := updater.Apply(current, wanted, "", maps.Clone(sets), helm, false)
	var conflicts []Conflict
	if refused, ok := errors.AsType[merge.Conflicts](err); ok {
		for _, c := range refused {
			conflicts = append(conflicts, Conflict{Manager: names[c.Manager], Path: locate(c.Path, live.Fields)})
		}
		slices.SortFunc(conflicts, func(a, b Conflict) int {
			return cmp.Or(cmp.Compare(a.Path.String(), b.Path.String()), cmp.Compare(a.Manager, b.Manager))
		})
		after, _, err = updater.Apply(current, wanted, "", sets, helm, true)
	}
	if err != nil {
		return nil, nil, err
	}
	encoded, err := json.Marshal(after.AsValue().Unstructured())
	return encoded, conflicts, err
}

// Accepts returns why server-side apply cannot take an object at all, such as a field that its kind lacks, or two items
// of a list with one key. A plain create would drop the first and store the second.
func Accepts(types managedfields.TypeConverter, next map[string]any) error {
	_, err := types.ObjectToTyped(&unstructured.Unstructured{Object: next})
	return err
}

// managers returns what each entry owns, and the manager's name for each. One name can have several entries.
func managers(managedFields []byte, current *typed.TypedValue, migrate bool) (fieldpath.ManagedFields, map[string]string, error) {
	var entries []metav1.ManagedFieldsEntry
	if len(managedFields) > 0 {
		if err := json.Unmarshal(managedFields, &entries); err != nil {
			return nil, nil, err
		}
	}
	if len(entries) == 0 {
		const untracked = "before-first-apply"
		all, err := current.ToFieldSet()
		return fieldpath.ManagedFields{untracked: fieldpath.NewVersionedSet(all, "", false)}, map[string]string{untracked: untracked}, err
	}
	sets, names := fieldpath.ManagedFields{}, map[string]string{}
	for i, entry := range entries {
		owned, id := &fieldpath.Set{}, strconv.Itoa(i)
		if entry.FieldsV1 != nil {
			raw, _ := entry.FieldsV1.MarshalJSON() // it returns what it holds
			if err := owned.FromJSON(bytes.NewReader(raw)); err != nil {
				return nil, nil, err
			}
		}
		applied := entry.Operation == metav1.ManagedFieldsOperationApply
		if entry.Manager == helm && entry.Subresource == "" && (applied || migrate) {
			if id, applied = helm, true; sets[helm] != nil {
				owned = owned.Union(sets[helm].Set())
			}
		}
		sets[id], names[id] = fieldpath.NewVersionedSet(owned, "", applied), entry.Manager
	}
	return sets, names, nil
}

// oneVersion takes every entry to be at the object's version. Only the server can convert between them.
type oneVersion struct{}

func (oneVersion) Convert(value *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return value, nil
}

func (oneVersion) IsMissingVersionError(error) bool { return false }
