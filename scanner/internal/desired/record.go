package desired

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// record is what is kept of Helm's record once Compare has returned.
type record struct {
	// revision has only its values, the chart's defaults, and the hooks that are Secrets.
	revision *helmstore.Revision
	chart    helmstore.Chart
	manifest string
	hooks    []helmstore.Hook
	owner    object.Owner
	// objects are those that the revision declares. Of its hooks, they include only those that are meant to stay.
	objects []declared.Object

	// The rest is what the comparison of the values has found.

	// desiredValues are those of the entry.
	desiredValues values.Table
	// originalDefaults are the chart's, without what --reuse-values has mixed into them. They are nil if the values are the same.
	originalDefaults values.Table
	// readBySecrets holds the keys that the templates of Secrets read. It is set only if the values differ.
	readBySecrets []field.Path
}

func newRecord(installed *declared.Contents) *record {
	revision := installed.Revision
	return &record{
		revision: revision.WithOnlySecrets(),
		chart:    revision.Chart,
		manifest: revision.Manifest,
		hooks:    revision.Hooks,
		owner:    installed.Owner(),
		objects:  installed.Objects,
	}
}

// defaults returns the chart's defaults as well as they are known. The caller must not change them.
func (r *record) defaults() values.Table {
	if r.originalDefaults != nil {
		return r.originalDefaults
	}
	return r.revision.Defaults()
}

// stored returns the objects of the manifest, and of all hooks but tests.
func (r *record) stored() render.Rendering {
	isOutsideManifest := func(o declared.Object) bool { return o.Origin != "" }
	inManifest := slices.DeleteFunc(slices.Clone(r.objects), isOutsideManifest)
	return render.NewRendering(slices.Concat(inManifest, render.HookObjects(r.hooks, r.owner)))
}

// deploy returns what a rendering is held against. Its numbers are typed as the entry gives them, as a file does, and as --set does.
func (r *record) deploy() render.Deploy {
	given, exact := r.revision.Given(), r.revision.Exact()
	typings := []values.Table{given}
	if len(given) > 0 {
		var differing []field.Path
		for _, change := range (values.Differ{}).Compare(values.Plain(r.desiredValues), exact) {
			differing = append(differing, values.Key(change.Path))
		}
		typings = []values.Table{values.Take(r.desiredValues, exact, differing...), given, exact}
	}
	return render.Deploy{Stored: r.stored(), Values: typings}
}
