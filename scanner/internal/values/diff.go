package values

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// maxKeysListed keeps a whole new section, such as a subchart's defaults, to one change.
const maxKeysListed = 25

// Differ compares two sets of values, key by key.
type Differ struct {
	// Computed says that the defaults are merged in. Until then a null or an empty list is no absence: it takes a default away.
	Computed bool
}

// Compare returns the keys that differ, in order. Both sides must be Plain.
func (d Differ) Compare(before, after Table) []diff.Change { return d.tables(nil, before, after) }

// KeysOf returns the keys that some changes are in, each once.
func KeysOf(changes []diff.Change) (keys []field.Path) {
	for _, change := range changes {
		key := Key(change.Path)
		if !slices.ContainsFunc(keys, func(known field.Path) bool { return known.Holds(key) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (d Differ) tables(path field.Path, before, after Table) (changes []diff.Change) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)

	for _, key := range slices.Compact(keys) {
		from, had := before[key]
		to, has := after[key]
		changes = append(changes, d.values(path.With(field.Step{Key: key}), from, to, had && !d.isVoid(from), has && !d.isVoid(to))...)
	}
	return changes
}

// isVoid reports whether a value says no more than its absence would.
func (d Differ) isVoid(value any) bool {
	switch typed := value.(type) {
	case Table:
		return len(typed) == 0
	case []any:
		return d.Computed && len(typed) == 0
	default:
		return d.Computed && value == nil
	}
}

func (d Differ) values(path field.Path, from, to any, had, has bool) []diff.Change {
	whole := diff.Change{Type: report.TypeChanged, Path: path, Expected: from, Actual: to}
	switch {
	case !had && !has:
		return nil
	case !had:
		whole = diff.Change{Type: report.TypeAdded, Path: path, Actual: to}
	case !has:
		whole = diff.Change{Type: report.TypeRemoved, Path: path, Expected: from}
	}

	fromTable, fromIsTable := from.(Table)
	toTable, toIsTable := to.(Table)
	switch {
	case (fromIsTable || !had) && (toIsTable || !has):
		if parts := d.tables(path, fromTable, toTable); (had && has) || len(parts) <= maxKeysListed {
			return parts
		}
		return []diff.Change{whole}
	case !had || !has || (from == nil) != (to == nil):
		return []diff.Change{whole}
	}

	var changes []diff.Change
	for _, change := range (diff.Differ{}).Compare(Table{"": from}, Table{"": to}) {
		change.Path = slices.Concat(path, change.Path[1:])
		if !isSameAmount(change) {
			changes = append(changes, change)
		}
	}
	return changes
}

// isSameAmount reports whether a change only respells a quantity. It goes by the convention of charts, since values
// have no types.
func isSameAmount(c diff.Change) bool {
	if len(c.Path) < 2 || !slices.Contains([]string{"limits", "requests"}, c.Path.Parent().Last().Key) {
		return false
	}
	quantity := shape.Of(corev1.SchemeGroupVersion.WithKind("ResourceQuota")).Field("spec").Field("hard").Field("cpu")
	return quantity.SameAmount(c.Expected, c.Actual)
}
