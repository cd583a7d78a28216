package flux

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// This file finds what people wrote into a HelmRelease or a source of its values, and ranks it.

// unrenderable matches the settings that decide the manifest, in a way that Helm's record cannot show.
var unrenderable = field.MustParse(
	"spec.{postRenderers,commonMetadata,chartRef,releaseName,targetNamespace}", "spec.chart.spec.{chart,version,sourceRef,valuesFiles}")

// override is something that a person wrote into an object that a program declares.
type override struct {
	// path is the finding's field, and value is what stands there.
	path  field.Path
	value any
	by    *report.Author
	// object is what was edited, and declarer the owner of the rest.
	object   report.Resource
	declarer *object.FieldsEntry
}

// overrides returns what people wrote into the HelmRelease and its inputs. An object of a Helm release is left to that release's scan.
func (r *Releases) overrides(h *helmRelease, inputs []input) []override {
	var found []override

	w := r.writersOf(h.Metadata)
	var declarers []*object.FieldsEntry
	for _, path := range requiredFields {
		declarers = append(declarers, w.of(path)...)
	}
	// helm-controller comes to own an interval by writing it back in another form.
	declarers = slices.DeleteFunc(declarers, func(e *object.FieldsEntry) bool { return declared.DeployerNamed(e.Manager) == report.Flux })
	if i := slices.IndexFunc(declarers, w.isProgram); i >= 0 && h.Metadata.Annotations.Release == "" {
		found = w.overridesIn(h, declarers[i])
	}

	for _, in := range inputs {
		w := r.writersOf(in.Metadata)
		by := w.personAt(field.Keys("data", in.key()))
		i := slices.IndexFunc(w.entries, func(e *object.FieldsEntry) bool { return e.IsApply() && w.isProgram(e) })
		switch listed := slices.IndexFunc(found, func(o override) bool { return o.path.Contains(in.field()) }); {
		case by == nil:
		case listed >= 0 && len(found[listed].path) == len(valuesFromField):
			// A person who wrote the list can have made this object too, and change it next.
			found[listed].value = append(slices.Clone(field.Get[[]any](found[listed].value)), in.text)
		case listed < 0 && i >= 0 && in.Metadata.Annotations.Release == "":
			edited := report.Resource{APIVersion: "v1", Kind: in.Kind, Namespace: h.Metadata.Namespace, Name: in.Name}
			found = append(found, override{path: in.field(), value: in.text, by: by, object: edited, declarer: w.entries[i]})
		}
	}
	return found
}

// overridesIn returns an override for each part of the spec that is a person's alone. declarer owns the rest.
func (w writers) overridesIn(h *helmRelease, declarer *object.FieldsEntry) []override {
	var found []override
	var walk func(field.Path, map[string]any)
	walk = func(outer field.Path, table map[string]any) {
		if !slices.ContainsFunc(w.of(outer), w.isPerson) {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(table)) {
			path, value := outer.With(field.Step{Key: key}), table[key]
			o := override{path: path, value: value, by: w.personAt(path), object: h.resource(), declarer: declarer}
			inner, isMap := value.(map[string]any)
			switch isValue := valuesField.Contains(path); {
			case o.by == nil || (isMap && !isValue):
				walk(path, inner)
			case isValue || commonMetadataField.Contains(path) || !isFilledIn(value):
				found = append(found, o)
			}
		}
	}
	walk(valuesField, h.Spec.Values)
	walk(field.Keys(report.FieldSpec), h.Settings)
	return found
}

// isFilledIn reports whether a setting comes to be a writer's without being chosen: a default of the server's, or a duration as a Go
// client writes it back.
func isFilledIn(setting any) bool {
	text, _ := setting.(string)
	return text == "*" || text == "ChartVersion" || text == "background" || strings.HasSuffix(text, "m0s")
}

// overridden returns the finding for an override, which holds even with an error. What can hold anything is shown only by its size, and
// a baseline knows it by its checksum.
func (r *Releases) overridden(
	ctx context.Context, o override, current *reading, installed *declared.Contents, release *desired.Release,
) (result compare.Result, err error) {
	d := plainDifference(o.path, nil, o.value, "")
	d.ChangedBy, d.Cause = o.by, report.CauseManual
	d.Describe = func(at string) string {
		if o.object.Kind != helmReleases.Kind.Kind {
			at = "the values of release " + release.Ref.Name
		}
		sentence := fmt.Sprintf("A person wrote %s in %s, which %s otherwise declares.", at, o.object, o.declarer.Manager)
		if unrenderable.Cover(o.path) {
			sentence += " Its effect is not known, since only Flux can render it."
		}
		return sentence
	}

	if show := d.Show; field.IsComposite(o.value) || commonMetadataField.Contains(o.path) || valuesFromField.Contains(o.path) {
		d.Show = func(mode mask.Mode) mask.Shown {
			if mode.Hides() {
				return mask.ShowSizes(diff.Change{Type: report.TypeAdded, Actual: o.value})
			}
			return show(mode)
		}
	}

	switch {
	case valuesField.Contains(o.path):
		release.Overridden(ctx, &d, o.path[len(valuesField):])
	case valuesFromField.Contains(o.path):
		var earlier *helmstore.Revision
		earlier, err = r.revisionBefore(ctx, o, current.helmRelease, installed)
		before, keys := r.editedValues(o, current, earlier, release.Values())
		release.RankEdit(ctx, &d, before, keys)
	case unrenderable.Cover(o.path):
		d.Severity = report.High
	}

	result, _ = release.Comparer.Differs(d)
	return result, err
}

// revisionBefore returns the revision by Flux that best shows the values without an override, or nil if none is older than that.
//
// An object has only the time of a person's latest edit, so the revision just before it may hold an earlier one. This goes back to the
// revision that followed the declarer's last write within an interval, or else to the one that was current then, or to the oldest.
func (r *Releases) revisionBefore(ctx context.Context, o override, h *helmRelease, installed *declared.Contents) (*helmstore.Revision, error) {
	interval, _ := time.ParseDuration(field.Get[string](h.Settings, "interval")) // the server has checked it
	declaredAt := o.declarer.WrittenAt()

	var found helmstore.Record
	for _, record := range append(slices.Clone(installed.Older), installed.Revision.Record) {
		isBetter := found.Revision == 0 || (found.CreatedAt.Before(declaredAt) && !record.CreatedAt.After(declaredAt.Add(interval)))
		if isBetter && h.mayHaveMade(record) && record.CreatedAt.Before(o.by.Time) {
			found = record
		}
	}
	if found.Revision == 0 {
		return nil, nil
	}
	revision, err := r.Store().Load(ctx, found)
	if err != nil {
		return nil, fmt.Errorf("the revision before an edit of valuesFrom could not be read: %w", err)
	}
	return revision, nil
}

// editedValues returns the values of an earlier revision, and the keys that an override of valuesFrom has changed since. Without such
// a revision, those are all the keys that its inputs give.
func (r *Releases) editedValues(o override, current *reading, earlier *helmstore.Revision, now values.Table) (values.Table, []field.Path) {
	var before values.Table
	if earlier != nil {
		before = earlier.Exact()
	}
	isEdited := func(in input) bool { return o.path.Contains(in.field()) }
	mayDropKeys := earlier != nil && (len(o.path) == len(valuesFromField) ||
		slices.ContainsFunc(current.inputs, func(in input) bool { return isEdited(in) && in.TargetPath == "" }))

	var tables []values.Table
	for _, in := range current.inputs {
		table, _ := in.table() // the reading has the error
		tables = append(tables, table)
	}
	isFromEdit := func(key field.Path) bool {
		isInline := desired.Layer{Table: current.Spec.Values}.Sets(key)
		for i, in := range slices.Backward(current.inputs) {
			if in.isFound && (desired.Layer{Table: tables[i]}).Sets(key) && (!isInline || in.TargetPath != "") {
				// An input that has not changed since can only have come to light.
				writtenAt := r.writersOf(in.Metadata).lastWrite(field.Keys("data", in.key()))
				return isEdited(in) || (mayDropKeys && !writtenAt.After(earlier.Record.CreatedAt))
			}
		}
		return mayDropKeys && !isInline
	}
	keys := values.KeysOf(values.Differ{}.Compare(before, values.Plain(now)))
	return before, slices.DeleteFunc(keys, func(key field.Path) bool { return !isFromEdit(key) })
}
