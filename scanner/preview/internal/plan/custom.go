package plan

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/source"
	"github.com/driftscan/driftscan/scanner/preview/internal/validate"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

var definitions = source.Resource{
	Kind:   schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"},
	Plural: "customresourcedefinitions",
}

// redefinition is a definition that this operation writes.
type redefinition struct {
	encoded []byte
	// precedesHooks is true of the crds folder, and changes of a definition that is not as it was.
	precedesHooks, changes bool
}

// definitionKey names the schema of a kind, before or after this operation has written its definition.
type definitionKey struct {
	kind      schema.GroupVersionKind
	isWritten bool
}

// redefine notes a definition for the custom resources that Helm writes after it.
func (p *Plan) redefine(it *item) {
	written, _ := object.Decode(it.after) // check has read it
	kind := schema.GroupKind{
		Group: field.Get[string](written.Fields, "spec", "group"),
		Kind:  field.Get[string](written.Fields, "spec", "names", "kind"),
	}
	if p.redefined == nil {
		p.redefined = map[schema.GroupKind]redefinition{}
	}
	p.redefined[kind] = redefinition{encoded: it.after, precedesHooks: it.isDefinition, changes: it.isRedeclared()}
}

// redefinitionFor returns the definition that Helm has written by the time that it writes an item, if any.
func (p *Plan) redefinitionFor(it *item) (redefinition, bool) {
	written, found := p.redefined[it.kind().GroupKind()]
	isEarlyHook := slices.Contains(it.hook, "pre-"+p.operation())
	return written, found && (written.precedesHooks || !isEarlyHook)
}

// definitionFor returns the schema that the server holds an item to. A user who may not read the definition gets the
// published schema, which has the same rules.
func (p *Plan) definitionFor(ctx context.Context, it *item) (*validate.Definition, error) {
	kind := it.kind()
	written, isWritten := p.redefinitionFor(it)
	return p.schemas.Get(definitionKey{kind, isWritten}, func() (*validate.Definition, error) {
		if isWritten {
			return validate.FromCRD(written.encoded, kind.Version)
		}
		encoded, err := p.Client.Get(ctx, definitions, "", it.ref.Resource.Plural+"."+kind.Group)
		switch {
		case err == nil:
			return validate.FromCRD(encoded, kind.Version)
		case errors.Is(err, source.ErrNotFound):
			return nil, errors.New("no CustomResourceDefinition describes the kind")
		}
		models, err := p.Client.Models(ctx, kind.GroupVersion())
		if err != nil {
			return nil, err
		}
		return validate.FromOpenAPI(models, kind)
	})
}

// checkCustom holds a custom resource to its definition.
func (p *Plan) checkCustom(ctx context.Context, it *item) error {
	written, isWritten := p.redefinitionFor(it)
	if !it.isServed() && !isWritten {
		return nil
	}
	var after, live, declared map[string]any
	err := errors.Join(kjson.Unmarshal(it.after, &after), kjson.Unmarshal(it.next.JSON, &declared))
	if it.live != nil && err == nil {
		err = kjson.Unmarshal(it.live, &live)
	}
	if err != nil {
		return err
	}
	if live != nil {
		live["apiVersion"], live["kind"] = it.kind().ToAPIVersionAndKind()
		delete(object.Child(live, "metadata"), "managedFields")
	}

	// Client-side, Helm sends no patch that is empty.
	isSent := p.Out.Apply == result.ServerSide || !reflect.DeepEqual(after, withStatusOf(live, nil))
	if !isSent && !written.changes {
		return nil
	}
	definition, err := p.definitionFor(ctx, it)
	if err != nil {
		p.WarnOnce("Whether the server accepts a %s was not checked: %v.", it.kind().Kind, err)
		return ctx.Err()
	}

	p.reportUnknown(it, definition.Unknown(withStatusOf(declared, nil)), isWritten)
	if !isSent {
		return nil
	}
	statusFrom := live
	if !definition.OwnsStatus && declared["status"] != nil {
		statusFrom = declared
	}
	p.refuseInvalid(it, definition.Check(ctx, withStatusOf(after, statusFrom), live, p.Out.Apply == result.ServerSide))
	return nil
}

// withStatusOf returns an object with another's status, which the simulation leaves out and a rule can read.
func withStatusOf(fields, other map[string]any) map[string]any {
	fields = maps.Clone(fields)
	delete(fields, "status")
	if other["status"] != nil {
		fields["status"] = other["status"]
	}
	return fields
}

// reportUnknown says what becomes of the fields that a definition lacks: server-side apply refuses them, and any other
// write drops them.
func (p *Plan) reportUnknown(it *item, unknown []string, isChartsDefinition bool) {
	if len(unknown) == 0 {
		return
	}
	whose := "the cluster's"
	advice := " Helm does not upgrade a definition in a crds folder: apply a newer one first."
	if isChartsDefinition {
		whose = "the chart's"
		advice = ""
	}

	names := p.hide(it, enumerate(unknown))
	if p.Out.Apply == result.ClientSide {
		p.warnAbout(it, "%s: the server will drop %s, which %s definition does not have.%s", it.resource, names, whose, advice)
		return
	}
	refusal := p.refuse(result.ReasonInvalid, &it.resource, "%s: server-side apply rejects %s, which %s definition does not have.%s", it.resource, names, whose, advice)
	refusal.Field = p.hide(it, unknown[0])
}
