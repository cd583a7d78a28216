package flux

import (
	"context"
	"reflect"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// AddSecrets tells of the values that a release takes from Secrets, or may have taken. Helm's record does not say where a value came
// from, and by now the Secret can have changed, and the reference or the HelmRelease can be gone or unread.
func (r *Releases) AddSecrets(ctx context.Context, revision *helmstore.Revision, known *mask.Known) {
	ref := revision.Record.Release
	h, addEntry := &helmRelease{}, func(*helmstore.Revision) {}

	var layers []desired.Layer
	if p, isFound := r.byRelease[ref]; isFound {
		h = p.unpack()
		current := r.read(ctx, h, revision, nil)
		layers = current.layers
		addEntry = func(of *helmstore.Revision) { r.clusterOf(ref, current.entry).AddSecrets(of, known) }
	}
	addEntry(revision)

	// A revision by Helm can reuse the values of Flux's last one, and an object can still hold those of any.
	history, _ := r.Store().History(ctx, ref) // the revision has come from it
	readsSecrets := slices.ContainsFunc(h.Spec.ValuesFrom, reference.isSecret)
	readsSecretFile := slices.ContainsFunc(h.Spec.ValuesFrom, func(from reference) bool { return from.isSecret() && from.TargetPath == "" })
	for _, record := range slices.Backward(history) {
		if !h.mayHaveMade(record) {
			continue
		}
		own := revision
		if record.Revision != revision.Record.Revision {
			var err error
			if own, err = r.Store().Load(ctx, record); err != nil || !h.made(own) {
				continue
			}
			addEntry(own)
		}

		known.AddSecretValues(unaccountedValues(own, layers, readsSecretFile))
		if !readsSecrets && record.Revision <= revision.Record.Revision {
			return
		}
	}
}

// ordinaryKeys matches the keys of images, versions and quantities.
var ordinaryKeys = regexp.MustCompile(`(?i)^(tag|repository|registry|digest|cpu|memory)$|(image|imageTag|version|pullPolicy)$`)

// unaccountedValues returns the values of a revision by Flux that a Secret may have given: those at a key that no layer sets. With
// readsSecretFile, a layer must give the very value, since the key may have moved out of that file.
func unaccountedValues(own *helmstore.Revision, layers []desired.Layer, readsSecretFile bool) []any {
	defaults := own.Defaults()

	var found []any
	field.Path{}.Walk(own.Exact(), func(path field.Path, value any) {
		if field.IsComposite(value) || ordinaryKeys.MatchString(path.Last().Key) {
			return
		}
		isIn := func(table values.Table) bool {
			given, _ := values.LookUpByName(path, table)
			return reflect.DeepEqual(values.Plain(given), value)
		}
		accounts := func(layer desired.Layer) bool {
			return !layer.IsSecret && (isIn(layer.Table) || (!readsSecretFile && (layer.Table == nil || layer.Sets(path))))
		}
		if !isIn(defaults) && !slices.ContainsFunc(layers, accounts) {
			found = append(found, value)
		}
	})
	return found
}
