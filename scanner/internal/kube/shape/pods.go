package shape

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/internal/field"
)

var podTemplate = sync.OnceValue(func() *Shape { return reflector{}.shapeOf(reflect.TypeFor[corev1.PodTemplateSpec]()) })

// podSpecKeys are the names under which custom resources embed a pod's spec.
var podSpecKeys = []string{"spec", "podSpec", "podTemplate", "template"}

// WithPodsOf returns the shape of a custom resource in which each pod that the object embeds has the built-in shape.
// An operator reads such a pod into Kubernetes' own Go type, whatever its schema says or leaves open. A pod is recognised
// by its key and by its list of named containers.
func (s *Shape) WithPodsOf(object map[string]any) *Shape { return s.withPods(nil, object) }

// withPods is WithPodsOf for a value that has this shape and stands under the given keys. It returns s itself if the
// value holds no pod.
func (s *Shape) withPods(keys []string, value any) *Shape {
	out := s
	switch typed := value.(type) {
	case []any:
		for _, item := range typed {
			if elem := out.Item().withPods(keys, item); elem != out.Item() {
				out = out.clone(typeList)
				out.elem = elem
			}
		}
	case map[string]any:
		for key := range typed {
			if inner := s.Field(key).fieldWithPods(append(keys, key), typed); inner != s.Field(key) {
				out = out.clone(typeStruct)
				out.fields[key] = inner
			}
		}
	}
	return out
}

// fieldWithPods is withPods for the field of parent that has the last of the keys. That field can be a part of a pod itself.
func (s *Shape) fieldWithPods(keys []string, parent map[string]any) *Shape {
	key := keys[len(keys)-1]
	isNested := len(keys) > 1
	isContainerList := key == "containers" || key == "initContainers"
	podSpec := podTemplate().fields["spec"]

	switch {
	case s.IsBuiltin(), s != nil && s.valueType == typeNeverCompared:
		return s
	// A chart's values, as in Flux's HelmRelease, only look like a pod.
	case key == "values":
		return s
	// A pod's spec.
	case isNested && slices.Contains(podSpecKeys, key) && areContainers(field.Get[any](parent, key, "containers")):
		return embed(podSpec, s)
	// The metadata beside a pod's spec.
	case isNested && key == "metadata" && areContainers(field.Get[any](parent, "spec", "containers")):
		return embed(podTemplate().fields[key], s)
	// Containers that stand in the custom resource's own spec.
	case len(keys) == 2 && isContainerList && areContainers(parent[key]):
		return embed(podSpec.fields[key], s)
	default:
		return s.withPods(keys, parent[key])
	}
}

// areContainers reports whether a value is a list that has items, and a name for each of them.
func areContainers(value any) bool {
	items, _ := value.([]any)
	lacksName := func(item any) bool { return field.Get[string](item, "name") == "" }
	return len(items) > 0 && !slices.ContainsFunc(items, lacksName)
}

// clone returns a shallow copy whose fields can be changed. If the type of s is unknown, the copy has the fallback.
func (s *Shape) clone(fallback valueType) *Shape {
	var out Shape
	if s != nil {
		out = *s
	}
	if out.valueType == typeUnknown {
		out.valueType = fallback
	}

	fields := map[string]*Shape{}
	maps.Copy(fields, out.fields)
	out.fields = fields
	return &out
}

// embed lays a built-in shape over what the schema says of the same field, which can be nothing. The schema keeps its
// defaults, its own fields, and the keys of its lists, on which the ids of findings depend.
func embed(builtin, served *Shape) *Shape {
	out := builtin.clone(typeUnknown)
	out.isEmbedded = true
	out.convert = nil // the server converts only built-in kinds
	out.keys = served.Keys()
	out.defaultValue = served.Default()
	out.zeroIsAbsent = out.zeroIsAbsent && out.defaultValue == nil

	var servedElem *Shape
	if served != nil {
		maps.Copy(out.fields, served.fields)
		servedElem = served.elem
	}

	for key, inner := range builtin.fields {
		out.fields[key] = embed(inner, served.Field(key))
	}
	if builtin.elem != nil {
		out.elem = embed(builtin.elem, servedElem)
	}
	return out
}
