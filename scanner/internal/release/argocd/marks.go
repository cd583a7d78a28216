package argocd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

const (
	// trackingAnnotation holds APPLICATION:GROUP/KIND:NAMESPACE/NAME. Before Argo CD 3 the mark was instanceLabel, which charts set too.
	trackingAnnotation = "argocd.argoproj.io/tracking-id"
	instanceLabel      = "app.kubernetes.io/instance"
	// Mark is in the JSON of every object that Observe has a use for.
	Mark = "argocd"
	// namesInNote bounds the names that a note lists.
	namesInNote = 3
)

// markOn reports whether Argo CD has deployed an object, and returns the Application's name if the object has it. A tracking id
// that names another object is a controller's copy.
func markOn(key report.ObjectKey, meta *metav1.ObjectMeta) (application string, isMarked bool) {
	application, tracked, _ := strings.Cut(meta.Annotations[trackingAnnotation], ":")
	isTracked := strings.HasSuffix(tracked, "/"+key.Name) && strings.Contains(tracked, "/"+key.Kind+":"+key.Namespace)
	if !isTracked {
		application = meta.Labels[instanceLabel]
	}

	// The controller also writes its own objects under the name of a replace, and makes namespaces that no chart declares.
	isApplied := key.Kind != "Namespace" && slices.ContainsFunc(meta.ManagedFields, func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == applyManager || (e.Manager == controllerManager && application != "" && key.Kind != Applications.Kind.Kind)
	})
	isRunOfHook := meta.GenerateName != "" || key.Kind == "Job"
	return application, (isTracked || isApplied) && !isRunOfHook && metav1.GetControllerOfNoCopy(meta) == nil
}

// IsIn reports whether saved files hold an Application, or an object of a common kind that Argo CD has deployed.
func IsIn(ctx context.Context, files *source.Saved) bool {
	_, err := files.Resolve(ctx, Applications.Kind)
	isFound := err == nil
	for _, resource := range source.Common {
		// Only the end of the scan fails a list of files.
		_ = files.ListMetadata(ctx, resource, source.Query{}, func(page []metav1.ObjectMeta) {
			isFound = isFound || slices.ContainsFunc(page, func(meta metav1.ObjectMeta) bool {
				_, isMarked := markOn(resource.Object(meta.Namespace, meta.Name).Key(), &meta)
				return isMarked
			})
		})
		if isFound {
			return true
		}
	}
	return false
}

// Observe notes an object that Argo CD has deployed, if that was through none of the store's Applications.
func (s *Store) Observe(key report.ObjectKey, meta *metav1.ObjectMeta) {
	application, isMarked := markOn(key, meta)
	if s.unknown == nil || !isMarked || s.names[application] || s.objects[key] {
		return
	}

	// An object tells its release's name, but only in part where that release would be.
	scope := s.options.Cluster.Scope
	if key.Namespace == "" && len(scope.Namespaces) > 0 {
		return
	}
	name := application[strings.Index(application, "_")+1:]
	if scope.Includes(report.ReleaseRef{Namespace: key.Namespace, Name: name}) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.unknown[key] = name
	}
}

// ObserveHelms is Observe for an object that Helm deployed at some time. Marks from before then are left over from a move to Helm.
func (s *Store) ObserveHelms(key report.ObjectKey, meta *metav1.ObjectMeta, deployedAt time.Time) {
	if s.unknown == nil || !isReclaimed(meta, deployedAt) {
		s.Observe(key, meta)
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.reclaimed[key] = true
}

// mayHaveMissed returns the namespaces in which the scan may have missed a release, given those with unknown objects. A baseline's
// release can have its objects in another than its own.
func (s *Store) mayHaveMissed(marked map[string]bool) []string {
	namespaces, names := maps.Clone(marked), map[string]bool{}
	for _, name := range s.unknown {
		names[name] = true
	}
	for application, earlier := range s.earlier {
		hub := earlier.release.Controller.Hub
		if names[application.Name] || (hub != "" && !slices.ContainsFunc(s.options.Hubs, func(h *Hub) bool { return h.Name == hub })) {
			namespaces[earlier.release.Namespace] = true
		}
	}
	return slices.Sorted(maps.Keys(namespaces))
}

// noteOnMarks returns the note on the objects that Observe has kept, if there are any.
func (s *Store) noteOnMarks() []report.Note {
	maps.DeleteFunc(s.unknown, func(key report.ObjectKey, _ string) bool { return s.reclaimed[key] })
	if len(s.unknown) == 0 {
		return nil
	}

	namespaces := map[string]bool{}
	for key := range s.unknown {
		namespaces[key.Namespace] = true
	}
	delete(namespaces, "")
	where := ""
	if len(namespaces) > 0 {
		where = " (in " + display.JoinFirst(slices.Sorted(maps.Keys(namespaces)), namesInNote) + ")"
	}

	why := "the scan saw no Application for them; if Argo CD runs in another cluster, name that with --argocd-context or --argocd-from"
	switch {
	case len(s.errs) > 0:
		why = "not all Applications could be read"
	case s.isForbidden && len(s.options.Hubs) == 0:
		why = "the role may not list Applications"
	case len(s.options.Hubs) > 0:
		why = "no Application with this cluster as its destination holds them; " +
			"if the hub knows it by another name or address, give that with --argocd-destination"
	}
	message := fmt.Sprintf("Objects that carry Argo CD's marks were not checked%s: %s.", where, why)
	return []report.Note{{Topic: report.TopicArgoCDMarks, Namespaces: s.mayHaveMissed(namespaces), Message: message}}
}
