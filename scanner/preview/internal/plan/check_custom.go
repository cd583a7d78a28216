package plan

import (
	"context"
	"errors"
	"maps"
	"reflect"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// checkCustom validates a custom resource against its CRD. If that cannot be read, it warns and checks nothing.
func (c checker) checkCustom(ctx context.Context, o *plannedObject) error {
	crd, isCRDWritten := c.schemas.writtenCRDFor(o)
	if !o.isServed() && !isCRDWritten {
		return nil
	}
	versions, err := decodeCustom(o)
	if err != nil {
		return err
	}

	// Client-side, Helm does not send an empty patch: https://github.com/helm/helm/blob/v3.22.1/pkg/kube/client.go#L736
	isSent := c.op.isServerSide() || c.op.Force || !reflect.DeepEqual(versions.after, withStatus(versions.live, nil))
	if !isSent && !crd.isChanged {
		return nil
	}

	validator, err := c.schemas.validatorFor(ctx, o)
	if err != nil {
		c.out.WarnOnce("Whether the server accepts a %s was not checked: %v.", o.kind().Kind, err)
		return ctx.Err()
	}

	why := "the cluster's definition does not have. Helm does not upgrade a definition in a crds folder: apply a newer one first."
	if isCRDWritten {
		why = "the chart's definition does not have."
	}
	unknown := validator.UnknownFields(withStatus(versions.next, nil))
	for i := range unknown {
		unknown[i] = c.out.maskText(o, unknown[i])
	}
	c.reportUnknownFields(o, unknown, why)
	if !isSent {
		return nil
	}

	c.checkRules(o, "", map[string]any{"metadata": versions.after["metadata"]})

	// The simulation leaves out the status, but a CEL rule can read it.
	status := versions.live["status"]
	if !validator.HasStatusSubresource && versions.next["status"] != nil {
		status = versions.next["status"]
	}
	c.out.refuseInvalid(o, validator.Check(ctx, withStatus(versions.after, status), versions.live, c.op.isServerSide()))
	return nil
}

// customVersions holds a custom resource in the new chart, in the cluster, and after the write. live is nil for a new one.
type customVersions struct {
	next  map[string]any
	live  map[string]any
	after map[string]any
}

// decodeCustom decodes the versions of a custom resource as the server does. Unlike object.Decode, that keeps the status.
func decodeCustom(o *plannedObject) (customVersions, error) {
	var versions customVersions
	errAfter := kjson.Unmarshal(o.after, &versions.after)
	errNext := kjson.Unmarshal(o.next.JSON, &versions.next)
	if err := errors.Join(errAfter, errNext); err != nil || o.live == nil {
		return versions, err
	}

	if err := kjson.Unmarshal(o.live, &versions.live); err != nil {
		return versions, err
	}
	setType(versions.live, o.kind())
	delete(object.Child(versions.live, "metadata"), "managedFields")
	return versions, nil
}

// withStatus returns a shallow copy of an object with the given status, or with none if that is nil.
func withStatus(fields map[string]any, status any) map[string]any {
	fields = maps.Clone(fields)
	delete(fields, "status")
	if status != nil {
		fields["status"] = status
	}
	return fields
}

// reportUnknownFields records that the server drops or rejects some fields. why follows "which".
func (c checker) reportUnknownFields(o *plannedObject, names []string, why string) {
	switch {
	case len(names) == 0:
	case !c.op.rejectsUnknownFields(o):
		c.out.warnAbout(o, "%s: the server will drop %s, which %s", o.resource, listNames(names), why)
	case c.op.isServerSide():
		c.out.refuseField(o, result.ReasonInvalid, names[0], "%s: server-side apply rejects %s, which %s", o.resource, listNames(names), why)
	default:
		c.out.refuseField(o, result.ReasonInvalid, names[0], "%s: a replacement cannot have %s, which %s", o.resource, listNames(names), why)
	}
}
