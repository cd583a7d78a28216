package flux

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// This file works out a HelmRelease's values as ChartValuesFromReferences does, in github.com/fluxcd/pkg/chartutil.

// reference is one item of valuesFrom.
type reference struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Key        string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Optional   bool   `json:"optional"`
	Literal    bool   `json:"literal"`
}

func (r reference) key() string    { return cmp.Or(r.Key, "values.yaml") }
func (r reference) isSecret() bool { return r.Kind == source.Secrets.Kind.Kind }

// field returns the field of a finding about the reference's content.
func (r reference) field() field.Path {
	return slices.Concat(valuesFromField, field.Keys(r.Kind, r.Name, r.key()))
}

// holder is the ConfigMap or Secret of a reference.
type holder struct {
	Metadata metadata          `json:"metadata"`
	Data     map[string]string `json:"data"`
}

// input is a reference with what was read for it.
type input struct {
	reference
	holder
	// text is the content of its key, if isFound. err says why it is not known whether there is any.
	text    string
	isFound bool
	err     error
}

// errUnsaved says that saved files lack an object, which a selector may have left out.
var errUnsaved = source.Errorf(report.CodeNotChecked, "the files do not hold it")

// readInputs reads the valuesFrom of a HelmRelease, each object once.
func (r *Releases) readInputs(ctx context.Context, h *helmRelease) []input {
	answers := map[source.Ref]source.Answer{}

	var inputs []input
	for _, from := range h.Spec.ValuesFrom {
		ref := source.Ref{Resource: source.ConfigMaps, Namespace: h.Metadata.Namespace, Name: from.Name}
		if from.isSecret() {
			ref.Resource = source.Secrets
		}
		if _, isRead := answers[ref]; !isRead {
			answers[ref] = source.FetchOne(ctx, r.Source, ref)
		}

		in := input{reference: from, err: answers[ref].Err}
		switch item := answers[ref].JSON; {
		case in.err != nil:
		case item == nil && r.Frozen:
			in.err = errUnsaved
		case item != nil:
			in.err = in.decode(item)
		}
		if in.err == nil && !in.isFound && !in.Optional {
			in.err = errors.New("that does not exist")
		}
		inputs = append(inputs, in)
	}
	return inputs
}

func (in *input) decode(item []byte) error {
	err := json.Unmarshal(item, &in.holder, object.Lenient...)
	in.text, in.isFound = in.Data[in.key()]
	if err == nil && in.isSecret() {
		var text []byte
		text, err = base64.StdEncoding.DecodeString(in.text)
		in.text = string(text)
	}
	if err != nil {
		return errors.New("its data is malformed")
	}
	return nil
}

// setIn writes the input's text into a table, at its target path. Flux reads the text as the argument of --set, or of
// --set-string if it is in quotes.
func (in *input) setIn(table values.Table) error {
	text, parse := in.text, strvals.ParseInto
	isQuotedBy := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	switch {
	case in.Literal:
		text, parse = strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text), strvals.ParseIntoString
	case isQuotedBy(`"`) || isQuotedBy("'"):
		text, parse = strings.Trim(text, `"'`), strvals.ParseIntoString
	}
	if parse(in.TargetPath+"="+text, table) != nil {
		return errors.New("it cannot be set at its targetPath") // Helm's error quotes the text
	}
	return nil
}

// table returns what the input sets by itself.
func (in *input) table() (values.Table, error) {
	if in.TargetPath != "" {
		table := values.Table{}
		return table, in.setIn(table)
	}
	table, err := chartutil.ReadValues([]byte(in.text))
	if err != nil {
		return nil, errors.New("it is no YAML map")
	}
	return table, nil
}

// layering is the values of a HelmRelease.
type layering struct {
	layers []desired.Layer
	// withheld holds a sentence for each input that the user's role or files leave out, and failures the errors of the others.
	withheld []string
	failures []error
}

// layersOf returns the layers of some inline values and inputs. isOwn says that Flux made the revision that they are compared with.
//
// Before Flux sets a target path, it merges the inline values in, and at the end it does so again. The first merge shares with them
// each map that nothing else has set, so the target path is written into the inline values as well, and only then outlasts the second.
func layersOf(inline values.Table, inputs []input, isOwn bool) layering {
	var (
		result       layering
		last         = values.Clone(inline)
		merged       = values.Table{}
		unread       []desired.Layer
		hasUnreadMap bool
	)
	for _, in := range inputs {
		var table values.Table
		if in.isFound && in.err == nil {
			table, in.err = in.table()
		}

		layer := desired.Layer{Table: table, IsSecret: in.isSecret()}
		switch {
		case errors.Is(in.err, errUnsaved) && in.Optional:
			// It is likelier to be absent than left out. If it is not, it accounts for what only Flux's own revision has.
			if isOwn {
				layer.Table, layer.AddsKeys, layer.Reason = values.Table{}, true, in.reason()
				unread = append(unread, layer)
			}
		case in.err != nil:
			layer = result.unreadLayer(in)
			if layer.Table != nil {
				unread = append(unread, layer)
				break
			}
			// With the inline values before it, the layer is not taken for the source of those.
			result.layers, hasUnreadMap = append(result.layers, desired.Layer{Table: inline}, layer), true
		case !in.isFound:
		case in.TargetPath == "":
			merged = mergeSharing(merged, values.Clone(table))
			result.layers = append(result.layers, layer)
		default:
			merged = mergeSharing(merged, last)
			_ = in.setIn(merged) // the layer reports that
			layer.SetsItems = true
			layer.Apply = func(before, _ values.Table) (values.Table, error) {
				after := values.Clone(values.Merge(before, inline))
				return after, in.setIn(after)
			}
			if in.isSecret() {
				layer.Secrets = []any{in.text}
			}
			result.layers = append(result.layers, layer)

			if contested := in.contestedIn(inline); hasUnreadMap && len(contested) > 0 {
				const reason = "a file of valuesFrom that was not read decides between the inline value and a targetPath"
				unread = append(unread, desired.Layer{Table: values.Table{}, Unread: contested, Reason: reason})
			}
		}
	}

	result.layers = slices.Concat(result.layers, []desired.Layer{{Table: last}}, unread)
	return result
}

// reason says why an input's values are not known, in words that follow "since".
func (in *input) reason() string {
	return fmt.Sprintf("%s of %s %s in valuesFrom was not read: %v", in.key(), in.Kind, in.Name, in.err)
}

// unreadLayer returns the layer that stands for an input with an error, and records that.
func (l *layering) unreadLayer(in input) desired.Layer {
	if source.IsWithheld(in.err) {
		l.withheld = append(l.withheld, in.reason())
	} else {
		code := report.CodeNotChecked
		if _, isOfRead := errors.AsType[*source.Error](in.err); isOfRead {
			code = source.CodeOf(in.err)
		}
		l.failures = append(l.failures, source.Errorf(code, "%s", in.reason()))
	}

	layer := desired.Layer{IsSecret: in.isSecret(), Reason: in.reason(), Unread: in.targets()}
	if len(layer.Unread) > 0 {
		layer.Table = values.Table{}
	}
	return layer
}

// targets returns the path that an input's targetPath names. It is empty without one.
func (r reference) targets() []field.Path {
	table := values.Table{}
	if r.TargetPath == "" || strvals.ParseIntoString(r.TargetPath+"=x", table) != nil {
		return nil
	}

	var paths []field.Path
	field.Path{}.Walk(table, func(path field.Path, value any) {
		if value == "x" {
			paths = append(paths, slices.Clone(path))
		}
	})
	return paths
}

// contestedIn returns the input's target if the inline values set that too.
func (r reference) contestedIn(inline values.Table) []field.Path {
	return slices.DeleteFunc(r.targets(), func(path field.Path) bool { return !desired.Layer{Table: inline}.Sets(path) })
}

// mergeSharing lays one table over another. Its result shares each map that only one of them has, as that of Flux does.
func mergeSharing(base, over values.Table) values.Table {
	merged := maps.Clone(base)
	for key, value := range over {
		inner, isMap := value.(values.Table)
		if below, hasMap := merged[key].(values.Table); isMap && hasMap {
			value = mergeSharing(below, inner)
		}
		merged[key] = value
	}
	return merged
}
