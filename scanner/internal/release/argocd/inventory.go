package argocd

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// What Argo CD says of an object.
const (
	statusSynced       = "Synced"
	statusOutOfSync    = "OutOfSync"
	statusPruned       = "Pruned"
	statusPruneSkipped = "PruneSkipped"
)

// resource is an object as an Application's status lists it. A sync's result gives a cluster-scoped one a namespace.
type resource struct {
	Group     string `json:"group"`
	Version   string `json:"version"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Status    string `json:"status"`

	// These are set in status.resources.
	IsHook          bool `json:"hook"`
	RequiresPruning bool `json:"requiresPruning"`
	// These are set in a sync's result.
	HookType  string `json:"hookType"`
	SyncPhase string `json:"syncPhase"`
}

func (r resource) key() report.ObjectKey {
	return report.ObjectKey{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// runs reports whether the object is a Job or a Pod, which can be removed once it has ended.
func (r resource) runs() bool {
	return (r.Group == "batch" && r.Kind == "Job") || (r.Group == "" && r.Kind == "Pod")
}

// inventory returns the objects that Argo CD has deployed for the Application, each with only its name. namespace is the release's.
//
// They are those of the last sync's result. status.resources adds what a partial sync left out, but it follows the source, and so
// shows that an object was deployed only while that source is the deployed one.
func (a *Application) inventory(namespace string) []declared.Object {
	last := &a.Status.Operation
	isSettled := a.Metadata.DeletionTimestamp == nil && !last.isRunning()
	isDeployed := isSettled && len(a.Status.History) > 0 && !a.isAhead()
	// The status can be older than the sync.
	isCurrent := isSettled && !last.hasFailed() && !a.Status.ReconciledAt.Before(last.FinishedAt)
	isAtResult := a.isComparedWith(last.Result.version)
	mayHaveLeftOut := len(a.Status.History) > 0 && (len(last.Request.Sync.Only) > 0 || a.syncedWith("ApplyOutOfSyncOnly") || last.Phase != "Succeeded")

	watched := map[report.ObjectKey]resource{}
	for _, r := range a.Status.Resources {
		watched[r.key()] = r
	}

	var objects []declared.Object
	isListed := map[report.ObjectKey]bool{}
	add := func(r resource, presence declared.Presence, isAtSource bool) {
		isHook := r.IsHook || r.HookType != ""
		isRepeated := isListed[r.key()]
		isListed[r.key()] = true
		if isRepeated || (isHook && r.runs()) || r.Status == statusPruned {
			return
		}

		o := r.named(namespace)
		o.Presence = presence
		o.Synced.Unverified = watched[r.key()].Status != statusSynced && !isHook
		switch {
		case isHook:
			o.Origin, o.Presence = report.OriginHook, declared.Transient
		case presence == declared.Required && r.runs():
			o.Presence = declared.Transient
		case presence == declared.Unconfirmed && r.runs():
			o.Presence = declared.Planned
		case watched[r.key()].Status == statusSynced && presence == declared.Required && isCurrent && !isAtSource && !last.isLocal():
			o.AgreedAt = a.Status.ReconciledAt
		case watched[r.key()].Status != statusOutOfSync:
		case isAtSource && isCurrent:
			o.Verdict = declared.OutOfSync
		default:
			o.Verdict = declared.Differs
		}
		objects = append(objects, o)
	}

	for _, r := range last.Result.Resources {
		if _, isClusterScoped := watched[report.ObjectKey{Group: r.Group, Kind: r.Kind, Name: r.Name}]; isClusterScoped {
			r.Namespace = ""
		}
		switch {
		case r.HookType == "" && r.SyncPhase == "PreSync":
			// This is the namespace of the option CreateNamespace, which the chart does not declare.
		case r.Status == statusPruneSkipped:
			add(r, declared.LeftOver, false)
		case r.Status == statusSynced && a.Metadata.DeletionTimestamp == nil && (isSettled || r.HookType != ""):
			add(r, declared.Required, isAtResult)
		default:
			add(r, declared.Planned, false)
		}
	}

	for _, r := range a.Status.Resources {
		switch {
		case a.movedFrom != "" && r.Namespace == a.Spec.Destination.Namespace:
			// It has yet to move there.
		case !isDeployed && isSettled && mayHaveLeftOut && !r.RequiresPruning:
			add(r, declared.Unconfirmed, isAtResult)
		case !isDeployed || (r.RequiresPruning && !isCurrent):
			add(r, declared.Planned, false)
		case r.Kind == "CustomResourceDefinition" && r.Status == statusSynced && a.syncedWith("ApplyOutOfSyncOnly"):
			// A definition gets no tracking id, so one that was there before can be in sync without ever being applied.
			add(r, declared.Planned, false)
		case r.RequiresPruning:
			add(r, declared.LeftOver, false)
		default:
			add(r, declared.Required, true)
		}
	}
	return objects
}

// syncedAt returns when the last sync that is known to have applied an object began, or the zero time.
func (a *Application) syncedAt(o *declared.Object) time.Time {
	last := &a.Status.Operation
	isApplied := func(r resource) bool {
		isSame := r.Name == o.Name && r.Kind == o.Kind.Kind && r.Group == o.Kind.Group && (r.Namespace == o.Namespace || o.Namespace == "")
		return isSame && r.Status == statusSynced
	}
	switch history := a.Status.History; {
	case slices.ContainsFunc(last.Result.Resources, isApplied):
		return last.StartedAt
	case o.Presence == declared.Required && len(history) > 0 && !a.syncedWith("ApplyOutOfSyncOnly"):
		return history[len(history)-1].StartedAt
	default:
		return time.Time{}
	}
}

// named returns a declaration with nothing but the object's name.
func (r resource) named(namespace string) declared.Object {
	kind := schema.GroupVersionKind{Group: r.Group, Version: r.Version, Kind: r.Kind}
	o := declared.Object{
		Encoded: object.Encoded{Kind: kind, Namespace: r.Namespace, Name: r.Name},
		Owner:   object.Owner{TargetNamespace: namespace},
		Known:   declared.OnlyName,
	}
	o.JSON = encode(&o, map[string]any{})
	return o
}

// encode returns the JSON of some of an object's fields, with those that name it.
func encode(o *declared.Object, fields map[string]any) []byte {
	fields["apiVersion"], fields["kind"] = o.Kind.ToAPIVersionAndKind()
	object.Child(fields, "metadata")["name"] = o.Name
	return object.JSON(fields)
}

// held returns the objects that Argo CD has written for the Application, as far as its status tells.
func (a *Application) held() []report.ObjectKey {
	var keys []report.ObjectKey
	for _, r := range slices.Concat(a.Status.Operation.Result.Resources, a.Status.Resources) {
		if r.Status == statusSynced || r.Status == statusPruneSkipped || r.IsHook || len(a.Status.History) > 0 {
			keys = append(keys, r.key())
		}
	}
	return keys
}

// instanceName returns the name that is unique among the Applications of all namespaces, in the form that Argo CD gives it.
func (a *Application) instanceName() string {
	return a.Metadata.Namespace + "_" + a.Metadata.Name
}
