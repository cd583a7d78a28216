package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/preview/internal/apply"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

var serviceKind = schema.GroupVersionKind{Version: "v1", Kind: "Service"}

// asSent returns a declared object as Helm holds it when it writes. It marks the new side only, and neither a hook nor
// a definition of the crds folder.
func (p *Plan) asSent(it *item, declaration *declared.Object, marked bool) ([]byte, error) {
	decoded, err := declaration.Decode()
	if err != nil {
		return nil, err
	}
	decoded.Fields["apiVersion"], decoded.Fields["kind"] = declaration.Kind.ToAPIVersionAndKind()
	metadata := object.Child(decoded.Fields, "metadata")
	delete(metadata, "creationTimestamp") // generated manifests carry a null here, which the server ignores
	metadata["namespace"] = it.resource.Namespace
	if it.resource.Namespace == "" {
		delete(metadata, "namespace")
	}
	if marked && it.hook == nil && !it.isDefinition {
		decoded.Mark(p.Out.Release.Name, p.Namespace())
	}
	return json.Marshal(decoded.Fields)
}

// simulate sets the after of an item that exists, and records why the server would refuse the write. It returns the
// conflicts that are not forced. Without TakeOwnership, an adopted object is taken to have been given its markers first.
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
	if it.isAdopted() && !p.TakeOwnership {
		live.Mark(p.Out.Release.Name, p.Namespace())
	}
	untouched := present.JSON(live.Fields)

	switch {
	case !it.isServed():
		it.after = untouched
		return nil, nil
	case p.Out.Apply == result.ClientSide:
		it.after, err = apply.ClientSide(it.kind(), old, next, untouched, p.TakeOwnership && p.Current == nil)
	default:
		types, unreadable := p.typesFor(ctx, it)
		if unreadable != nil {
			return nil, unreadable
		}
		sent, _ := object.Decode(next) // asSent wrote it
		it.after, conflicts, err = apply.ServerSide(types, sent.Fields, live, !p.Current.IsServerSide() && !it.isDefinition)
	}
	if err == nil && it.kind() == serviceKind {
		it.after, err = apply.KeepAllocations(untouched, it.after)
	}
	if err != nil {
		it.after = untouched
		p.refuseUnappliable(it, err)
		return nil, nil
	}

	if p.ForceConflicts {
		conflicts = nil
	}
	for _, c := range conflicts {
		at := p.showPath(it, c.Path)
		refusal := p.refuse(result.ReasonConflict, &it.resource, "%s: %s is owned by %s. Take its value into the chart, or give Helm --force-conflicts.", it.resource, at, c.Manager)
		refusal.Field = at
		refusal.Manager = c.Manager
	}
	return conflicts, p.check(ctx, it)
}

// create sets the after of an item that Helm creates, and records why the server would refuse it.
func (p *Plan) create(ctx context.Context, it *item) (err error) {
	it.after, err = p.asSent(it, it.next, true)
	if err != nil {
		return err
	}
	if need := p.needOfName(it); it.next.IsGenerated && need != "" {
		p.refuse(result.ReasonInvalid, &it.resource, "%s has only a generateName, and %s needs a name.", it.resource, need)
		return nil
	}
	if p.Out.Apply == result.ClientSide || !it.isServed() {
		return p.check(ctx, it)
	}

	types, err := p.typesFor(ctx, it)
	if err != nil {
		return err
	}
	sent, _ := object.Decode(it.after) // asSent wrote it
	if rejection := apply.Accepts(types, sent.Fields); rejection != nil {
		p.refuseUnappliable(it, rejection)
		return nil
	}
	return p.check(ctx, it)
}

// needOfName returns what asks for a new object by its name before the server could give it one, or "".
func (p *Plan) needOfName(it *item) string {
	sent, _ := object.Decode(it.after) // asSent wrote it
	policy := sent.Annotation("helm.sh/hook-delete-policy")
	switch {
	case p.Out.Apply == result.ServerSide:
		return "server-side apply"
	case it.hook != nil && (policy == "" || strings.Contains(policy, "before-hook-creation")):
		return "the delete policy before-hook-creation"
	case it.hook == nil && p.Out.Helm == 3:
		return "Helm 3"
	default:
		return ""
	}
}

func (p *Plan) typesFor(ctx context.Context, it *item) (managedfields.TypeConverter, error) {
	api := it.kind().GroupVersion()
	return p.types.Get(api, func() (managedfields.TypeConverter, error) {
		models, err := p.Client.Models(ctx, api)
		if err != nil {
			return nil, err
		}
		// A custom resource may use fields that this very upgrade adds to its definition. checkCustom knows which.
		return managedfields.NewTypeConverter(models, !shape.Of(it.kind()).IsBuiltin())
	})
}
