package helmfile

import (
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// helmfile turns each item of an entry's `set`, `env` and `setString` into a flag for Helm. This file builds the same
// argument, and has Helm's parser read it. See setFlags and escape in
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state.go

// These are the lists of an entry whose items become flags.
const (
	listSet       = "set"
	listEnv       = "env"
	listSetString = "setString"
)

// escape is what helmfile does to a name or a value before it passes them to --set.
var escape = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace

// readSetItems returns a layer for each item that becomes a flag, in Helm's order: --set, --set-string, and --set-file.
func (r *reader) readSetItems(e *entry) ([]Layer, error) {
	lists := []struct {
		name  string
		items []setSpec
	}{{listSet, e.Set}, {listEnv, e.Env}, {listSetString, e.SetString}}

	var layers, fromFiles []Layer
	for _, list := range lists {
		for index, item := range list.items {
			assign, err := r.assignmentFor(e.document, list.name, item)
			if err != nil {
				return nil, err
			}
			if assign == nil {
				continue
			}

			table := values.Table{}
			if item.Name == "" || assign(table) != nil {
				return nil, fmt.Errorf("item %d of its %s has no name that Helm's --set takes", index+1, list.name)
			}

			layer := e.layerAt(list.name, index)
			layer.isSetItem = true
			layer.SetsItems = strings.Contains(item.Name, "[")
			layer.Apply = func(before, _ values.Table) (values.Table, error) {
				after := values.Clone(before)
				if assign(after) != nil {
					return before, errors.New("an item of its set does not fit the values that come before it")
				}
				return after, nil
			}
			layer.setTable(table)
			if list.name == listEnv {
				layer.Reason = reasonVariable
			}

			if item.Value == "" && item.File != "" {
				fromFiles = append(fromFiles, layer)
			} else {
				layers = append(layers, layer)
			}
		}
	}
	return append(layers, fromFiles...), nil
}

// assignmentFor returns a function that applies an item of the named list to a table, in place. It returns nil for an item
// without a value, which helmfile skips.
func (r *reader) assignmentFor(d *document, list string, item setSpec) (func(values.Table) error, error) {
	parse := strvals.ParseInto
	if list == listSetString {
		parse = strvals.ParseIntoString
	}

	var value string
	switch {
	case list == listEnv:
		// helmfile's environment is not known here. Written as a reference, the value counts as unread.
		value = "ref+env://"
	case item.Value != "":
		value = escape(item.Value)
	case item.File != "" && list == listSet:
		file, err := r.open(d.resolvePath(item.File))
		if err != nil {
			return nil, err
		}
		// The file has been read already, so the path in the argument is only a stand-in.
		value = "file"
		parse = func(argument string, into map[string]any) error {
			return strvals.ParseIntoFile(argument, into, func([]rune) (any, error) { return string(file.Raw), nil })
		}
	case len(item.Values) > 0:
		var escaped []string
		for _, text := range item.Values {
			escaped = append(escaped, escape(text))
		}
		value = "{" + strings.Join(escaped, ",") + "}"
	default:
		return nil, nil
	}

	argument := escape(item.Name) + "=" + value
	return func(into values.Table) error { return parse(argument, into) }, nil
}
