package shape

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/internal/field"
)

var podTemplate = sync.OnceValue(func() *Shape { return reflector{}.shape(reflect.TypeFor[corev1.PodTemplateSpec]()) })

// WithPodsOf returns the shape of a custom resource in which each pod that the object embeds has the built-in shape.
// An operator reads such a pod into Kubernetes' own Go type, whatever its schema says or leaves open.
func (s *Shape) WithPodsOf(object map[string]any) *Shape { return s.withPods(nil, object) }

// withPods returns s itself if the value, which stands under the given keys, holds no pod.
func (s *Shape) withPods(keys []string, value any) *Shape {
	out := s
	switch typed := value.(type) {
	case []any:
		for _, item := range typed {
			if elem := out.Item().withPods(keys, item); elem != out.Item() {
				out = out.clone(list)
				out.elem = elem
			}
		}
	case map[string]any:
		for key := range typed {
			if inner := s.Field(key).fieldWithPods(append(keys, key), typed); inner != s.Field(key) {
				out = out.clone(structure)
				out.fields[key] = inner
			}
		}
	}
	return out
}

// fieldWithPods is withPods for the field of parent that has the last of the keys.
func (s *Shape) fieldWithPods(keys []string, parent map[string]any) *Shape {
	key := keys[len(keys)-1]
	podSpec := podTemplate().fields["spec"]
	switch {
	// A chart's values, as in Flux's HelmRelease, only look like a pod.
	case s.IsBuiltin(), s != nil && s.kind == neverCompared, key == "values":
		return s
	case len(keys) > 1 && slices.Contains(podSpecKeys, key) && areContainers(field.Get[any](parent, key, "containers")):
		return embed(podSpec, s)
	case len(keys) > 1 && key == "metadata" && areContainers(field.Get[any](parent, "spec", "containers")):
		return embed(podTemplate().fields[key], s)
	case len(keys) == 2 && (key == "containers" || key == "initContainers") && areContainers(parent[key]):
		return embed(podSpec.fields[key], s)
	default:
		return s.withPods(keys, parent[key])
	}
}

// podSpecKeys are the names under which custom resources embed a pod's spec.
var podSpecKeys = []string{"spec", "podSpec", "podTemplate", "template"}

func areContainers(value any) bool {
	items, _ := value.([]any)
	return len(items) > 0 && !slices.ContainsFunc(items, func(item any) bool { return field.Get[string](item, "name") == "" })
}

// clone returns a copy that can be changed, and that is of the given kind if s is of none.
func (s *Shape) clone(fallback kind) *Shape {
	var out Shape
	if s != nil {
		out = *s
	}
	if out.kind == untyped {
		out.kind = fallback
	}
	fields := out.fields
	out.fields = map[string]*Shape{}
	maps.Copy(out.fields, fields)
	return &out
}

// embed lays a built-in shape over what the schema says of the same field. The schema keeps its defaults, its own
// fields, and the keys of its lists, on which the ids of findings depend.
func embed(builtin, served *Shape) *Shape {
	out := builtin.clone(untyped)
	out.embedded = true
	out.fold = nil
	out.keys = served.Keys()
	out.defaultValue = served.Default()
	out.zeroIsAbsent = out.zeroIsAbsent && out.defaultValue == nil

	if served != nil {
		maps.Copy(out.fields, served.fields)
	}
	for key, inner := range builtin.fields {
		out.fields[key] = embed(inner, served.Field(key))
	}
	if builtin.elem != nil {
		out.elem = embed(builtin.elem, served.clone(untyped).elem)
	}
	return out
}
