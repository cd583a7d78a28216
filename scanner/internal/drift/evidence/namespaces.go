package evidence

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// namespaceLabels returns the labels of an object's namespace. If they cannot be read, complete is false and the set
// holds only the label that every namespace has.
func (l lookups) namespaceLabels(object report.Resource) (set labels.Set, complete bool) {
	query := source.Query{Name: object.Namespace}
	if l.AllNamespaces {
		query.Name = ""
	}

	all, err := l.namespaces.Get(query.Name, func() (map[string]labels.Set, error) { return l.listNamespaces(query) })
	if err != nil {
		l.reportGap(object, err, report.Note{
			Topic:   report.TopicAdmission,
			Message: "a webhook's namespace selector was taken to match, unless the namespace's name rules that out",
		})
	}

	if set, found := all[object.Namespace]; found {
		return set, true
	}
	return labels.Set{corev1.LabelMetadataName: object.Namespace}, false
}

// listNamespaces returns the labels of each namespace that a query finds, by its name.
func (l lookups) listNamespaces(query source.Query) (map[string]labels.Set, error) {
	resource, err := l.Source.Resolve(l.ctx, corev1.SchemeGroupVersion.WithKind("Namespace"))
	if err != nil {
		return nil, err
	}

	all := map[string]labels.Set{}
	err = l.Source.ListMetadata(l.ctx, resource, query, func(page []metav1.ObjectMeta) {
		for _, namespace := range page {
			all[namespace.Name] = namespace.Labels
		}
	})
	return all, err
}
