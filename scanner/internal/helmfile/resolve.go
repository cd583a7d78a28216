package helmfile

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/values"
	"github.com/driftscan/driftscan/scanner/internal/yamltext"
)

// Deployed is what it takes of an installed release to resolve its entry.
type Deployed struct {
	// Values are those that it was given, and are Plain.
	Values values.Table
	// ByHelm4 says that every document of a values file counts. Helm 3 reads the first.
	ByHelm4 bool
}

// Resolved is the values that an entry gives its release.
type Resolved struct {
	// Values has the types that Helm gives them. What cannot be read is as the release has it, and so never differs.
	Values values.Table
	// Unread holds those paths, by the reason.
	Unread map[string][]field.Path
	// Secrets holds what the release has where the entry has an encrypted value or a reference.
	Secrets []any
}

// Resolve applies an entry's layers in turn.
func (r *Release) Resolve(deployed Deployed) (Resolved, error) {
	resolved := Resolved{Values: values.Table{}, Unread: map[string][]field.Path{}}
	for _, layer := range r.layersFor(deployed) {
		switch {
		case layer.table == nil:
			resolved.takeAll(deployed.Values, layer.why)
		case layer.assign != nil:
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
			resolved.take(path, deployed.Values, layer.why)
		}
	}
	return resolved, nil
}

func (r *Release) layersFor(deployed Deployed) []Layer {
	return slices.DeleteFunc(slices.Clone(r.layers), func(l Layer) bool { return len(l.at) == 0 && l.document > 0 && !deployed.ByHelm4 })
}

// takeAll stands in for a layer that can set any key.
func (r *Resolved) takeAll(deployed values.Table, why string) {
	merged := values.Merge(r.Values, deployed)
	paths := append([]field.Path{}, r.Unread[why]...)
	for _, change := range (values.Differ{}).Compare(values.Plain(r.Values), values.Plain(merged)) {
		paths = append(paths, values.Key(change.Path))
		if why == whyEncrypted {
			r.Secrets = append(r.Secrets, change.Actual)
		}
	}
	r.Unread[why] = paths
	r.Values = merged
}

// take stands in for one value.
func (r *Resolved) take(path field.Path, deployed values.Table, why string) {
	r.Unread[why] = append(r.Unread[why], values.Key(path))
	value, isSet := counterpart(path, deployed)
	switch {
	case isSet:
		r.Values = values.Set(r.Values, path, value)
		r.Secrets = append(r.Secrets, value)
	case len(values.Key(path)) == len(path):
		r.Values = values.Delete(r.Values, path)
	}
}

// counterpart is the path's Lookup, but finds an item by its name if it has one. The list may have been changed.
func counterpart(path field.Path, value any) (_ any, isSet bool) {
	for _, step := range path {
		for _, term := range step.Selector {
			named := slices.IndexFunc(field.Get[[]any](value), func(item any) bool { return field.Get[string](item, "name") == term.Value })
			if term.Key == "name" && named >= 0 {
				step.Index = named
			}
		}
		if value, isSet = (field.Path{step}).Lookup(value); !isSet {
			return nil, false
		}
	}
	return value, true
}

var switches = map[string]bool{"y": true, "yes": true, "on": true, "n": false, "no": false, "off": false}

// undoEmbedding takes a value as the release has it, where --embed-values may have respelled it. That reads a values
// file as YAML 1.2, in which `yes` is text and a date a time, while a sync leaves the file to Helm.
func (r *Resolved) undoEmbedding(embedded, deployed values.Table) {
	field.Path{}.Walk(embedded, func(path field.Path, value any) {
		text, isText := value.(string)
		if !isText {
			return
		}
		given, _ := counterpart(path, deployed)
		state, isSwitch := switches[strings.ToLower(text)]
		date, err := time.Parse(time.DateOnly, field.Get[string](given))
		if (isSwitch && given == state) || (err == nil && date.Format(time.RFC3339) == text) {
			r.Values = values.Set(r.Values, path, given)
		}
	})
}

// sets reports whether a layer decides what stands at a path, or a part of it.
func (l Layer) sets(path field.Path) bool {
	key := values.Key(path)
	_, isSet := values.Divergence(l.table, nil, key).Lookup(l.table)
	if l.assign != nil && isSet && len(key) < len(path) && strings.Contains(l.setName(), "[") {
		// An item of set can give one field of one item.
		value, _ := path.Lookup(l.table)
		return value != nil
	}
	return isSet
}

// setName returns the name of an item of set.
func (l Layer) setName() string { return l.find(field.Keys("name")).Value.Value }

// find follows a path from where the layer is written.
func (l Layer) find(path field.Path) yamltext.Place {
	text, _ := l.file.yaml() // the layer was read from it
	return yamltext.Find(text.Documents[l.document], slices.Concat(l.at, path))
}

// Line returns the line that gives the value at a path. It is nil if the entry leaves that to the chart, or if the line
// is in no file, or holds what cannot be read.
func (r *Release) Line(path field.Path, deployed Deployed) *report.Source {
	for _, layer := range slices.Backward(r.layersFor(deployed)) {
		switch {
		case layer.table == nil:
			return nil
		case !layer.sets(path):
		case layer.assign != nil:
			return layer.file.source(layer.find(field.Keys("value")).Head.Line)
		default:
			return layer.file.source(layer.find(path).Head.Line)
		}
	}
	return nil
}
