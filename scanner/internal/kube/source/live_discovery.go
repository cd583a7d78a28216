package source

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/version"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// discovery caches what the server says of its APIs. It is fetched a group at a time,
// so that one API that is down costs only the releases that use it.
type discovery struct {
	resources parallel.Memo[schema.GroupVersion, metav1.APIResourceList]
	groups    parallel.Memo[string, metav1.APIGroup]
	root      parallel.Memo[struct{}, metav1.APIGroupList]
	schemas   parallel.Memo[schema.GroupVersion, map[schema.GroupVersionKind]*shape.Shape]
}

// pathRequest returns the request for a URL that is no resource.
func pathRequest(action string, path ...string) request {
	return request{
		path:         path,
		accept:       acceptJSON,
		action:       action,
		grant:        "get on the URL /" + strings.Join(path, "/"),
		mayLackRoute: true,
	}
}

// getJSON fetches a JSON object that must have the given member. A gateway's own JSON would otherwise read as an API
// with no kinds.
func getJSON[T any](ctx context.Context, c *Live, r request, member string) (value T, err error) {
	err = c.get(ctx, r, func(body []byte) error {
		if !hasMember(body, member) {
			return errGarbled
		}
		return json.Unmarshal(body, &value)
	})
	return value, err
}

// ServerVersion returns the version of Kubernetes, such as v1.34.3.
func (c *Live) ServerVersion(ctx context.Context) (string, error) {
	info, err := getJSON[version.Info](ctx, c, pathRequest("read the server's version", "version"), "gitVersion")
	return info.GitVersion, err
}

// UID returns the UID of the kube-system namespace, which lasts as long as the cluster.
func (c *Live) UID(ctx context.Context) (string, error) {
	r := pathRequest("get namespace kube-system", "api", "v1", "namespaces", metav1.NamespaceSystem)
	r.grant = "get on namespaces"
	namespace, err := getJSON[metav1.PartialObjectMetadata](ctx, c, r, "metadata")
	return string(namespace.UID), err
}

// Resolve implements Source.
func (c *Live) Resolve(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	if i := slices.IndexFunc(Common, func(r Resource) bool { return r.Kind == kind }); i >= 0 {
		return Common[i], nil
	}

	// The version and the group come from a manifest, and become steps of a URL.
	if len(validation.IsDNS1123Subdomain(kind.Version+strings.TrimSuffix("."+kind.Group, "."))) > 0 {
		return Resource{}, ErrNotFound
	}

	resource, err := c.served(ctx, kind)
	if !errors.Is(err, ErrNotFound) {
		return resource, err
	}

	// No other version need be asked for if the server lacks the whole group.
	kind.Group = CurrentGroup(kind)
	if kind.Group == "" || errors.Is(c.confirmAbsence(ctx, schema.GroupVersion{Group: kind.Group}, ErrNoRoute), ErrNotFound) {
		return resource, err
	}
	return c.servedAtAnyVersion(ctx, kind)
}

// servedAtAnyVersion returns a kind at the version that the server prefers for it, for a manifest whose own is gone.
func (c *Live) servedAtAnyVersion(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	group, err := c.discovery.groups.Get(kind.Group, func() (metav1.APIGroup, error) {
		r := pathRequest("discover the API group "+kind.Group, "apis", kind.Group)
		group, err := getJSON[metav1.APIGroup](ctx, c, r, "versions")
		return group, c.confirmAbsence(ctx, schema.GroupVersion{Group: kind.Group}, err)
	})
	if err != nil {
		return Resource{}, err
	}

	// The server lists its versions in order of preference.
	for _, other := range group.Versions {
		kind.Version = other.Version
		if resource, err := c.served(ctx, kind); !errors.Is(err, ErrNotFound) {
			return resource, err
		}
	}
	return Resource{}, ErrNotFound
}

// served returns a kind if the server has it at that very version.
func (c *Live) served(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	api := kind.GroupVersion()
	list, err := c.discovery.resources.Get(api, func() (metav1.APIResourceList, error) {
		r := pathRequest("discover the API "+api.String(), apiPath(api)...)
		list, err := getJSON[metav1.APIResourceList](ctx, c, r, "resources")
		return list, c.confirmAbsence(ctx, api, err)
	})
	if err != nil {
		return Resource{}, err
	}

	for _, r := range list.APIResources {
		if r.Kind == kind.Kind && !strings.Contains(r.Name, "/") {
			return Resource{Kind: kind, Plural: r.Name, Namespaced: r.Namespaced}, nil
		}
	}
	return Resource{}, ErrNotFound
}

// confirmAbsence turns a bare 404 from discovery into ErrNotFound if the server's list of groups lacks the API too.
// An API server answers so for a group that it does not have, and so does a gateway that has lost its route. An empty
// version stands for the whole group.
func (c *Live) confirmAbsence(ctx context.Context, api schema.GroupVersion, cause error) error {
	if !errors.Is(cause, ErrNoRoute) || api == corev1.SchemeGroupVersion {
		return cause
	}

	root, err := c.discovery.root.Get(struct{}{}, func() (metav1.APIGroupList, error) {
		return getJSON[metav1.APIGroupList](ctx, c, pathRequest("list the API groups", "apis"), "groups")
	})
	switch {
	case errors.Is(err, ErrNotFound):
		return cause
	case err != nil:
		return err
	}

	for _, group := range root.Groups {
		for _, served := range group.Versions {
			if group.Name == api.Group && (api.Version == "" || served.Version == api.Version) {
				return cause
			}
		}
	}
	return ErrNotFound
}

// Forget implements Source.
func (c *Live) Forget() { c.discovery = discovery{} }
