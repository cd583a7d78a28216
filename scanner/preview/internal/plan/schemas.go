package plan

import (
	"context"
	"errors"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/preview/internal/readonce"
	"github.com/driftscan/driftscan/scanner/preview/internal/server"
)

var crdResource = source.Resource{
	Kind:   apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"),
	Plural: "customresourcedefinitions",
}

// Published holds what has been made of the schemas that a server publishes. The zero value is ready, and it is safe for concurrent use.
type Published struct {
	models     parallel.Memo[schema.GroupVersion, map[string]*spec.Schema]
	converters parallel.Memo[schema.GroupVersion, managedfields.TypeConverter]
	validators parallel.Memo[schema.GroupVersionKind, *server.Schema]
}

// schemas looks up what the server knows of kinds, each thing once and only when it is asked for. It also remembers the
// CRDs that the operation has written so far, since those apply to the custom resources that Helm writes after them.
type schemas struct {
	*Published
	op     Operation
	client *readonce.Reader

	writtenCRDs       map[schema.GroupKind]writtenCRD
	writtenValidators parallel.Memo[schema.GroupVersionKind, *server.Schema]
}

// writtenCRD is a CRD that the operation writes.
type writtenCRD struct {
	encoded []byte
	// fromCRDsFolder says that Helm writes it before it runs any hook.
	fromCRDsFolder bool
	// isChanged says that it is new to the release, or not as the release had it.
	isChanged bool
}

func newSchemas(op Operation, cluster Cluster) *schemas {
	return &schemas{Published: cluster.Published, op: op, client: cluster.Client, writtenCRDs: map[schema.GroupKind]writtenCRD{}}
}

// shapeOf returns the shape of an object's kind. For a custom resource it is the server's, which knows the defaults. If
// that cannot be read, it is the shape that every object has, as in a scan.
func (s *schemas) shapeOf(ctx context.Context, o *plannedObject) *shape.Shape {
	known := shape.Of(o.kind())
	if known.IsBuiltin() {
		return known
	}

	served, err := s.client.Schema(ctx, o.kind())
	if err != nil {
		return known
	}
	return served
}

// modelsOf returns the OpenAPI schemas that the server publishes for a group and version. For a new CRD it waits a little,
// since the server publishes that up to a second after it begins to serve the kind.
func (s *schemas) modelsOf(ctx context.Context, api schema.GroupVersion) (map[string]*spec.Schema, error) {
	return s.models.Get(api, func() (map[string]*spec.Schema, error) {
		for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(250 * time.Millisecond) {
			models, err := s.client.Models(ctx, api)
			if !errors.Is(err, source.ErrNoRoute) || time.Now().After(deadline) {
				return models, err
			}
		}
	})
}

// typeConverter returns what server-side apply needs to know of a kind.
func (s *schemas) typeConverter(ctx context.Context, kind schema.GroupVersionKind) (managedfields.TypeConverter, error) {
	api := kind.GroupVersion()
	return s.converters.Get(api, func() (managedfields.TypeConverter, error) {
		models, err := s.modelsOf(ctx, api)
		if err != nil {
			return nil, err
		}

		// A custom resource may use fields that this very upgrade adds to its CRD. checkCustom finds those that it does not.
		preserveUnknownFields := !shape.Of(kind).IsBuiltin()
		return managedfields.NewTypeConverter(models, preserveUnknownFields)
	})
}

// addWrittenCRD notes a CRD that has passed the checks.
func (s *schemas) addWrittenCRD(crd *plannedObject) {
	written, _ := object.Decode(crd.after) // the checker has decoded it
	kind := schema.GroupKind{
		Group: field.Get[string](written.Fields, "spec", "group"),
		Kind:  field.Get[string](written.Fields, "spec", "names", "kind"),
	}
	s.writtenCRDs[kind] = writtenCRD{encoded: crd.after, fromCRDsFolder: crd.fromCRDsFolder, isChanged: crd.isChangedByChart()}
}

// writtenCRDFor returns the CRD that the operation writes for an object's kind, or the zero value. It also reports
// whether Helm has written that CRD by the time that it writes the object: a pre hook comes before the manifest's CRDs.
func (s *schemas) writtenCRDFor(o *plannedObject) (crd writtenCRD, isWritten bool) {
	crd, found := s.writtenCRDs[o.kind().GroupKind()]
	return crd, found && (crd.fromCRDsFolder || !s.op.runsPreHook(o))
}

// validatorFor returns the schema against which the server validates a custom resource when Helm writes it.
func (s *schemas) validatorFor(ctx context.Context, o *plannedObject) (*server.Schema, error) {
	if crd, isWritten := s.writtenCRDFor(o); isWritten {
		return s.writtenValidators.Get(o.kind(), func() (*server.Schema, error) { return server.SchemaFromCRD(crd.encoded, o.kind().Version) })
	}
	return s.validators.Get(o.kind(), func() (*server.Schema, error) { return s.readValidator(ctx, o) })
}

// readValidator returns a custom resource's schema from the cluster's CRD. If that cannot be read, as by a user without
// the right, it uses the published schema, which has the same rules.
func (s *schemas) readValidator(ctx context.Context, o *plannedObject) (*server.Schema, error) {
	kind := o.kind()
	encoded, err := s.client.Get(ctx, crdResource, "", o.ref.Resource.Plural+"."+kind.Group)
	if err == nil {
		return server.SchemaFromCRD(encoded, kind.Version)
	}
	if errors.Is(err, source.ErrNotFound) {
		return nil, errors.New("no CustomResourceDefinition describes the kind")
	}

	models, err := s.modelsOf(ctx, kind.GroupVersion())
	if err != nil {
		return nil, err
	}
	return server.SchemaFromOpenAPI(models, kind)
}
