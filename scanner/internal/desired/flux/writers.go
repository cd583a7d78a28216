package flux

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// This file reads managedFields, to tell who changed a HelmRelease or a source of its values, and when.

var (
	valuesField         = field.Keys(report.FieldSpec, "values")
	suspendField        = field.Keys(report.FieldSpec, "suspend")
	chartField          = field.Keys(report.FieldSpec, "chart", "spec")
	chartNameField      = field.Keys(report.FieldSpec, "chart", "spec", "chart")
	kubeConfigField     = field.Keys(report.FieldSpec, "kubeConfig")
	commonMetadataField = field.Keys(report.FieldSpec, "commonMetadata")
	valuesFromField     = field.Keys(report.FieldSpec, "valuesFrom")

	// requiredFields holds the fields by which it shows who declares a HelmRelease.
	requiredFields = specFields("interval", "chartRef", "chart.spec.sourceRef")
)

func specFields(names ...string) []field.Path {
	var paths []field.Path
	for _, name := range names {
		paths = append(paths, field.Parse(report.FieldSpec+"."+name))
	}
	return paths
}

// writers is who owns the fields of one object. It is not safe for concurrent use.
type writers struct {
	entries object.ManagedFields
	rules   *policy.Set
}

func (r *Releases) writersOf(m metadata) writers {
	entries, _ := object.ParseManagedFields(m.ManagedFields) // unreadable ones name nobody
	return writers{entries: entries, rules: r.Settings.Rules}
}

// of returns the owners of a path through maps, the latest first.
func (w writers) of(path field.Path) []*object.FieldsEntry {
	owners, _ := w.entries.Of(path, nil)
	return owners
}

// lastWrite returns when the latest owner of any of some paths last wrote, or zero.
func (w writers) lastWrite(paths ...field.Path) time.Time {
	var last time.Time
	for _, path := range paths {
		if owners := w.of(path); len(owners) > 0 {
			last = later(last, owners[0].WrittenAt())
		}
	}
	return last
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (w writers) isPerson(e *object.FieldsEntry) bool { return w.rules.IsTool(e.Manager) }

func (w writers) isProgram(e *object.FieldsEntry) bool { return !w.isPerson(e) && !e.IsAnonymous() }

// personAt returns the person who wrote a path, or nil if no person did or someone else has a part in it.
func (w writers) personAt(path field.Path) *report.Author {
	owners := w.of(path)
	if len(owners) == 0 || slices.ContainsFunc(owners, func(e *object.FieldsEntry) bool { return !w.isPerson(e) }) {
		return nil
	}
	return authorOf(owners[0])
}

func authorOf(e *object.FieldsEntry) *report.Author {
	return &report.Author{Manager: e.Manager, Time: e.WrittenAt().UTC()}
}

// isForAnotherCluster reports whether a HelmRelease has a kubeConfig, unless a person added that to one whose release is here.
func (r *Releases) isForAnotherCluster(h *helmRelease) bool {
	if len(h.Spec.KubeConfig) == 0 {
		return false
	}
	isAdded := slices.ContainsFunc(r.overrides(h, nil), func(o override) bool { return kubeConfigField.Contains(o.path) })
	return !isAdded || !slices.Contains(r.Store().Releases(), h.release())
}

// changedAt returns the latest time at which a HelmRelease can have changed at a finding's field, or zero.
func (r *Releases) changedAt(h *helmRelease, inputs []input, at field.Path) time.Time {
	w := r.writersOf(h.Metadata)

	var last time.Time
	if ready := h.condition("Ready"); h.isAtWork() || (at[0].Key == report.FieldChart && ready.Status == metav1.ConditionFalse) {
		last = ready.LastTransitionTime.Time // a range or a source can bring a chart with no change to the spec
	}
	if at[0].Key == report.FieldChart {
		return later(last, w.lastWrite(chartField, field.Keys(report.FieldSpec, "chartRef")))
	}

	key := values.Key(at[1:])
	isTarget := func(in input) bool { return slices.ContainsFunc(in.targets(), key.Overlaps) }
	if _, isInline := key.Lookup(h.Spec.Values); isInline && !slices.ContainsFunc(inputs, isTarget) {
		return later(last, w.lastWrite(slices.Concat(valuesField, key)))
	}

	// A key that was removed has no owner, so any writer of the spec or of an input may have done it.
	last = later(last, w.lastWrite(append(specFields("values", "valuesFrom"), requiredFields...)...))
	for _, in := range inputs {
		last = later(last, r.writersOf(in.Metadata).lastWrite(field.Keys("data", in.key())))
	}
	return last
}
