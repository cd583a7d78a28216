package evidence

import (
	"cmp"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// get returns the fields of one live object, or source.ErrNotFound.
func (l lookups) get(named report.Resource) (map[string]any, error) {
	live, err := l.getObject(named)
	return live.Fields, err
}

// getObject returns one live object, or source.ErrNotFound.
func (l lookups) getObject(named report.Resource) (object.Object, error) {
	resource, err := l.Source.Resolve(l.ctx, schema.FromAPIVersionAndKind(named.APIVersion, named.Kind))
	if err != nil {
		return object.Object{}, err
	}

	answer := source.FetchOne(l.ctx, l.Source, source.Ref{Resource: resource, Namespace: named.Namespace, Name: named.Name})
	if answer.JSON == nil {
		return object.Object{}, cmp.Or(answer.Err, source.ErrNotFound)
	}

	decoded, err := object.Decode(answer.JSON)
	if err != nil {
		return object.Object{}, source.Errorf(report.CodeNotChecked, "%s cannot be read: %v", named, err)
	}
	return decoded, nil
}

// listAs hands each object of a kind to handle, decoded into T. One that does not fit T is skipped, and fails the list.
func listAs[T any](l lookups, kind schema.GroupVersionKind, namespace string, handle func(*T)) error {
	resource, err := l.Source.Resolve(l.ctx, kind)
	if err != nil {
		return err
	}

	var malformed error
	err = l.Source.List(l.ctx, resource, source.Query{Namespace: namespace}, func(items [][]byte) {
		for _, item := range items {
			var decoded T
			if err := json.Unmarshal(item, &decoded); err != nil {
				_, name := object.Identify(item)
				malformed = source.Errorf(report.CodeUnavailable, "%s %s has a field of the wrong type", kind.Kind, name)
				continue
			}
			handle(&decoded)
		}
	})
	return cmp.Or(err, malformed)
}

// listedIn returns the namespace to list in for an answer about one: that one, or all if a list may serve every release.
func (l lookups) listedIn(namespace string) string {
	if l.AllNamespaces {
		return metav1.NamespaceAll
	}
	return namespace
}
