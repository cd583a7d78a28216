package terraform

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// This file works out a resource's values as the provider does. See getValues in
// https://github.com/hashicorp/terraform-provider-helm/blob/v3.1.2/helm/resource_helm_release.go

// These are the reasons why a value cannot be read. They are worded to follow "since".
const (
	reasonUnknown   = "the value is not known before the apply"
	reasonWriteOnly = "Terraform does not store the values of set_wo"
)

// These are the attributes that give values, in the order in which they apply.
const (
	inValues       = "values"
	inSet          = "set"
	inSetList      = "set_list"
	inSetSensitive = "set_sensitive"
)

// layer is a document of `values`, or an item of one of the other attributes.
type layer struct {
	desired.Layer
	attribute string
	// index is the place of a document, and name that of an item.
	index int
	name  string
	// isSplit says that a comma in the item's value begins another assignment.
	isSplit bool
}

// layersOf returns some layers in the entry's form.
func layersOf(layers []layer, source *report.Source) []desired.Layer {
	var all []desired.Layer
	for _, l := range layers {
		l.Line = func(field.Path) *report.Source { return source }
		all = append(all, l.Layer)
	}
	return all
}

// layers returns the resource's values in order. With an error it returns those that can be read, since they hold secrets.
func (r *resource) layers() ([]layer, error) {
	layers := []layer{{Layer: desired.Layer{Table: values.Table{}, Secrets: append([]any{r.Password}, r.secrets...)}}}
	var firstErr error

	add := func(attribute string, order []int, read func(index int, unknown marks) (layer, error)) {
		unknown, sensitive := r.unknown.attribute(attribute), r.sensitive.attribute(attribute)
		if unknown.isWhole() {
			isSecret := attribute == inSetSensitive || sensitive.hasAny()
			layers = append(layers, layer{Layer: desired.Layer{Reason: reasonUnknown, IsSecret: isSecret}})
			return
		}

		for _, index := range order {
			l, err := read(index, unknown.item(index))
			if err != nil {
				firstErr = cmp.Or(firstErr, fmt.Errorf("%s[%d] of %s %w", attribute, index, r.address, err))
			}
			l.attribute, l.index = attribute, index
			if l.IsSecret = attribute == inSetSensitive || sensitive.item(index).hasAny(); !l.IsSecret {
				l.Secrets = nil
			} else if l.isSplit {
				// A report shows keys, and one of these is a piece of the secret.
				firstErr = cmp.Or(firstErr, fmt.Errorf("%s[%d] of %s has a comma, at which the provider begins another key; escape it", attribute, index, r.address))
			}
			layers = append(layers, l)
		}
	}

	add(inValues, indexes(r.Values), func(i int, unknown marks) (layer, error) { return documentLayer(r.Values[i], unknown) })
	add(inSet, r.orderOf(r.Set), func(i int, unknown marks) (layer, error) { return r.Set[i].layer(unknown) })
	add(inSetList, indexes(r.SetList), func(i int, unknown marks) (layer, error) {
		return r.SetList[i].asSetItem(r.isProvider2()).layer(unknown)
	})
	add(inSetSensitive, r.orderOf(r.SetSensitive), func(i int, unknown marks) (layer, error) { return r.SetSensitive[i].layer(unknown) })

	return append(layers, r.writeOnlyLayers(layers)...), firstErr
}

// writeOnlyLayers returns the layer that stands for set_wo, if there may be one. If no earlier layer gives a value, it leaves
// nothing to compare.
func (r *resource) writeOnlyLayers(earlier []layer) []layer {
	l := desired.Layer{Reason: reasonWriteOnly, IsSecret: true, IsWriteOnly: true}
	switch {
	case r.SetWORevision <= 0 && !r.unknown.attribute("set_wo_revision").hasAny():
		return nil
	case !slices.ContainsFunc(earlier, func(l layer) bool { return len(l.Table) > 0 }):
	case r.dropsWriteOnly:
		return nil
	default:
		// What differs from a planned value can be the value before it. So it is the applied entry that tells what is secret.
		l.Table, l.AddsKeys, l.IsSecret = values.Table{}, true, !r.isPlanned
	}
	return []layer{{Layer: l}}
}

func indexes[T any](items []T) []int {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	return order
}

// orderOf returns the indexes of some items in the order in which they apply. Provider 2 keeps them in an unordered set, which its
// SDK lists by the decimal text of each item's checksum: see SerializeResourceForHash and Set.List in
// https://github.com/hashicorp/terraform-plugin-sdk/tree/v2.34.0/helper/schema
func (r *resource) orderOf(items []setItem) []int {
	order := indexes(items)
	if r.isProvider2() {
		code := func(i int) string {
			text := fmt.Sprintf("name:%s;type:%s;value:%s;", items[i].Name, items[i].Type, items[i].Value)
			return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(text))), 10)
		}
		slices.SortStableFunc(order, func(a, b int) int { return strings.Compare(code(a), code(b)) })
	}
	return order
}

// documentLayer reads an item of `values`, of which the provider takes the first YAML document.
func documentLayer(text string, unknown marks) (layer, error) {
	if unknown.hasAny() {
		return layer{Layer: desired.Layer{Reason: reasonUnknown}}, nil
	}

	var table values.Table
	if yaml.Unmarshal([]byte(text), &table) != nil {
		return layer{}, errors.New("is not a map of values in YAML")
	}
	return layer{Layer: desired.Layer{Table: values.Clone(table)}}, nil
}

// setItem is an item of `set` or `set_sensitive`.
type setItem struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Type  string `json:"type"`
}

// listItem is an item of `set_list`.
type listItem struct {
	Name  string    `json:"name"`
	Value []*string `json:"value"`
}

// asSetItem returns the item of `set` that means the same. The provider leaves out a null, and its version 2 an empty text too.
func (l listItem) asSetItem(isProvider2 bool) setItem {
	var texts []string
	for _, text := range l.Value {
		if text != nil && (*text != "" || !isProvider2) {
			texts = append(texts, *text)
		}
	}
	return setItem{Name: l.Name, Value: "{" + strings.Join(texts, ",") + "}"}
}

// layer returns the layer of an item. One whose value is not known leaves its key uncompared, and one whose name is not any key.
func (s setItem) layer(unknown marks) (layer, error) {
	if unknown.attribute("name").hasAny() {
		return layer{Layer: desired.Layer{Reason: reasonUnknown, Secrets: []any{s.Value}}}, nil
	}
	l := layer{name: s.Name, Layer: desired.Layer{Secrets: []any{s.Value}, SetsItems: strings.Contains(s.Name, "[")}}
	if unknown.hasAny() {
		s.Value = "unknown"
		l.Unread, l.Reason = []field.Path{s.path()}, reasonUnknown
	}

	table := values.Table{}
	if s.assign(table) != nil {
		return layer{Layer: desired.Layer{Secrets: l.Secrets}}, errors.New("has a name, a value or a type that the provider does not take")
	}
	l.Table = table
	field.Path{}.Walk(table, func(path field.Path, _ any) { l.isSplit = l.isSplit || !path.Overlaps(values.Key(s.path())) })
	l.Apply = func(before, _ values.Table) (values.Table, error) {
		after := values.Clone(before)
		if s.assign(after) != nil {
			return before, errors.New("an item of its set does not fit the values that come before it")
		}
		return after, nil
	}
	return l, nil
}

// path returns the place among the values that the item's name leads to.
func (s setItem) path() (found field.Path) {
	s.Value = "here"
	table := values.Table{}
	_ = s.assign(table) // a bad name leads nowhere
	field.Path{}.Walk(table, func(path field.Path, value any) {
		if value == s.Value {
			found = slices.Clone(path)
		}
	})
	return found
}

// assign applies the item to a table, in place. The provider escapes nothing, so a comma begins another assignment.
func (s setItem) assign(into values.Table) error {
	switch s.Type {
	case "", "auto":
		return strvals.ParseInto(s.Name+"="+s.Value, into)
	case "string":
		return strvals.ParseIntoString(s.Name+"="+s.Value, into)
	case "literal":
		// This is not Helm's --set-literal: the value is YAML, and the whole name is one key.
		var literal any
		err := yaml.Unmarshal([]byte(s.Name+": "+s.Value), &literal)
		if table, isTable := literal.(values.Table); isTable {
			literal = table[s.Name]
		}
		into[s.Name] = literal
		return err
	default:
		return errors.ErrUnsupported
	}
}
