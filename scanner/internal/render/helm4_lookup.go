package render

import (
	"context"
	"maps"

	"helm.sh/helm/v3/pkg/engine"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
)

// lookupClient answers a template's `lookup`: for functionsAPI with Helm 4's functions, and otherwise from the cluster.
//
// The engine calls GetClientFor, then perhaps Namespace, and then Get or List. Each step returns a copy that knows more:
// https://github.com/helm/helm/blob/v3.22.1/pkg/engine/lookup_func.go
type lookupClient struct {
	// The embedded interface is nil. It only supplies the methods that the engine never calls.
	dynamic.NamespaceableResourceInterface

	cluster    Cluster
	apiVersion string
	kind       string
	namespace  string
}

// GetClientFor implements engine.ClientProvider. It calls every kind namespaced, so that the namespace reaches
// lookUpInCluster, which finds out whether it applies.
func (c lookupClient) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	c.apiVersion = apiVersion
	c.kind = kind
	return c, true, nil
}

// Namespace returns the client for one namespace.
func (c lookupClient) Namespace(namespace string) dynamic.ResourceInterface {
	c.namespace = namespace
	return c
}

// Get answers a `lookup` that has a name.
func (c lookupClient) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	if c.apiVersion == functionsAPI {
		return &unstructured.Unstructured{Object: maps.Clone(durationFunctions)}, nil
	}

	found, err := c.lookUpInCluster(name)
	return &unstructured.Unstructured{Object: found}, err
}

// List answers a `lookup` that has no name.
func (c lookupClient) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	found, err := c.lookUpInCluster("")
	list := &unstructured.UnstructuredList{}
	list.SetUnstructuredContent(found)
	return list, err
}

// lookUpInCluster runs Helm's own `lookup`. Without a cluster it finds nothing, as under `helm template`.
func (c lookupClient) lookUpInCluster(name string) (map[string]any, error) {
	if c.cluster.config == nil {
		return map[string]any{}, nil
	}
	lookup := engine.NewLookupFunction(c.cluster.config)
	return lookup(c.apiVersion, c.kind, c.namespace, name)
}
