package scanner

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// Mask masks a saved report, such as a baseline, by the given rules and mode. It only ever hides more, and changes no
// id. An object loses its patch if more of it is hidden. The contents of Secrets are not at hand, so it goes by names
// and shapes alone.
func Mask(r *report.Report, set *rules.Set, mode Secrets) {
	if !mask.Mode(mode).Hides() {
		return
	}
	charts := map[string]string{}
	for _, release := range r.Releases {
		charts[release.Cluster+" "+release.Ref().String()] = release.Chart
	}

	maskerFor := func(cluster string, release report.ReleaseRef, chart string, resource report.Resource) *mask.Masker {
		return &mask.Masker{
			Rules:  (*policy.Set)(set),
			Mode:   mask.Mode(mode),
			Shape:  shape.Of(schema.FromAPIVersionAndKind(resource.APIVersion, resource.Kind)),
			Object: &policy.Object{Cluster: cluster, Release: release, Chart: cmp.Or(chart, charts[cluster+" "+release.String()]), Resource: resource},
		}
	}

	changed := map[string]bool{}
	for _, findings := range [][]report.Finding{r.Findings, r.Resolved, r.Ignored, r.History} {
		for i := range findings {
			f := &findings[i]
			if mode == RedactStrict || r.Unmasked {
				f.Message, _, _ = strings.Cut(f.Message, report.HelmSays)
			}
			if f.IsAgainstDesired() {
				maskDifference(f, maskerFor(f.Cluster, f.Release, f.Chart, report.Resource{}), r.Unmasked)
			}
			if f.Resource == nil || f.Field == "" {
				continue
			}
			hasChanged := maskFinding(f, maskerFor(f.Cluster, f.Release, f.Chart, *f.Resource), r.Unmasked)
			if hasChanged && f.ResolvedAt.IsZero() {
				changed[f.Cluster+" "+f.Resource.String()] = true
			}
		}
	}

	r.Patches = slices.DeleteFunc(r.Patches, func(p report.Patch) bool {
		return r.Unmasked || changed[p.Cluster+" "+p.Resource.String()] || quotesSecret(p, maskerFor(p.Cluster, p.Release, "", p.Resource))
	})
	r.Strict = r.Strict || mode == RedactStrict
	r.Unmasked = false
}

// maskDifference is maskFinding for a finding against the desired state. A chart's name and version are never secret,
// and a file's name says nothing of what it holds.
func maskDifference(f *report.Finding, masker *mask.Masker, wasUnmasked bool) {
	masker.Shape = nil
	switch {
	case f.IsWithin(report.FieldValues):
		maskFinding(f, masker, wasUnmasked)
	case f.IsWithin(report.FieldChart + ".files"):
		name, pointer := f.Field, f.Path
		f.Field = "file"
		f.Path = "/file"
		maskFinding(f, masker, wasUnmasked)
		f.Field = name
		f.Path = pointer
	}
}

// quotesSecret reports whether a patch holds a value to hide. It also quotes the values around those that it changes.
func quotesSecret(patch report.Patch, masker *mask.Masker) bool {
	return slices.ContainsFunc(patch.Patch, func(operation report.Operation) bool {
		var value any
		if kjson.Unmarshal(operation.Value, &value) != nil || slices.Contains(ownMetadata, operation.Path) {
			return false
		}

		// A pointer does not say which of its steps are items. Keys that are numbers are rare.
		var path field.Path
		for _, token := range field.Tokens(operation.Path) {
			_, err := strconv.Atoi(token)
			path = append(path, field.Step{Key: token, IsItem: err == nil || token == "-"})
		}
		_, hidden := masker.Value(mask.Around(path, value), path, value)
		return hidden
	})
}

// ownMetadata is what a patch tests to know its object. The server chooses these values.
var ownMetadata = []string{"/metadata/uid", "/metadata/generation", "/metadata/resourceVersion"}

// maskFinding reports whether it has hidden anything. A finding that was never masked loses all that is not known to be
// harmless, since only the scan knew which of its values the release's Secrets hold.
func maskFinding(f *report.Finding, masker *mask.Masker, wasUnmasked bool) (changed bool) {
	if wasUnmasked {
		masker.Mode = mask.Strict
	}
	// The report does not hold the other items of a list, so each item is taken for the first.
	asPrinted := field.Reread(f.Field, f.Path)
	path := slices.Clone(asPrinted)
	for i := range path {
		path[i].Index = 0
	}
	if len(path) == 0 {
		masker.Mode = mask.Strict
		path = field.Keys("unknown")
	}

	for _, raw := range []*json.RawMessage{&f.Expected, &f.Actual} {
		var value any
		if kjson.Unmarshal(*raw, &value) != nil {
			continue // the side is absent
		}
		shown, _ := masker.Value(mask.Around(path, value), path, value)
		if _, isText := shown.(string); isText && f.Truncated && shown != value {
			shown = mask.UnknownSize
		}
		if encoded := present.JSON(shown); string(encoded) != string(present.JSON(value)) {
			*raw = encoded
			changed = true
		}
	}

	diff := masker.Diff(f.Diff)
	// What made a side secret can lie outside the diff's hunks.
	if changed || masker.Mode == mask.Strict || masker.IsSecret(mask.Around(path, nil), path) {
		diff = ""
		f.ChangedKeys = nil
	}
	changed = changed || diff != f.Diff
	f.Diff = diff

	if shown, hidden := masker.Path(mask.Around(path, nil), asPrinted); hidden && shown.String() != f.Field {
		f.Message = strings.ReplaceAll(f.Message, f.Field, shown.String())
		f.Field = shown.String()
		f.Path = shown.Pointer()
		changed = true
	}
	if changed {
		f.Redacted = true
		f.Truncated = false
		f.Digest = ""
	}
	return changed
}
