package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/preview/internal/apply"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// asSent returns a declared object as Helm holds it when it writes. It marks the new side only.
func (p *Plan) asSent(it *item, declaration *declared.Object, marked bool) ([]byte, error) {
	decoded, err := declaration.Decode()
	if err != nil {
		return nil, err
	}
	decoded.Fields["apiVersion"], decoded.Fields["kind"] = declaration.Kind.ToAPIVersionAndKind()
	metadata := object.Child(decoded.Fields, "metadata")
	delete(metadata, "creationTimestamp") // generated manifests carry a null here, which the server ignores
	if metadata["namespace"] = it.resource.Namespace; it.resource.Namespace == "" {
		delete(metadata, "namespace")
	}
	if marked {
		decoded.Mark(p.Out.Release.Name, p.Namespace())
	}
	return json.Marshal(decoded.Fields)
}

// simulate sets the item's after, and records why the server would refuse the write. An adopted object is taken to have
// been given its markers first.
func (p *Plan) simulate(ctx context.Context, it *item) (conflicts []apply.Conflict, err error) {
	live, errLive := object.Decode(it.live)
	next, errNext := p.asSent(it, it.next, true)
	// For an adopted object, Helm patches from the new manifest to itself.
	old, errOld := p.asSent(it, cmp.Or(it.old, it.next), it.old == nil)
	if err := errors.Join(errLive, errNext, errOld); err != nil {
		return nil, err
	}
	// An item of a list does not repeat the list's type.
	live.Fields["apiVersion"], live.Fields["kind"] = it.ref.Resource.Kind.ToAPIVersionAndKind()
	if it.isAdopted() {
		live.Mark(p.Out.Release.Name, p.Namespace())
	}
	untouched, s := present.JSON(live.Fields), shape.Of(it.kind())
	switch {
	case it.ref.Resource.Kind != it.kind():
		it.after = untouched
	case p.Out.Apply == result.ClientSide:
		it.after, err = apply.ClientSide(it.kind(), old, next, untouched)
	default:
		types, unreadable := p.typesFor(ctx, it, s)
		if unreadable != nil {
			return nil, unreadable
		}
		sent, _ := object.Decode(next) // asSent wrote it
		it.after, conflicts, err = apply.ServerSide(types, sent.Fields, live, p.Current != nil && !p.Current.IsServerSide())
	}
	masker := p.masker(it, s, live.Labels())
	if err != nil {
		cause := masker.Text(err.Error())
		if it.resource.Kind == "Secret" {
			cause = "some field has the wrong name or type"
		}
		it.after = untouched
		p.refuse(result.ReasonInvalid, &it.resource, "%s cannot be applied: %s.", it.resource, cause)
	}
	for _, c := range conflicts {
		shown, _ := masker.Path(nil, c.Path)
		at := shown.String()
		refusal := p.refuse(result.ReasonConflict, &it.resource, "%s: %s is owned by %s. Take its value into the chart, or give Helm --force-conflicts.", it.resource, at, c.Manager)
		refusal.Field, refusal.Manager = at, c.Manager
	}
	return conflicts, nil
}

func (p *Plan) typesFor(ctx context.Context, it *item, s *shape.Shape) (managedfields.TypeConverter, error) {
	api := it.kind().GroupVersion()
	return p.types.Get(api, func() (managedfields.TypeConverter, error) {
		models, err := p.Client.Models(ctx, api)
		if err != nil {
			return nil, err
		}
		// A custom resource may use fields that this very upgrade adds to its definition.
		return managedfields.NewTypeConverter(models, !s.IsBuiltin())
	})
}
