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
	isSent := c.op.isServerSide() || !reflect.DeepEqual(versions.after, withStatus(versions.live, nil))
	if !isSent && !crd.isChanged {
		return nil
	}

	validator, err := c.schemas.validatorFor(ctx, o)
	if err != nil {
		c.out.WarnOnce("Whether the server accepts a %s was not checked: %v.", o.kind().Kind, err)
		return ctx.Err()
	}

	c.reportUnknownFields(o, validator.UnknownFields(withStatus(versions.next, nil)), isCRDWritten)
	if !isSent {
		return nil
	}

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

// reportUnknownFields records what becomes of the fields that a CRD lacks: server-side apply refuses them, and any other
// write drops them. isChartsCRD says that the CRD is one that this operation writes.
func (c checker) reportUnknownFields(o *plannedObject, unknown []string, isChartsCRD bool) {
	if len(unknown) == 0 {
		return
	}

	whose := "the cluster's"
	advice := " Helm does not upgrade a definition in a crds folder: apply a newer one first."
	if isChartsCRD {
		whose = "the chart's"
		advice = ""
	}

	names := c.out.maskText(o, listNames(unknown))
	if c.op.isClientSide() {
		c.out.warnAbout(o, "%s: the server will drop %s, which %s definition does not have.%s",
			o.resource, names, whose, advice)
		return
	}
	c.out.refuseField(o, result.ReasonInvalid, c.out.maskText(o, unknown[0]),
		"%s: server-side apply rejects %s, which %s definition does not have.%s", o.resource, names, whose, advice)
}
