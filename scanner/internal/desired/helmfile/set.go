package helmfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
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

// setFlags holds the flags that set values, in the order in which Helm applies them.
var setFlags = []string{"--set-json", "--set", "--set-string", "--set-file", "--set-literal"}

// escape is what helmfile does to a name or a value before it passes them to --set.
var escape = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace

// assignment is a flag that sets values.
type assignment struct {
	argument
	// layer has the place where it is written, and no values yet.
	layer Layer
	// trouble words the error if Helm does not take it.
	trouble string
}

// readSetFlags returns a layer for each flag that sets values, in Helm's order.
func (r *reader) readSetFlags(e *entry) ([]Layer, error) {
	all := e.assignmentsIn(listSyncArgs)
	for _, list := range []struct {
		name  string
		items []setSpec
	}{{listSet, e.Set}, {listEnv, e.Env}, {listSetString, e.SetString}} {
		for index, item := range list.items {
			layer := e.layerAt(list.name, index)
			layer.isSetItem = true
			trouble := fmt.Sprintf("item %d of its %s has no name that Helm's --set takes", index+1, list.name)
			if given, hasValue := item.argument(list.name); hasValue && item.Name == "" {
				return nil, errors.New(trouble)
			} else if hasValue {
				all = append(all, assignment{argument: given, layer: layer, trouble: trouble})
			}
		}
	}
	all = append(all, e.assignmentsIn(listArgs)...)
	slices.SortStableFunc(all, func(a, b assignment) int { return slices.Index(setFlags, a.flag) - slices.Index(setFlags, b.flag) })

	var layers []Layer
	for _, each := range all {
		layer, err := r.readAssignment(e.document, each)
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// checkSetLists returns an error that shows the form of `set` or its like, if an entry has one in another form.
func checkSetLists(file *File, entry *yaml.Node) error {
	for _, list := range []string{listSet, listEnv, listSetString} {
		if place := yamltext.Find(entry, field.Keys(list)); place.Depth == 1 {
			if err := decode(file, place.Value, new([]setSpec)); err != nil && !errors.As(err, new(needsHelmfileError)) {
				return fmt.Errorf("%w, as in `%s: [{name: image.tag, value: v1}]`", err, list)
			}
		}
	}
	return nil
}

// assignmentsIn returns the assignments in a list of helmDefaults.
func (e *entry) assignmentsIn(list string) []assignment {
	var all []assignment
	for _, given := range e.arguments.in(list) {
		if slices.Contains(setFlags, given.flag) {
			trouble := fmt.Sprintf("Helm does not take a %s in helmDefaults.%s", given.flag, list)
			all = append(all, assignment{argument: given, layer: e.document.layerOfArguments(list), trouble: trouble})
		}
	}
	return all
}

// argument returns the flag that an item of the named list becomes. helmfile skips an item without a value.
func (item setSpec) argument(list string) (given argument, hasValue bool) {
	given = argument{list: list, flag: "--set", value: escape(item.Name) + "="}
	if list == listSetString {
		given.flag = "--set-string"
	}

	switch {
	case list == listEnv:
		// helmfile's environment is not known here. Written as a reference, the value counts as unread.
		given.value += "ref+env://"
	case item.Value != "":
		given.value += escape(item.Value)
	case item.File != "" && list == listSet:
		given.flag = "--set-file"
		given.value += strings.NewReplacer(`\`, `\\`, ",", `\,`).Replace(item.File)
	case len(item.Values) > 0:
		var escaped []string
		for i := range item.Values {
			escaped = append(escaped, escape(itemText(yamltext.Resolve(&item.Values[i]))))
		}
		given.value += "{" + strings.Join(escaped, ",") + "}"
	default:
		return given, false
	}
	return given, true
}

// itemText returns an item of `set[].values` as helmfile passes it on. helmfile 1.7 writes a map or a list as JSON, which
// Helm takes for text.
func itemText(node *yaml.Node) string {
	if node.Kind == yaml.ScalarNode {
		return node.Value
	}
	var decoded any
	_ = node.Decode(&decoded) // helmfile fails on what these two fail on
	text, _ := json.Marshal(decoded)
	return string(text)
}

// readAssignment returns the layer of an assignment.
func (r *reader) readAssignment(d *document, a assignment) (Layer, error) {
	// The first run reads the files, so that Apply opens none.
	contents := map[string]string{}
	var fileErr error
	readFile := func(path []rune) (any, error) {
		if _, isRead := contents[string(path)]; !isRead {
			var file *File
			if file, fileErr = r.open(d.resolvePath(string(path))); fileErr != nil {
				return nil, fileErr
			}
			contents[string(path)] = string(file.Raw)
		}
		return contents[string(path)], nil
	}
	parse := map[string]func(string, map[string]any) error{
		"--set-json":    strvals.ParseJSON,
		"--set":         strvals.ParseInto,
		"--set-string":  strvals.ParseIntoString,
		"--set-literal": strvals.ParseLiteralInto,
		"--set-file":    func(text string, into map[string]any) error { return strvals.ParseIntoFile(text, into, readFile) },
	}[a.flag]

	table := values.Table{}
	if parse(a.value, table) != nil {
		return Layer{}, cmp.Or(fileErr, errors.New(a.trouble))
	}

	layer := a.layer
	name, _, _ := strings.Cut(a.value, "=")
	layer.SetsItems = strings.Contains(name, "[")
	layer.Apply = func(before, _ values.Table) (values.Table, error) {
		after := values.Clone(before)
		if parse(a.value, after) != nil {
			return before, errors.New("an item of its set does not fit the values that come before it")
		}
		return after, nil
	}
	layer.setTable(table)
	if a.list == listEnv {
		layer.Reason = reasonVariable
	}
	return layer, nil
}
