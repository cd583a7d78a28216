// Package valuediff compares two sets of a chart's values, key by key.
package valuediff

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/secrets"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/preview/internal/objectdiff"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// maxKeysListed keeps a whole new section, such as a subchart's defaults, to one entry.
const maxKeysListed = 25

// Comparison says how to compare and show values.
type Comparison struct {
	// Computed says that the defaults are merged in. Until then a null or an empty list is no absence: it takes a default away.
	Computed bool
	StripCR  bool
	Masker   *mask.Masker
	Ledger   *secrets.Ledger
	// Defaults show where the chart puts a key that only one side sets.
	Defaults map[string]any
	Context  int
}

// plain returns a copy of both sides in which a number has one type, whether it came from a file, a flag or a record.
func (c Comparison) plain(before, after map[string]any) (map[string]any, map[string]any, error) {
	encoded, err := json.Marshal(map[string]any{"before": before, "after": after})
	if err != nil {
		return nil, nil, fmt.Errorf("the values cannot be stored as JSON: %w", err)
	}
	decoded, err := object.Decode(encoded)
	if c.StripCR {
		objectdiff.StripCR(decoded.Fields)
	}
	return field.Get[map[string]any](decoded.Fields, "before"), field.Get[map[string]any](decoded.Fields, "after"), err
}

// Changes returns the keys that differ, in order.
func (c Comparison) Changes(before, after map[string]any) ([]result.Change, error) {
	before, after, err := c.plain(before, after)
	if err != nil {
		return nil, err
	}
	shown := []result.Change{}
	for _, change := range c.tables(nil, before, after) {
		replaced, _ := change.Path.Lookup(c.Defaults)
		if c.Masker.Mode.Hides() && c.Ledger.GoesIntoSecret([]any{change.Expected, change.Actual, replaced}) {
			change.Expected, change.Actual = size(change.Expected), size(change.Actual)
			entry := objectdiff.Present(change, nil, nil, &mask.Masker{Rules: c.Masker.Rules, Object: c.Masker.Object, Mode: mask.Show}, c.Context)
			entry.Redacted, entry.ChangedKeys = true, nil
			shown = append(shown, entry)
		} else {
			shown = append(shown, objectdiff.Present(change, before, after, c.Masker, c.Context))
		}
	}
	return shown, nil
}

func size(value any) string {
	text, isText := value.(string)
	if !isText {
		text = string(present.JSON(value))
	}
	return fmt.Sprintf("<redacted: %d bytes>", len(text))
}

func (c Comparison) tables(path field.Path, before, after map[string]any) (changes []diff.Change) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		from, had := before[key]
		to, has := after[key]
		changes = append(changes, c.values(path.With(field.Step{Key: key}), from, to, had && !c.isVoid(from), has && !c.isVoid(to))...)
	}
	return changes
}

func (c Comparison) isVoid(value any) bool {
	switch typed := value.(type) {
	case map[string]any:
		return len(typed) == 0
	case []any:
		return c.Computed && len(typed) == 0
	default:
		return c.Computed && value == nil
	}
}

func (c Comparison) values(path field.Path, from, to any, had, has bool) []diff.Change {
	whole := []diff.Change{{Type: report.TypeChanged, Path: path, Expected: from, Actual: to}}
	switch {
	case !had && !has:
		return nil
	case !had:
		whole[0].Type, whole[0].Expected = report.TypeAdded, nil
	case !has:
		whole[0].Type, whole[0].Actual = report.TypeRemoved, nil
	}
	fromTable, fromIsTable := from.(map[string]any)
	toTable, toIsTable := to.(map[string]any)
	switch {
	case (fromIsTable || !had) && (toIsTable || !has):
		if parts := c.tables(path, fromTable, toTable); (had && has) || len(parts) <= maxKeysListed {
			return parts
		}
		return whole
	case !had || !has || (from == nil) != (to == nil):
		return whole
	}
	var changes []diff.Change
	for _, change := range (diff.Differ{}).Compare(map[string]any{"": from}, map[string]any{"": to}) {
		if change.Path = slices.Concat(path, change.Path[1:]); !isSameAmount(change) {
			changes = append(changes, change)
		}
	}
	return changes
}

// isSameAmount goes by the convention of charts, since values have no types.
func isSameAmount(c diff.Change) bool {
	if len(c.Path) < 2 || !slices.Contains([]string{"limits", "requests"}, c.Path.Parent().Last().Key) {
		return false
	}
	quantity := shape.Of(corev1.SchemeGroupVersion.WithKind("ResourceQuota")).Field("spec").Field("hard").Field("cpu")
	return quantity.SameAmount(c.Expected, c.Actual)
}
