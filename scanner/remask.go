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
	"github.com/driftscan/driftscan/internal/releasekey"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// Mask masks a saved report, such as a baseline, by the given rules and mode. It never reveals a value, and changes no
// finding's ID. If it hides more of an object than before, it drops that object's patch.
//
// A saved report lacks the contents of Secrets, so Mask recognises a secret only by its name and its form.
func Mask(r *report.Report, set *rules.Set, mode Secrets) {
	if !mask.Mode(mode).Hides() {
		return
	}
	maskers := newMaskers(r, set, mode)

	// An object's patch quotes the values of its findings.
	newlyMasked := map[clusterObject]bool{}
	for _, findings := range [][]report.Finding{r.Findings, r.Resolved, r.Ignored, r.History} {
		for i := range findings {
			f := &findings[i]
			if mode == RedactStrict || r.Unmasked {
				// Helm's own words can quote any value.
				f.Message, _, _ = strings.Cut(f.Message, report.HelmSays)
			}
			if f.IsAgainstDesired() {
				maskDifference(f, maskers.of(f.Cluster, f.Release, f.Chart, report.Resource{}), r.Unmasked)
			}
			if f.Resource == nil || f.Field == "" {
				continue
			}

			hidMore := maskFinding(f, maskers.of(f.Cluster, f.Release, f.Chart, *f.Resource), r.Unmasked)
			if hidMore && f.ResolvedAt.IsZero() {
				newlyMasked[clusterObject{f.Cluster, f.Resource.String()}] = true
			}
		}
	}

	r.Patches = slices.DeleteFunc(r.Patches, func(p report.Patch) bool {
		return r.Unmasked ||
			newlyMasked[clusterObject{p.Cluster, p.Resource.String()}] ||
			quotesSecret(p, maskers.of(p.Cluster, p.Release, "", p.Resource))
	})
	r.Strict = r.Strict || mode == RedactStrict
	r.Unmasked = false
}

// clusterObject identifies an object among all the clusters of a report.
type clusterObject struct {
	cluster, object string
}

// maskers makes the masker for each object of a saved report.
type maskers struct {
	rules *policy.Set
	mode  mask.Mode
	// charts holds the name of each release's chart, which a rule can match.
	charts map[releasekey.Key[report.ReleaseRef]]string
}

func newMaskers(r *report.Report, set *rules.Set, mode Secrets) maskers {
	charts := map[releasekey.Key[report.ReleaseRef]]string{}
	for _, release := range r.Releases {
		charts[releasekey.Of(release.Cluster, release.Ref())] = release.Chart
	}
	return maskers{rules: (*policy.Set)(set), mode: mask.Mode(mode), charts: charts}
}

// of returns the masker for an object. An empty chart stands for that of the release.
func (m maskers) of(cluster string, release report.ReleaseRef, chart string, resource report.Resource) *mask.Masker {
	return &mask.Masker{
		Rules: m.rules,
		Mode:  m.mode,
		Shape: shape.Of(schema.FromAPIVersionAndKind(resource.APIVersion, resource.Kind)),
		Object: &policy.Object{
			Cluster:  cluster,
			Release:  release,
			Chart:    cmp.Or(chart, m.charts[releasekey.Of(cluster, release)]),
			Resource: resource,
		},
	}
}

// maskDifference masks a finding against the desired state. A chart's name and version are never secret.
func maskDifference(f *report.Finding, masker *mask.Masker, wasUnmasked bool) {
	masker.Shape = nil
	switch {
	case f.IsWithin(report.FieldValues):
		maskFinding(f, masker, wasUnmasked)
	case f.IsWithin(report.FieldChart + ".files"):
		// A file's name says nothing of what it holds, so its content is masked under a neutral one.
		name := f.Field
		pointer := f.Path
		f.Field = "file"
		f.Path = "/file"

		maskFinding(f, masker, wasUnmasked)

		f.Field = name
		f.Path = pointer
	}
}

// quotesSecret reports whether a patch holds a value to hide. It also quotes the values around those that it changes.
func quotesSecret(patch report.Patch, masker *mask.Masker) bool {
	operations := slices.Clone(patch.Patch)
	for _, part := range patch.Parts {
		operations = append(operations, part.Patch...)
	}
	return slices.ContainsFunc(operations, func(operation report.Operation) bool {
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

// maskFinding masks a finding's values, diff and field, and reports whether it hid anything more.
//
// A finding that was never masked loses all that is not known to be harmless, since only the scan knew which of its
// values the release's Secrets hold.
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

	shown, hidden := masker.Path(mask.Around(path, nil), asPrinted)
	if hidden && shown.String() != f.Field {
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
