package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// prerequisites finds the refusals that lie in no object's own fields: a namespace or a kind is missing, something is
// in the way, or Helm rejects its flags.
type prerequisites struct{ *run }

// check records all such refusals.
func (p prerequisites) check(ctx context.Context) {
	created := p.createdObjects()
	answers := p.fetchNeeded(ctx, created)

	for _, o := range created {
		ref, needsNamespace := p.requiredNamespace(o)
		namespace := answers[ref]
		switch {
		case needsNamespace && namespace.Err == nil && namespace.JSON == nil:
			p.out.refuse(o, result.ReasonInvalid, "%s is in a namespace that does not exist. Create that first.", o.resource)
		case answers[o.ref].JSON != nil:
			p.out.refuse(o, result.ReasonInvalid,
				"The hook %s exists, and its delete policy lacks before-hook-creation. Delete it first.", o.resource)
		case o.isHook() && !o.isServed():
			p.reportUnservedHook(o)
		case source.IsWithheld(answers[o.ref].Err):
			p.out.Warn("The hook %s may not be read. Helm fails if it exists.", o.resource)
		case source.IsWithheld(namespace.Err) && needsNamespace:
			p.out.WarnOnce("Namespace %s may not be read. Helm fails unless it exists.", ref.Name)
		case answers[o.ref].Err != nil || namespace.Err != nil && needsNamespace:
			o.err = cmp.Or(answers[o.ref].Err, namespace.Err)
			p.out.notChecked(o)
		}
	}

	if own, isAsked := answers[p.ownNamespace()]; isAsked && own.Err == nil && own.JSON == nil {
		p.out.Warn("Namespace %s does not exist. Helm fails unless you create it first, or give --create-namespace.", p.op.Namespace())
	}
	p.checkDuplicates(created)
	p.checkForce()
}

// createdObjects returns the objects that Helm creates, the hooks that it runs included.
func (p prerequisites) createdObjects() []*plannedObject {
	var created []*plannedObject
	for _, o := range p.objects {
		isAbsent := o.live == nil && o.err == nil
		if o.next != nil && isAbsent && !p.op.skipsHook(o) {
			created = append(created, o)
		}
	}
	return created
}

// fetchNeeded fetches the namespaces that must exist for some new objects, and the hooks among them that must not.
func (p prerequisites) fetchNeeded(ctx context.Context, created []*plannedObject) map[source.Ref]source.Answer {
	wanted := source.Wanted{}
	if p.op.IsInstall() && !p.op.CreateNamespace {
		wanted[p.ownNamespace()] = 0
	}
	for _, o := range created {
		if ref, isRequired := p.requiredNamespace(o); isRequired {
			wanted[ref] = 0
		}
		if p.failsIfHookExists(o) {
			wanted[o.ref] = len(o.next.JSON)
		}
	}
	return p.Cluster.fetchAll(ctx, wanted)
}

// ownNamespace returns the release's namespace. Its absence is no refusal, since the job that deploys often creates it.
func (p prerequisites) ownNamespace() source.Ref {
	return source.Ref{Resource: source.Namespaces, Name: p.op.Namespace()}
}

// requiredNamespace returns an object's namespace, and whether that must exist beforehand. It need not if the chart
// declares it, or if it is the release's own.
func (p prerequisites) requiredNamespace(o *plannedObject) (ref source.Ref, isRequired bool) {
	name := o.resource.Namespace
	ref = source.Ref{Resource: source.Namespaces, Name: name}
	if name == "" || name == p.op.Namespace() {
		return ref, false
	}

	isDeclared := slices.ContainsFunc(p.objects, func(other *plannedObject) bool {
		return other.next != nil && other.kind() == source.Namespaces.Kind && other.resource.Name == name
	})
	return ref, !isDeclared
}

// failsIfHookExists reports whether an object is a hook that Helm creates without deleting what an earlier run left.
// Server-side, Helm applies over that.
func (p prerequisites) failsIfHookExists(o *plannedObject) bool {
	if !o.isHook() || p.op.isServerSide() {
		return false
	}
	return o.isServed() && !o.next.IsGenerated && !o.isDeletedBeforeCreation()
}

// reportUnservedHook refuses a hook whose kind the cluster does not serve. It only warns if another object of the
// operation may add the kind in time.
func (p prerequisites) reportUnservedHook(hook *plannedObject) {
	mayBeAdded := slices.ContainsFunc(p.objects, func(other *plannedObject) bool { return p.mayAddKindFor(other, hook) })
	if mayBeAdded {
		p.out.Warn("The hook %s is a %s, which the cluster does not serve yet. Helm fails unless the release adds that first.",
			hook.resource, hook.resource.APIVersion)
		return
	}

	p.out.refuse(hook, result.ReasonUnknownKind,
		"The hook %s is declared as %s, which the cluster does not serve.", hook.resource, hook.resource.APIVersion)
}

// mayAddKindFor reports whether an object could add a kind to the cluster before a hook runs. It could if it is a CRD, or
// runs pods, which might install one.
func (p prerequisites) mayAddKindFor(o, hook *plannedObject) bool {
	if o.next == nil {
		return false
	}

	isCRDOrTask := slices.Contains([]string{"CustomResourceDefinition", "Job", "Pod"}, o.resource.Kind)
	if o.isHook() {
		return isCRDOrTask
	}

	isWrittenEarlier := o.fromCRDsFolder || !p.op.runsPreHook(hook)
	return isWrittenEarlier && (isCRDOrTask || o.next.PodLabels() != nil)
}

// checkDuplicates refuses an object that the chart renders twice, if Helm would create both copies. Only a client-side
// install that adopts nothing does that. Any other operation patches the first copy with the second:
// https://github.com/helm/helm/blob/v3.22.1/pkg/action/install.go#L458
func (p prerequisites) checkDuplicates(created []*plannedObject) {
	if !p.op.IsInstall() || p.op.isServerSide() || p.adoptsAny() {
		return
	}

	copies := map[report.Resource]int{}
	for _, o := range declared.Objects(p.Rendered.Objects, "", p.op.Owner()) {
		copies[o.Resource(true)]++
	}
	for _, o := range created {
		if !o.isHook() && !o.next.IsGenerated && copies[o.next.Resource(true)] > 1 {
			p.out.refuse(o, result.ReasonInvalid,
				"The chart renders %s more than once, and an install creates each copy.", o.resource)
		}
	}
}

// checkForce refuses a flag that forces the other method of writing, as Helm does. An uninstall reads neither flag, and
// nor does an install that only creates objects, except --force-conflicts for the crds folder.
// See https://github.com/helm/helm/blob/v4.3.2/pkg/kube/client.go#L738
func (p prerequisites) checkForce() {
	updates := !p.op.Uninstall && (!p.op.IsInstall() || p.adoptsAny())
	switch {
	case p.op.ForceConflicts && p.op.isClientSide() && (updates || len(p.Rendered.CRDs) > 0):
		p.out.RefuseOperation(result.ReasonInvalid,
			"Helm takes --force-conflicts only when it applies server-side. Add --server-side=true, or leave the flag out.")
	case p.op.Force && p.op.isServerSide() && updates:
		p.out.RefuseOperation(result.ReasonInvalid,
			"Helm takes --force-replace only when it writes client-side. Add --server-side=false, or leave the flag out.")
	}
}

func (p prerequisites) adoptsAny() bool {
	return slices.ContainsFunc(p.objects, (*plannedObject).isAdopted)
}
