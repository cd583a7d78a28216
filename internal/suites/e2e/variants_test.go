package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

type object = map[string]any

// apiType is as much of an OpenAPI schema as it takes to find nested structs.
type apiType struct {
	Ref                  string `json:"$ref"`
	AllOf                []*apiType
	Type                 string
	Required             []string
	Properties           map[string]*apiType
	Items                *apiType
	AdditionalProperties *apiType
	Kinds                []struct{ Group, Version, Kind string } `json:"x-kubernetes-group-version-kind"`
}

// generator makes objects that say as little as the API server accepts, and so leave it the most to fill in.
type generator struct {
	types map[string]*apiType
	// Least and Omitted are explained in testdata/defaults.
	Least   map[string]object
	Omitted map[string]string
}

func newGenerator(t *testing.T, openAPI []byte) *generator {
	var document struct {
		Components struct{ Schemas map[string]*apiType }
	}
	must(t, json.Unmarshal(openAPI, &document))
	g := &generator{types: document.Components.Schemas}
	must(t, yaml.UnmarshalStrict([]byte(readFile(t, testdata(t, "defaults", "least.yaml"))), &g.Least))
	must(t, yaml.UnmarshalStrict([]byte(readFile(t, testdata(t, "defaults", "omitted.yaml"))), &g.Omitted))
	return g
}

// structIn returns the name of the struct that a field holds, directly or in a list or map; or nothing.
func (g *generator) structIn(field *apiType) string {
	switch {
	case field.Items != nil:
		return g.structIn(field.Items)
	case field.AdditionalProperties != nil:
		return g.structIn(field.AdditionalProperties)
	case len(field.AllOf) > 0:
		return g.structIn(field.AllOf[0])
	}

	name := strings.TrimPrefix(field.Ref, "#/components/schemas/")
	if held := g.types[name]; held == nil || held.Properties == nil {
		return ""
	}
	return name
}

// shortName returns the name of an OpenAPI type without its package.
func shortName(name string) string {
	return name[strings.LastIndex(name, ".")+1:]
}

// paths lists the way to every struct within a type, beginning with the type itself.
func (g *generator) paths(name string) [][]string {
	paths := [][]string{nil}
	properties := g.types[name].Properties
	for _, field := range slices.Sorted(maps.Keys(properties)) {
		held := g.structIn(properties[field])
		if held == "" || field == "status" || g.Omitted[shortName(name)+"."+field] != "" {
			continue
		}
		for _, path := range g.paths(held) {
			paths = append(paths, append([]string{field}, path...))
		}
	}
	return paths
}

// minimal returns a struct with its required fields, and what else validation asks for.
func (g *generator) minimal(name string) object {
	made := object{}
	for _, field := range g.types[name].Required {
		made[field] = g.placeholder(g.types[name].Properties[field])
	}
	return overlay(overlay(made, g.Least[shortName(name)]), g.Least[name])
}

// placeholder returns some value of a field's type.
func (g *generator) placeholder(field *apiType) any {
	held := g.structIn(field)
	switch {
	case field.Items != nil:
		return []any{g.placeholder(field.Items)}
	case field.AdditionalProperties != nil:
		return object{"a": g.placeholder(field.AdditionalProperties)}
	case held != "":
		return g.minimal(held)
	case field.Type == "string":
		return "a"
	case field.Type == "boolean":
		return false
	default: // also a quantity or a port
		return 1.0
	}
}

// reach adds to a struct the least that makes the struct at path present.
func (g *generator) reach(made object, name string, path []string) object {
	if len(path) == 0 {
		return made
	}

	field := g.types[name].Properties[path[0]]
	made = overlay(overlay(made, g.Least[shortName(name)+".*"]), g.Least[shortName(name)+"."+path[0]])
	held := g.structIn(field)
	extend := func(present any) object {
		given, _ := present.(object)
		return g.reach(overlay(g.minimal(held), given), held, path[1:])
	}

	switch {
	case field.Items != nil:
		items, _ := made[path[0]].([]any)
		made[path[0]] = []any{extend(append(items, nil)[0])}
	case field.AdditionalProperties != nil:
		made[path[0]] = object{"a": extend(nil)}
	default:
		made[path[0]] = extend(made[path[0]])
	}
	return made
}

// overlay applies a JSON merge patch.
func overlay(base, patch object) object {
	for key, value := range patch {
		inner, isObject := value.(object)
		below, onObject := base[key].(object)
		switch {
		case value == nil:
			delete(base, key)
		case isObject && onObject:
			overlay(below, inner)
		default:
			base[key] = runtime.DeepCopyJSONValue(value)
		}
	}
	return base
}
