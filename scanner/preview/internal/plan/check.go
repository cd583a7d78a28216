package plan

import (
	"context"
	"errors"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/preview/internal/server"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// checker finds why the server would refuse an object as the simulator has computed it. Its methods are in the files
// check*.go.
type checker struct{ *run }

// check records the refusals for an object. If there are none, it warns of the chart's changes that will not take effect.
func (c checker) check(ctx context.Context, o *plannedObject) error {
	refusalsBefore := c.out.refusalCount()

	var err error
	switch {
	case shape.GoType(o.kind()) == nil:
		err = c.checkCustom(ctx, o)
	case o.isServed():
		err = c.checkBuiltin(ctx, o)
	}
	if err != nil || c.out.refusalCount() > refusalsBefore {
		return err
	}

	if o.kind().GroupKind() == crdResource.Kind.GroupKind() {
		c.schemas.addWrittenCRD(o)
	}
	return c.warnOfUnapplied(o)
}

// checkBuiltin records the refusals for an object of a built-in kind.
func (c checker) checkBuiltin(ctx context.Context, o *plannedObject) error {
	if problems := server.CheckTypes(o.kind(), o.after); len(problems) > 0 {
		c.out.refuseInvalid(o, problems)
		return nil
	}

	after, err := object.Decode(o.after)
	if err != nil {
		return err
	}
	stored := after.Fields

	// A patch or a create drops unknown fields. Server-side apply has refused them by now.
	var errPrune error
	if c.op.isClientSide() && (o.isChangedByChart() || c.op.rejectsUnknownFields(o)) {
		stored, errPrune = c.pruneUnknown(ctx, o, stored)
	}

	// A changed selector breaks a rule too, but that it is immutable says more.
	refusalsBefore := c.out.refusalCount()
	errImmutable := c.checkImmutable(ctx, o, stored)
	if c.out.refusalCount() == refusalsBefore {
		c.checkRules(o, o.kind().Kind, stored)
	}
	return errors.Join(errPrune, errImmutable)
}

// pruneUnknown returns a built-in object without the fields that this server does not know, and warns of them. If the
// server's schema cannot be read, it warns of that and returns the object as it is.
func (c checker) pruneUnknown(ctx context.Context, o *plannedObject, fields map[string]any) (map[string]any, error) {
	kind := o.kind()
	served, err := c.client.Schema(ctx, kind)
	if err != nil {
		c.out.WarnOnce("Fields of a %s that the server would drop were not looked for: %v.", kind.Kind, err)
		return fields, ctx.Err()
	}

	kept, dropped := served.Prune(nil, fields)
	var names []string
	for _, unknown := range dropped {
		if unknown.Value != nil {
			names = append(names, c.out.maskPath(o, unknown.Path))
		}
	}
	c.reportUnknownFields(o, names, "a "+kind.Kind+" does not have.")
	return kept.(map[string]any), nil
}

// checkRules refuses an object that breaks a rule of the server's.
func (c checker) checkRules(o *plannedObject, kind string, fields map[string]any) {
	serverVersion := func() string {
		version, _ := c.client.ServerVersion() // without it, the more lenient rule holds
		return version
	}
	live, _ := object.Decode(o.live) // a new object has none
	for _, violation := range server.Validate(kind, fields, live.Fields, serverVersion) {
		advice := ""
		switch {
		case violation.IsExclusion() && o.live == nil:
			advice = " Keep one in the chart."
		case violation.IsExclusion():
			advice = " Where the chart has only one, remove the other from the live object first."
		}
		name := c.out.maskPath(o, violation.Path)
		c.out.refuseField(o, result.ReasonInvalid, name, "%s: %s %s.%s", o.resource, name, c.out.maskText(o, violation.Detail), advice)
	}
}
