package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// Conflict is a field that Helm would change and another field manager owns.
type Conflict struct {
	Manager string
	// Path leads through the live object.
	Path field.Path
}

// ApplyServerSide returns the JSON of the live object after Helm has applied next with --force-conflicts. It also returns the
// conflicts that the server reports without that flag, sorted by path.
//
// With migrate, Helm first takes over the fields that it wrote client-side, as it does when a release changes to
// server-side apply. See upgradeClientSideFieldManager in https://github.com/helm/helm/blob/v4.3.2/pkg/kube/client.go#L1188
func ApplyServerSide(
	types managedfields.TypeConverter, next map[string]any, live object.Object, migrate bool,
) ([]byte, []Conflict, error) {
	typedLive, err := types.ObjectToTyped(&unstructured.Unstructured{Object: live.Fields}, typed.AllowDuplicates)
	if err != nil {
		return nil, nil, err
	}
	typedNext, err := types.ObjectToTyped(&unstructured.Unstructured{Object: next})
	if err != nil {
		return nil, nil, err
	}
	owned, err := ownershipOf(live.ManagedFields, typedLive, migrate)
	if err != nil {
		return nil, nil, err
	}

	updater := (&merge.UpdaterBuilder{Converter: identityConverter{}, ReturnInputOnNoop: true}).BuildUpdater()
	applyAsHelm := func(force bool) (*typed.TypedValue, error) {
		// The updater changes the map that it is given.
		after, _, err := updater.Apply(typedLive, typedNext, anyVersion, maps.Clone(owned.sets), helmManager, force)
		return after, err
	}

	var conflicts []Conflict
	after, err := applyAsHelm(false)
	if refused, ok := errors.AsType[merge.Conflicts](err); ok {
		conflicts = convertConflicts(refused, owned, live.Fields)
		after, err = applyAsHelm(true)
	}
	if err != nil {
		return nil, nil, err
	}

	encoded, err := json.Marshal(after.AsValue().Unstructured())
	return encoded, conflicts, err
}

// convertConflicts gives the library's conflicts their managers' names and their paths in the live object, and sorts them.
func convertConflicts(refused merge.Conflicts, owned ownership, live map[string]any) []Conflict {
	var conflicts []Conflict
	for _, conflict := range refused {
		conflicts = append(conflicts, Conflict{Manager: owned.managers[conflict.Manager], Path: locate(conflict.Path, live)})
	}

	slices.SortFunc(conflicts, func(a, b Conflict) int {
		return cmp.Or(cmp.Compare(a.Path.String(), b.Path.String()), cmp.Compare(a.Manager, b.Manager))
	})
	return conflicts
}

// CheckAppliable returns an error if server-side apply cannot take an object at all: for a field that its kind lacks,
// or for two items of a list with one key. A plain create would drop the first and store the second.
func CheckAppliable(types managedfields.TypeConverter, next map[string]any) error {
	_, err := types.ObjectToTyped(&unstructured.Unstructured{Object: next})
	return err
}

// anyVersion is the API version of the applied object, and of every entry of its managedFields. Entries can have been
// written at other versions, but only the server can convert between those.
const anyVersion fieldpath.APIVersion = ""

// identityConverter is a merge.Converter that converts nothing. See anyVersion.
type identityConverter struct{}

func (identityConverter) Convert(value *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return value, nil
}

func (identityConverter) IsMissingVersionError(error) bool { return false }
