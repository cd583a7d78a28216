package argocd

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// The field managers under which Argo CD syncs, and the one under which its UI and its CLI write.
const (
	applyManager      = "argocd-controller"
	controllerManager = "argocd-application-controller"
	serverManager     = "argocd-server"
)

// Application is what a scan reads of one. See
// https://github.com/argoproj/argo-cd/blob/v3.4.3/pkg/apis/application/v1alpha1/types.go.
type Application struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		sources
		Destination destination `json:"destination"`
		SyncPolicy  struct {
			Automated struct {
				Enabled  *bool `json:"enabled"`
				SelfHeal bool  `json:"selfHeal"`
			} `json:"automated"`
			Options []string `json:"syncOptions"`
		} `json:"syncPolicy"`
		IgnoreDifferences jsontext.Value `json:"ignoreDifferences"`
	} `json:"spec"`
	Status struct {
		ControllerNamespace string    `json:"controllerNamespace"`
		SourceType          string    `json:"sourceType"`
		SourceTypes         []string  `json:"sourceTypes"`
		ReconciledAt        time.Time `json:"reconciledAt"`
		// Resources follows the source, whether that is synced or not.
		Resources []resource `json:"resources"`
		Sync      struct {
			revisions
			Status     string  `json:"status"`
			ComparedTo sources `json:"comparedTo"`
		} `json:"sync"`
		// History holds the last syncs that succeeded and were not limited to some objects.
		History   []pastSync `json:"history"`
		Operation operation  `json:"operationState"`
	} `json:"status"`

	// hub is where the Application was read, if that is not its destination.
	hub *Hub
	// overrides holds what people have written into the spec.
	overrides []declared.Notice
	// declaredSources holds the sources of the last-applied annotation.
	declaredSources sources
	// movedFrom is the namespace that the objects are still in, if the destination has another by now.
	movedFrom string
	// earlier is what a baseline knew of it.
	earlier memory
	// err says why the rest could not be decoded.
	err error
}

// pastSync is an entry of the history.
type pastSync struct {
	version
	ID          int       `json:"id"`
	StartedAt   time.Time `json:"deployStartedAt"`
	DeployedAt  time.Time `json:"deployedAt"`
	InitiatedBy initiator `json:"initiatedBy"`
}

// initiator is who asked for a sync. It has no name if that was automatic, or if Argo CD has no logins.
type initiator struct {
	Username  string `json:"username"`
	Automated bool   `json:"automated"`
}

// operation is the last sync, or the one under way.
type operation struct {
	Phase      string    `json:"phase"`
	StartedAt  time.Time `json:"startedAt"`
	FinishedAt time.Time `json:"finishedAt"`
	Request    struct {
		Sync struct {
			DryRun    bool       `json:"dryRun"`
			Only      []resource `json:"resources"`
			Options   []string   `json:"syncOptions"`
			Manifests []string   `json:"manifests"`
			Strategy  struct {
				Apply *struct{} `json:"apply"`
			} `json:"syncStrategy"`
		} `json:"sync"`
		InitiatedBy initiator `json:"initiatedBy"`
	} `json:"operation"`
	Result struct {
		version
		Resources []resource `json:"resources"`
	} `json:"syncResult"`
}

func (o *operation) isRunning() bool { return o.Phase == "Running" || o.Phase == "Terminating" }

// isLocal reports whether the sync brought its own manifests. Argo CD then compares with those, and not with the source.
func (o *operation) isLocal() bool { return len(o.Request.Sync.Manifests) > 0 }

func (o *operation) hasFailed() bool { return o.Phase == "Failed" || o.Phase == "Error" }

// sources is the one source of an Application, or its several.
type sources struct {
	One     jsontext.Value   `json:"source"`
	Several []jsontext.Value `json:"sources"`
}

func (s sources) all() []jsontext.Value {
	if len(s.Several) > 0 || len(s.One) == 0 {
		return s.Several
	}
	return []jsontext.Value{s.One}
}

// revisions is the commit or the chart's version of each source.
type revisions struct {
	Revision  string   `json:"revision"`
	Revisions []string `json:"revisions"`
}

func (r revisions) each() []string {
	if len(r.Revisions) > 0 {
		return r.Revisions
	}
	return []string{r.Revision}
}

// version is all that manifests are rendered from.
type version struct {
	sources
	revisions
}

func (v version) equals(other version) bool {
	isSame := func(a, b jsontext.Value) bool { return digest.SameJSON([]byte(a), []byte(b)) }
	return slices.Equal(v.each(), other.each()) && slices.EqualFunc(v.all(), other.all(), isSame)
}

// chartSource is a source, as far as it names a chart and gives it values.
type chartSource struct {
	Chart          string        `json:"chart"`
	Path           string        `json:"path"`
	RepoURL        string        `json:"repoURL"`
	TargetRevision string        `json:"targetRevision"`
	Helm           *helmSettings `json:"helm"`

	// One of these is set for some sources that Helm does not render, and Ref for one that may only hold values.
	Kustomize *struct{} `json:"kustomize"`
	Directory *struct{} `json:"directory"`
	Plugin    *struct{} `json:"plugin"`
	Ref       string    `json:"ref"`
}

// isAt reports whether two sources name the same chart or folder, at whatever revision.
func (s chartSource) isAt(other chartSource) bool {
	return s.Chart == other.Chart && s.Path == other.Path && s.RepoURL == other.RepoURL
}

func decodeSource(encoded jsontext.Value) (s chartSource) {
	_ = json.Unmarshal(encoded, &s, object.Lenient...) // the server has held it to its schema
	return s
}

// decode reads an Application. One that is malformed keeps what could be read, and has an err.
func decode(item []byte, isTool func(manager string) bool) *Application {
	a := &Application{}
	if json.Unmarshal(item, a, object.Lenient...) != nil {
		a.Metadata.Namespace, a.Metadata.Name = object.Identify(item)
		a.err = source.Errorf(report.CodeNotChecked, "%s is not in the form that Argo CD writes", a.resource())
	}
	if a.Status.Operation.Request.Sync.DryRun {
		a.Status.Operation = operation{}
	}

	a.movedFrom = a.formerNamespace()

	a.overrides = overridesIn(item, &a.Metadata, isTool)
	if i := slices.IndexFunc(a.overrides, func(n declared.Notice) bool { return n.Declared != nil }); i >= 0 {
		_ = json.Unmarshal(object.JSON(a.overrides[i].Declared["spec"]), &a.declaredSources, object.Lenient...) // it was applied
	}
	a.Metadata.ManagedFields = nil
	delete(a.Metadata.Annotations, corev1.LastAppliedConfigAnnotation)
	return a
}

// resource returns the form in which a report names the Application.
func (a *Application) resource() report.Resource {
	return Applications.Object(a.Metadata.Namespace, a.Metadata.Name)
}

// plainRef returns the Application's name in the namespace that it has deployed to, or in its own if the destination names none.
func (a *Application) plainRef() report.ReleaseRef {
	return report.ReleaseRef{Namespace: cmp.Or(a.movedFrom, a.Spec.Destination.Namespace, a.Metadata.Namespace), Name: a.Metadata.Name}
}

// formerNamespace returns the namespace that the Application has deployed to, if a change of destination waits for its sync. The
// history has no destination. But Argo CD then wants to prune each object there, and to make its namesake in the new namespace.
func (a *Application) formerNamespace() string {
	to := a.Spec.Destination.Namespace
	hasArrived := func(r resource) bool { return r.Namespace == to && r.Status == statusSynced }
	if slices.ContainsFunc(a.Status.Resources, hasArrived) {
		return ""
	}

	wanted := map[report.ObjectKey]bool{}
	for _, r := range a.Status.Resources {
		wanted[r.key()] = !r.RequiresPruning
	}
	for _, r := range a.Status.Operation.Result.Resources {
		if r.Status == statusSynced {
			delete(wanted, r.key())
		}
	}
	for _, old := range a.Status.Resources {
		if old.RequiresPruning && old.Namespace != "" && wanted[report.ObjectKey{Group: old.Group, Kind: old.Kind, Namespace: to, Name: old.Name}] {
			return old.Namespace
		}
	}
	return ""
}

// isRelease reports whether the Application has a Helm source, or is malformed and so may have.
func (a *Application) isRelease() bool { return a.err != nil || a.chartIndex() >= 0 }

// chartIndex returns the place of the first source that Helm renders, or rendered for the last sync, or -1.
func (a *Application) chartIndex() int {
	types := append(slices.Clone(a.Status.SourceTypes), a.Status.SourceType)
	if i := slices.Index(types, "Helm"); i >= 0 {
		return i
	}

	// The status has the type of the source as it is now, and none while that cannot be rendered. A folder that was deployed may then
	// be a chart, and must not drop out of the scan until the next sync, or for as long as its repository is down.
	deployed := a.deployed().all()
	isSamePlace := func(x, y jsontext.Value) bool { return decodeSource(x).isAt(decodeSource(y)) }
	wasChart := a.earlier.release != nil && a.earlier.release.Revision == a.revision()
	candidates := deployed
	switch hasType := slices.Max(types) != ""; {
	case !hasType && len(deployed) == 0:
		candidates = a.Spec.all()
	case hasType && !wasChart && slices.EqualFunc(deployed, a.Spec.all(), isSamePlace):
		return -1
	}
	return slices.IndexFunc(candidates, func(encoded jsontext.Value) bool {
		s := decodeSource(encoded)
		mayBeChart := len(deployed) > 0 && s.Kustomize == nil && s.Directory == nil && s.Plugin == nil && s.Ref == ""
		return s.Chart != "" || s.Helm != nil || mayBeChart
	})
}

// isComparedWith reports whether the status is about what some sync deployed. If not, the source is ahead of that sync.
func (a *Application) isComparedWith(synced version) bool {
	return a.movedFrom == "" && synced.equals(version{sources: a.Status.Sync.ComparedTo, revisions: a.Status.Sync.revisions})
}

// isAhead reports whether the source has moved since the last sync of all objects.
func (a *Application) isAhead() bool {
	return len(a.Status.History) > 0 && !a.isComparedWith(a.deployed())
}

// SyncedBefore reports whether the Application has done nothing since a time.
func (a *Application) SyncedBefore(t time.Time) bool {
	t = t.Truncate(time.Second) // as its own times are
	last, history := &a.Status.Operation, a.Status.History
	hasSyncedSince := !last.FinishedAt.Before(t) || (len(history) > 0 && !history[len(history)-1].DeployedAt.Before(t))
	return !last.isRunning() && !hasSyncedSince && a.Metadata.CreationTimestamp.Time.Before(t)
}

// deployed returns what the last sync of all objects deployed. It is zero if there was none.
func (a *Application) deployed() version {
	if history := a.Status.History; len(history) > 0 {
		return history[len(history)-1].version
	}
	return version{}
}

// revision counts the syncs of all objects. Argo CD numbers them from 0.
func (a *Application) revision() int {
	if history := a.Status.History; len(history) > 0 {
		return history[len(history)-1].ID + 1
	}
	return 0
}

// lastOptions returns the options of the last sync, or the Application's own if that is not known.
func (a *Application) lastOptions() []string {
	if a.Status.Operation.Phase == "" {
		return a.Spec.SyncPolicy.Options
	}
	return a.Status.Operation.Request.Sync.Options
}

// syncedWith reports whether the last sync had an option switched on.
func (a *Application) syncedWith(option string) bool {
	return slices.Contains(a.lastOptions(), option+"=true")
}

// isSame reports whether no sync began or ended between two readings of an Application.
func (a *Application) isSame(other *Application) bool {
	mine, its := &a.Status.Operation, &other.Status.Operation
	isSameSync := mine.Phase == its.Phase && mine.StartedAt.Equal(its.StartedAt) && mine.FinishedAt.Equal(its.FinishedAt)
	return isSameSync && a.Metadata.UID == other.Metadata.UID && a.Metadata.DeletionTimestamp.Equal(other.Metadata.DeletionTimestamp)
}
