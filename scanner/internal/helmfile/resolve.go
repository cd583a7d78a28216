package helmfile

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// Deployed is what must be known of an installed release to resolve its entry.
type Deployed struct {
	// Values are those that the release was given, as values.Plain returns them.
	Values values.Table
	// ByHelm4 says that Helm 4 wrote the release, so that every document of a values file counts. Helm 3 reads the first.
	ByHelm4 bool
}

// Resolved is the values that an entry gives its release.
type Resolved struct {
	// Values has the types that Helm gives them. A value that cannot be read is copied from the deployed release, so that
	// it never shows as a difference.
	Values values.Table
	// Unread holds the paths of those values, by the reason why they cannot be read. A reason is worded to follow "since".
	Unread map[string][]field.Path
	// Secrets holds the deployed values that stand for encrypted ones, references and variables. They must be masked.
	Secrets []any
}

// Resolve merges the entry's layers in Helm's order.
func (r *Release) Resolve(deployed Deployed) (Resolved, error) {
	resolved := Resolved{Values: values.Table{}, Unread: map[string][]field.Path{}}
	for _, layer := range r.layersFor(deployed) {
		switch {
		case layer.isOpaque():
			resolved.copyAllDeployed(deployed.Values, layer.reason)
		case layer.isSetItem():
			// assign works in place, and the values so far share maps with the layers.
			resolved.Values = values.Clone(resolved.Values)
			if layer.assign(resolved.Values) != nil {
				return resolved, errors.New("an item of its set does not fit the values that come before it")
			}
		default:
			resolved.Values = values.Merge(resolved.Values, layer.table)
			if layer.isBuilt {
				resolved.undoEmbedding(layer.table, deployed.Values)
			}
		}

		for _, path := range layer.unread {
			resolved.copyDeployed(path, deployed.Values, layer.reason)
		}
	}
	return resolved, nil
}

// Line returns the line that gives the value at a path. It is nil if the entry leaves that value to the chart, if the line
// is in no file, or if a later layer whose keys cannot be read may override it.
func (r *Release) Line(path field.Path, deployed Deployed) *report.Source {
	for _, layer := range slices.Backward(r.layersFor(deployed)) {
		if layer.isOpaque() {
			return nil
		}
		if !layer.sets(path) {
			continue
		}

		if layer.isSetItem() {
			path = field.Keys("value")
		}
		return layer.file.source(layer.find(path).Head.Line)
	}
	return nil
}

// layersFor returns, in a new slice, the layers that the release's Helm reads.
func (r *Release) layersFor(deployed Deployed) []Layer {
	return slices.DeleteFunc(slices.Clone(r.layers), func(l Layer) bool {
		return !deployed.ByHelm4 && l.isValuesFile() && l.document > 0
	})
}

// copyAllDeployed stands in for a layer that may set any key. It merges in all deployed values, and notes as unread those
// that make a difference.
func (r *Resolved) copyAllDeployed(deployed values.Table, reason string) {
	merged := values.Merge(r.Values, deployed)

	paths := append([]field.Path{}, r.Unread[reason]...)
	for _, change := range (values.Differ{}).Compare(values.Plain(r.Values), values.Plain(merged)) {
		paths = append(paths, values.Key(change.Path))
		if reason == reasonEncrypted {
			r.Secrets = append(r.Secrets, change.Actual)
		}
	}

	r.Unread[reason] = paths
	r.Values = merged
}

// copyDeployed stands in for one value that cannot be read. It takes the deployed value, or drops the key if there is none.
func (r *Resolved) copyDeployed(path field.Path, deployed values.Table, reason string) {
	r.Unread[reason] = append(r.Unread[reason], values.Key(path))

	value, isSet := lookUpByName(path, deployed)
	switch {
	case isSet:
		r.Values = values.Set(r.Values, path, value)
		r.Secrets = append(r.Secrets, value)
	case !leadsIntoList(path):
		r.Values = values.Delete(r.Values, path)
	}
}

// lookUpByName is like path.Lookup, but finds a list's item by its name where it can, since items may have moved.
func lookUpByName(path field.Path, root any) (value any, isSet bool) {
	value = root
	for _, step := range path {
		if index := indexByName(field.Get[[]any](value), step.Selector); index >= 0 {
			step.Index = index
		}

		value, isSet = field.Path{step}.Lookup(value)
		if !isSet {
			return nil, false
		}
	}
	return value, true
}

// indexByName returns the index of the first item with the name that a selector gives, or -1.
func indexByName(items []any, selector []field.Term) int {
	for _, term := range selector {
		if term.Key == "name" {
			return slices.IndexFunc(items, func(item any) bool { return field.Get[string](item, "name") == term.Value })
		}
	}
	return -1
}

// yaml11Booleans holds the words that are booleans in YAML 1.1, and text in YAML 1.2.
var yaml11Booleans = map[string]bool{"y": true, "yes": true, "on": true, "n": false, "no": false, "off": false}

// undoEmbedding takes the deployed value wherever an embedded one differs from it only because of --embed-values.
//
// With that flag, helmfile reads a values file as YAML 1.2, in which `yes` is text and a date becomes a time. A sync leaves
// the file to Helm, which reads YAML 1.1. See LoadYAMLForEmbedding in
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state.go
func (r *Resolved) undoEmbedding(embedded, deployed values.Table) {
	field.Path{}.Walk(embedded, func(path field.Path, value any) {
		text, isText := value.(string)
		if !isText {
			return
		}

		deployedValue, _ := lookUpByName(path, deployed)
		if isEmbeddedFormOf(text, deployedValue) {
			r.Values = values.Set(r.Values, path, deployedValue)
		}
	})
}

// isEmbeddedFormOf reports whether a text is what --embed-values makes of a boolean or a date that Helm read as deployed.
func isEmbeddedFormOf(text string, deployed any) bool {
	if boolean, isBoolean := yaml11Booleans[strings.ToLower(text)]; isBoolean {
		return deployed == boolean
	}

	date, err := time.Parse(time.DateOnly, field.Get[string](deployed))
	return err == nil && date.Format(time.RFC3339) == text
}
