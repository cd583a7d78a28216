package desired

import (
	"maps"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Deployed is what must be known of an installed release to resolve its entry.
type Deployed struct {
	// Values are those that the release was given, as values.Plain returns them.
	Values values.Table
	// ByHelm4 says that Helm 4 wrote the release.
	ByHelm4 bool
	// Own holds the values of the deployer's last revision, if Helm has been used since. It is nil otherwise, or if that is not known.
	Own values.Table
}

// deployedIn returns what a revision says of its release.
func deployedIn(revision *helmstore.Revision) Deployed {
	return Deployed{Values: revision.Exact(), ByHelm4: revision.IsHelm4()}
}

// Resolved is the values that an entry gives its release.
type Resolved struct {
	// Values has the types that Helm gives them. A value that cannot be read is copied from the deployed release, so that
	// it never shows as a difference.
	Values values.Table
	// Unread holds the paths of those values, by the reason why they cannot be read. A reason is worded to follow "since".
	Unread map[string][]field.Path
	// Secrets holds the values that must be masked: those that the entry marks as secret, and the deployed ones that stand for
	// such values, encrypted ones, references and variables.
	Secrets []any
	// SecretPaths holds the keys that the entry marks as secret, whatever stands there.
	SecretPaths []field.Path
	// dropping holds the keys of the write-only values that the next upgrade drops.
	dropping []field.Path
}

// Layer is one source of a release's values, such as a values file or one --set.
type Layer struct {
	// Table is what the layer sets by itself. It is nil if not even its keys can be read, so that it may set any.
	Table values.Table
	// Apply, unless it is nil, takes the place of merging Table. It returns the values after the layer, given those before it
	// and those of the release. It changes neither.
	Apply func(before, deployed values.Table) (values.Table, error)
	// SetsItems says that the layer reaches into a list that an earlier one gave. Other layers replace a list whole.
	SetsItems bool
	// IsGenerated says that Table does not stand in a file as it is, as when a template made it. No edit of a file then gives it a value.
	IsGenerated bool
	// NeedsHelm4 says that Helm 3 passes over the layer, as it does over all but the first document of a values file.
	NeedsHelm4 bool

	// Unread holds the paths in Table whose values cannot be read. The release's values there are taken to be secret.
	Unread []field.Path
	// Reason says why those values, or the whole table, cannot be read. It is worded to follow "since".
	Reason string
	// AddsKeys says that the layer sets more than its Table, and that only the deployer knows what. A key that only the release
	// has is then unread.
	AddsKeys bool
	// IsWriteOnly says that the deployer does not store the layer, and sends it only with some deploys.
	IsWriteOnly bool

	// IsSecret says that all that the layer sets is secret, and so is what the release has in its place.
	IsSecret bool
	// Secrets holds further values that must be masked, such as the texts that Table was made from.
	Secrets []any

	// Line returns the line that gives a path which the layer sets. It is nil, or returns nil, if that is in no file.
	Line func(field.Path) *report.Source
}

// CountsFor reports whether the Helm that deployed a release reads the layer.
func (l Layer) CountsFor(deployed Deployed) bool { return deployed.ByHelm4 || !l.NeedsHelm4 }

// Sets reports whether the layer decides what stands at a path, or a part of it.
func (l Layer) Sets(path field.Path) bool {
	if !decides(l.Table, path) {
		return false
	}
	if l.SetsItems && values.LeadsIntoList(path) {
		value, _ := path.Lookup(l.Table)
		return value != nil
	}
	return true
}

// Resolve merges the entry's layers in Helm's order. The result has its secrets even with an error.
func (e *Entry) Resolve(deployed Deployed) (Resolved, error) {
	resolved, err := e.merge(deployed)

	// The release can still hold a secret that the entry has dropped.
	if e.Applied != nil && e.Applied != e {
		applied, _ := e.Applied.merge(deployed)
		resolved.Secrets = append(resolved.Secrets, applied.Secrets...)
		resolved.SecretPaths = append(resolved.SecretPaths, applied.SecretPaths...)
		resolved.addDropping(e, deployed)
	}
	return resolved, err
}

// merge is Resolve without what was applied.
func (e *Entry) merge(deployed Deployed) (resolved Resolved, err error) {
	resolved = Resolved{Values: values.Table{}, Unread: map[string][]field.Path{}}
	if e.Reconciled != nil {
		maps.Copy(resolved.Values, e.Reconciled.Kept)
	}
	for _, layer := range e.Layers {
		resolved.addSecrets(deployed.Values, layer)
	}

	for _, layer := range e.Layers {
		switch {
		case !layer.CountsFor(deployed):
			continue
		case layer.Table == nil:
			resolved.copyAllDeployed(deployed.Values, layer)
		case layer.AddsKeys:
			resolved.copyAddedKeys(deployed, layer)
		case layer.Apply != nil:
			if resolved.Values, err = layer.Apply(resolved.Values, deployed.Values); err != nil {
				return resolved, err
			}
		default:
			resolved.Values = values.Merge(resolved.Values, layer.Table)
		}

		for _, path := range layer.Unread {
			resolved.copyDeployed(path, deployed.Values, layer.Reason)
		}
	}
	return resolved, nil
}

// Line returns the line that gives the value at a path. It is nil if the entry leaves that value to the chart, if the line
// is in no file, or if a later layer whose keys cannot be read may override it.
func (e *Entry) Line(path field.Path, deployed Deployed) *report.Source {
	for _, layer := range slices.Backward(e.Layers) {
		switch {
		case !layer.CountsFor(deployed):
		case layer.Table == nil:
			return nil
		case layer.Sets(path) && layer.Line == nil:
			return nil
		case layer.Sets(path):
			return layer.Line(path)
		}
	}
	return nil
}

// copyAllDeployed stands in for a layer that may set any key. It merges in all deployed values, and notes as unread those
// that make a difference.
func (r *Resolved) copyAllDeployed(deployed values.Table, layer Layer) {
	merged := values.Merge(r.Values, deployed)

	paths := append([]field.Path{}, r.Unread[layer.Reason]...)
	for _, change := range (values.Differ{}).Compare(values.Plain(r.Values), values.Plain(merged)) {
		paths = append(paths, values.Key(change.Path))
		if layer.IsSecret {
			r.Secrets = append(r.Secrets, change.Actual)
		}
	}

	r.Unread[layer.Reason] = paths
	r.Values = merged
}

// copyDeployed stands in for one value that cannot be read. It takes the deployed value, or drops the key if there is none.
func (r *Resolved) copyDeployed(path field.Path, deployed values.Table, reason string) {
	r.Unread[reason] = append(r.Unread[reason], values.Key(path))

	value, isSet := values.LookUpByName(path, deployed)
	switch {
	case isSet:
		r.Values = values.Set(r.Values, path, value)
		r.Secrets = append(r.Secrets, value)
	case !values.LeadsIntoList(path):
		r.Values = values.Delete(r.Values, path)
	}
}

// copyAddedKeys stands in for a layer that adds keys, by taking those that only the release has, unless they came after the deployer's
// last revision. The layer may also have replaced a text, which then differs but can be secret.
func (r *Resolved) copyAddedKeys(deployed Deployed, layer Layer) {
	if layer.IsWriteOnly {
		r.Unread[layer.Reason] = nil // it is unread even if the release shows none of its keys
	}
	for _, change := range (values.Differ{}).Compare(values.Plain(r.Values), deployed.Values) {
		_, isText := change.Actual.(string)
		_, isOwn := change.Path.Lookup(deployed.Own)
		isAdded := change.Type == report.TypeAdded && !values.LeadsIntoList(change.Path)
		switch {
		case isAdded && (isOwn || deployed.Own == nil):
			r.copyDeployed(change.Path, deployed.Values, layer.Reason)
		case isText && (layer.IsSecret || isAdded):
			r.Secrets = append(r.Secrets, change.Actual)
		}
	}
}

// addSecrets adds what a layer marks as secret, and what the release has in its place.
func (r *Resolved) addSecrets(deployed values.Table, layer Layer) {
	r.Secrets = append(r.Secrets, layer.Secrets...)
	if !layer.IsSecret || len(layer.Unread) > 0 {
		return // copyDeployed adds what stands for an unread value
	}

	field.Path{}.Walk(layer.Table, func(path field.Path, value any) {
		if value != nil && !field.IsComposite(value) {
			inItsPlace, _ := values.LookUpByName(path, deployed)
			r.Secrets = append(r.Secrets, value, inItsPlace)
			r.SecretPaths = append(r.SecretPaths, slices.Clone(values.Key(path)))
		}
	})
}
