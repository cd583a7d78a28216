package plan

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/preview/internal/server"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

var serviceKind = corev1.SchemeGroupVersion.WithKind("Service")

// simulator computes what each object becomes when Helm writes it, and stores that in the object's after. It records a
// refusal where the write itself fails. Its methods report whether the server gets an object to validate.
type simulator struct{ *run }

// create simulates the creation of an object.
func (s simulator) create(ctx context.Context, o *plannedObject) (bool, error) {
	sent, err := s.op.asSent(o, o.next)
	if err != nil {
		return false, err
	}
	o.after = sent

	if o.next.IsGenerated {
		if what := s.whatNeedsName(o); what != "" {
			s.out.refuse(o, result.ReasonInvalid, "%s has only a generateName, and %s needs a name.", o.resource, what)
			return false, nil
		}
	}
	if s.op.isClientSide() || !o.isServed() {
		return true, nil
	}

	types, err := s.schemas.typeConverter(ctx, o.kind())
	if err != nil {
		return false, err
	}
	decoded, _ := object.Decode(sent) // asSent has encoded it
	if rejection := server.CheckAppliable(types, decoded.Fields); rejection != nil {
		s.out.refuseMergeError(o, rejection)
		return false, nil
	}
	return true, nil
}

// whatNeedsName returns what asks for a new object by name before the server could generate one, or "" if nothing does.
// Helm 3 looks up each new object of the manifest, and Helm 4 skips one with a generateName:
// https://github.com/helm/helm/blob/v4.3.2/pkg/action/validate.go#L80
func (s simulator) whatNeedsName(o *plannedObject) string {
	switch {
	case s.op.isServerSide():
		return "server-side apply"
	case o.isHook() && o.isDeletedBeforeCreation():
		return "the delete policy before-hook-creation"
	case !o.isHook() && s.op.Helm == 3:
		return "Helm 3"
	default:
		return ""
	}
}

// update simulates the patch, apply or replacement of an object that exists. If that fails, the object stays as it is.
func (s simulator) update(ctx context.Context, o *plannedObject) (bool, error) {
	live, errLive := object.Decode(o.live)
	next, errNext := s.op.asSent(o, o.next)
	base, errBase := s.op.patchBase(o)
	if err := errors.Join(errLive, errNext, errBase); err != nil {
		return false, err
	}
	setType(live.Fields, o.ref.Resource.Kind)
	if o.isAdopted() && !s.op.TakeOwnership {
		// Helm writes to the object only once the user has set its markers, so the simulation starts from there.
		live.Mark(s.op.Owner())
	}
	before := object.JSON(live.Fields)

	after := next
	var conflicts []server.Conflict
	var errMerge error
	switch {
	case !o.isServed():
		o.after = before
		return false, nil
	case s.op.isServerSide():
		types, err := s.schemas.typeConverter(ctx, o.kind())
		if err != nil {
			return false, err
		}
		applied, _ := object.Decode(next) // asSent has encoded it
		after, conflicts, errMerge = server.ApplyServerSide(types, applied.Fields, live, s.migratesOwnership(o))
	case !s.op.replaces():
		after, errMerge = server.ApplyClientSide(o.kind(), base, next, before, s.op.alwaysMergesThreeWays())
	}
	if errMerge == nil && o.kind() == serviceKind {
		after, errMerge = server.KeepAllocations(before, after)
	}
	if errMerge != nil {
		o.after = before
		s.out.refuseMergeError(o, errMerge)
		return false, nil
	}

	o.after = after
	if !s.op.ForceConflicts {
		o.conflicts = conflicts
		s.refuseConflicts(o)
	}
	return true, nil
}

// migratesOwnership reports whether Helm takes over its client-side fields before it applies an object. It does so in an
// install, except for the crds folder, and in an upgrade from a revision that was written client-side:
// https://github.com/helm/helm/blob/v4.3.2/pkg/action/upgrade.go#L468
func (s simulator) migratesOwnership(o *plannedObject) bool {
	return !s.op.Current.IsServerSide() && !o.fromCRDsFolder
}

func (s simulator) refuseConflicts(o *plannedObject) {
	for _, conflict := range o.conflicts {
		name := s.out.maskPath(o, conflict.Path)
		s.out.addRefusal(result.Refusal{
			Reason:   result.ReasonConflict,
			Resource: new(o.resource),
			Field:    name,
			Manager:  conflict.Manager,
			Message: fmt.Sprintf("%s: %s is owned by %s.", o.resource, name, conflict.Manager) +
				s.out.Advise("Take its value into the chart, or give Helm --force-conflicts."),
		})
	}
}
