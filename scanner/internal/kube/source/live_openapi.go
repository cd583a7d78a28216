package source

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// getOpenAPI hands the published OpenAPI document of a group and version to parse. Every user may read it, where a
// CustomResourceDefinition would need a grant across the cluster.
func (c *Live) getOpenAPI(ctx context.Context, api schema.GroupVersion, parse func(document []byte) error) error {
	path := append([]string{"openapi", "v3"}, apiPath(api)...)
	return c.get(ctx, pathRequest("read the schema of "+api.String(), path...), func(body []byte) error {
		if !hasMember(body, "openapi") {
			return errGarbled
		}
		return parse(body)
	})
}

// Schema implements Source.
func (c *Live) Schema(ctx context.Context, kind schema.GroupVersionKind) (*shape.Shape, error) {
	api := kind.GroupVersion()
	shapes, err := c.discovery.schemas.Get(api, func() (shapes map[schema.GroupVersionKind]*shape.Shape, err error) {
		err = c.getOpenAPI(ctx, api, func(document []byte) (err error) {
			shapes, err = shape.FromOpenAPI(document)
			return err
		})
		return shapes, err
	})
	if err == nil && shapes[kind] == nil {
		err = ErrNotFound
	}
	return shapes[kind], err
}

// Models returns the published schemas of a group and version in full, with the markers that server-side apply goes by.
func (c *Live) Models(ctx context.Context, api schema.GroupVersion) (map[string]*spec.Schema, error) {
	var parsed struct {
		Components struct{ Schemas map[string]*spec.Schema }
	}
	err := c.getOpenAPI(ctx, api, func(document []byte) error { return json.Unmarshal(document, &parsed) })
	return parsed.Components.Schemas, err
}
