package plan

import (
	"encoding/json"
	"slices"

	"helm.sh/helm/v3/pkg/release"

	"github.com/driftscan/driftscan/internal/helmpatch"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// testEvent is the event of the hooks that `helm test` runs.
const testEvent = string(release.HookTest)

// Operation is the install, upgrade or uninstall that is previewed, and the way in which Helm performs it.
type Operation struct {
	// KubeContext is the cluster's name in rules, in errors and in suggested commands.
	KubeContext string
	Release     report.ReleaseRef
	// Chart is the name of the new chart, or for an uninstall that of the deployed one.
	Chart string
	// Current is the revision that Helm starts from. It is nil for an install.
	Current   *helmstore.Revision
	Uninstall bool

	// Helm is the major version of Helm, 3 or 4.
	Helm  int
	Apply result.Method
	// Force, ForceConflicts, TakeOwnership and CreateNamespace are Helm's flags of those names.
	Force           bool
	ForceConflicts  bool
	TakeOwnership   bool
	CreateNamespace bool
}

// IsInstall reports whether there is no revision to start from.
func (op Operation) IsInstall() bool {
	return op.Current == nil
}

// Namespace returns the namespace of the objects that name none. Under Flux, the records can be in another.
func (op Operation) Namespace() string {
	if op.IsInstall() {
		return op.Release.Namespace
	}
	return op.Current.TargetNamespace()
}

// Owner returns the release as Helm's ownership annotations name it.
func (op Operation) Owner() object.Owner {
	return object.Owner{TargetNamespace: op.Namespace(), Name: op.Release.Name}
}

func (op Operation) isClientSide() bool { return op.Apply == result.ClientSide }

func (op Operation) isServerSide() bool { return op.Apply == result.ServerSide }

// replaces reports whether Helm puts each existing object whole, in place of patching it.
func (op Operation) replaces() bool { return op.Force && op.isClientSide() }

// rejectsUnknownFields reports whether a write fails on a field that the object's kind lacks. Other writes drop it.
func (op Operation) rejectsUnknownFields(o *plannedObject) bool {
	return op.isServerSide() || op.replaces() && op.Helm == 4 && o.live != nil
}

// alwaysMergesThreeWays reports whether Helm's client-side patch takes the live object into account even for a custom
// resource. Only an install with --take-ownership does so:
// https://github.com/helm/helm/blob/v3.22.1/pkg/action/install.go#L461
func (op Operation) alwaysMergesThreeWays() bool {
	return op.TakeOwnership && op.IsInstall()
}

// patchesTwoWays reports whether Helm's write to an object is computed from the two manifests alone. Such a write leaves
// alone every field that the chart does not change, and so does nothing at all to an adopted object.
func (op Operation) patchesTwoWays(o *plannedObject) bool {
	return op.isClientSide() && !op.Force && !helmpatch.IsThreeWay(o.kind().ToAPIVersionAndKind()) && !op.alwaysMergesThreeWays()
}

// hookSuffix returns the operation's word in the events of hooks, as in pre-upgrade.
func (op Operation) hookSuffix() string {
	switch {
	case op.Uninstall:
		return "delete"
	case op.IsInstall():
		return "install"
	default:
		return "upgrade"
	}
}

// runsPreHook reports whether an object is a hook that Helm runs before it writes the manifest's objects.
func (op Operation) runsPreHook(o *plannedObject) bool {
	return slices.Contains(o.hookEvents, "pre-"+op.hookSuffix())
}

// runsHook reports whether an object is a hook that this operation runs.
func (op Operation) runsHook(o *plannedObject) bool {
	return op.runsPreHook(o) || slices.Contains(o.hookEvents, "post-"+op.hookSuffix())
}

// skipsHook reports whether an object is a hook that this operation does not run.
func (op Operation) skipsHook(o *plannedObject) bool {
	return o.isHook() && !op.runsHook(o)
}

// asSent returns the JSON that Helm sends for a declaration of an object. It has the ownership markers, unless the object
// is a hook or comes from the crds folder.
func (op Operation) asSent(o *plannedObject, declaration *declared.Object) ([]byte, error) {
	decoded, err := o.decodeDeclaration(declaration)
	if err != nil {
		return nil, err
	}

	if !o.isHook() && !o.fromCRDsFolder {
		decoded.Mark(op.Owner())
	}
	return json.Marshal(decoded.Fields)
}

// patchBase returns the JSON from which Helm computes a client-side patch. That is the old manifest's object, which has
// no ownership markers. For an adopted object it is the new object itself:
// https://github.com/helm/helm/blob/v3.22.1/pkg/action/upgrade.go#L356
func (op Operation) patchBase(o *plannedObject) ([]byte, error) {
	if o.old == nil {
		return op.asSent(o, o.next)
	}

	decoded, err := o.decodeDeclaration(o.old)
	if err != nil {
		return nil, err
	}
	return json.Marshal(decoded.Fields)
}

// ruleSubject returns an object with some labels as rules match it.
func (op Operation) ruleSubject(o *plannedObject, labels map[string]any) *policy.Object {
	return &policy.Object{Cluster: op.KubeContext, Release: op.Release, Chart: op.Chart, Resource: o.resource, Labels: labels}
}
