// Package argocd reads Argo CD's Applications as releases: each one that has a Helm source and deploys to the scanned cluster.
//
// [Open] lists them, in the cluster and in any [Hub]. [Store.Read] returns a release with the names of its objects, and
// declare.go completes those from the live objects, on which Argo CD leaves what it applied or which fields it owns. So the package needs no
// repository and no login, renders nothing, and never reads the Secrets in which a hub keeps its clusters' credentials.
package argocd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// Applications is the kind that the package reads. Every version of Argo CD serves it so, and it needs no discovery.
var Applications = source.Resource{
	Kind:       schema.GroupVersionKind{Group: "argoproj.io", Version: "v1alpha1", Kind: "Application"},
	Plural:     "applications",
	Namespaced: true,
}

const (
	// usualNamespace is where Argo CD's manuals install it.
	usualNamespace = "argocd"
	configName     = "argocd-cm"
	// applicationBytes is the likely size of an Application.
	applicationBytes = 24 << 10
)

// Hub is another cluster, or its saved objects, whose Applications deploy to the scanned ones. It can serve many scans at once.
type Hub struct {
	Name string
	// IsSaved says that it is read from files.
	IsSaved bool
	// Open returns the hub's source. It is called for each scan.
	Open func() (source.Source, error)
}

// Options says which Applications to read.
type Options struct {
	// Source is the scanned cluster, and Cluster has its name, its scope and the time of the scan.
	Source  source.Source
	Cluster report.Cluster
	// Names holds the cluster's own names and its address, and Destinations those by which the user says that Argo CD knows it.
	Names, Destinations []string
	// Baseline is an earlier report, or nil.
	Baseline *report.Report
	// IsSaved says that Source is files, which can leave out Applications that exist.
	IsSaved bool
	Hubs    []*Hub
	// LacksAuthors says that the cluster's objects were saved without their managedFields, so that no Application can be scanned.
	LacksAuthors bool
	// IsTool reports whether people drive a field manager.
	IsTool func(manager string) bool
}

// Store is the list of the Applications that deploy to one cluster. The zero Store has none. All but Relist and Rename is safe for
// concurrent use.
type Store struct {
	options  Options
	selector labels.Selector
	// places holds where Applications were listed.
	places []place
	listing
	// taken holds the names that Helm's releases have.
	taken map[report.ReleaseRef]bool

	// earlier holds what the baseline knew of each Application.
	earlier map[report.ObjectKey]memory

	notes []report.Note
	errs  []error
	// isForbidden says that the cluster has Applications which the role may not list.
	isForbidden bool
	configs     parallel.Memo[place, []declared.Exemption]

	mutex sync.Mutex
	// unknown holds the objects with Argo CD's marks that belong to none of the Applications, with the name that each gives.
	unknown map[report.ObjectKey]string
	// reclaimed holds those that Helm has deployed since.
	reclaimed map[report.ObjectKey]bool
}

// place is a namespace, or all, of a hub. The nil hub is the scanned cluster.
type place struct {
	hub       *Hub
	namespace string
}

// listing is what one list of all places brought.
type listing struct {
	// all holds the Applications for the cluster, by their UID and name. elsewhere holds the destinations of the others.
	all       map[string]*Application
	elsewhere map[string]string
	// sources holds all that each Application in the cluster itself has or had, wherever it deploys.
	sources map[report.ObjectKey][]jsontext.Value

	// releases holds those with a Helm source, in scope or not. holders has the one for each of their objects.
	releases map[report.ReleaseRef]*Application
	holders  map[report.ObjectKey]report.ReleaseRef
	// names and objects are those of all Applications for the cluster.
	names   map[string]bool
	objects map[report.ObjectKey]bool
}

// Open lists the Applications of the cluster and of the hubs. What it cannot list is among the store's Notes or Errors.
func Open(ctx context.Context, options Options) *Store {
	s := &Store{options: options, listing: newListing(), taken: map[report.ReleaseRef]bool{}, earlier: recall(options.Baseline, options.Cluster.Name)}
	s.unknown, s.reclaimed = map[report.ObjectKey]string{}, map[report.ObjectKey]bool{}
	s.selector, _ = labels.Parse(options.Cluster.Scope.Selector) // the scan's options were validated

	s.openIn(ctx, nil, options.Cluster.Scope.Namespaces)
	for _, hub := range options.Hubs {
		s.openIn(ctx, hub, []string{usualNamespace})
	}
	s.index()

	if options.LacksAuthors && len(s.Releases()) > 0 {
		s.selector = labels.Nothing()
		s.errs = append(s.errs, source.Errorf(report.CodeNotChecked, "the Applications of Argo CD were not scanned: "+
			"the files hold no managedFields, which tell what it deployed; save them with --show-managed-fields"))
	}
	return s
}

func newListing() listing {
	return listing{all: map[string]*Application{}, elsewhere: map[string]string{}, sources: map[report.ObjectKey][]jsontext.Value{}}
}

// openIn lists the Applications of a hub, or of the cluster itself. If that is forbidden, and the role is meant for only some
// namespaces, it tries those and the usual one.
func (s *Store) openIn(ctx context.Context, hub *Hub, namespaces []string) {
	try := func(namespace string) error {
		err := s.list(ctx, place{hub, namespace}, s.listing)
		if err == nil {
			s.places = append(s.places, place{hub, namespace})
		}
		return err
	}

	err := try(metav1.NamespaceAll)
	if err != nil && hub == nil && s.lacksArgoCD(ctx, err) {
		return
	}

	isForbidden, hasListedSome := source.CodeOf(err) == report.CodeForbidden, false
	if isForbidden && len(namespaces) > 0 {
		for _, namespace := range slices.Compact(slices.Sorted(slices.Values(append([]string{usualNamespace}, namespaces...)))) {
			hasListedSome = try(namespace) == nil || hasListedSome
		}
	}

	switch {
	case err == nil:
	case hasListedSome:
		s.note(fmt.Errorf("%s were scanned only in some namespaces: %w", s.describe(hub), err))
	case hub != nil && isNotServed(err):
		s.errs = append(s.errs, source.Errorf(report.CodeUnavailable, "the hub %s serves no Applications; check that Argo CD runs there", hub.Name))
	case hub == nil && isForbidden:
		s.isForbidden = true
		s.note(fmt.Errorf("%s were not scanned: %w", s.describe(hub), err))
	default:
		s.errs = append(s.errs, fmt.Errorf("%s were not scanned: %w", s.describe(hub), err))
	}
}

// describe names the Applications of a hub, or of the cluster itself.
func (s *Store) describe(hub *Hub) string {
	switch {
	case hub != nil:
		return "the Applications of " + hub.Name
	case len(s.options.Hubs) > 0:
		return "the cluster's own Applications"
	default:
		return "the Applications of Argo CD"
	}
}

// lacksArgoCD reports whether a list failed because the cluster has no Applications. A server refuses a request before it looks
// for the kind, so only discovery tells after a refusal.
func (s *Store) lacksArgoCD(ctx context.Context, err error) bool {
	if source.CodeOf(err) == report.CodeForbidden {
		_, err = s.options.Source.Resolve(ctx, Applications.Kind)
	}
	return isNotServed(err) || source.CodeOf(err) == report.CodeNotChecked
}

func isNotServed(err error) bool {
	return errors.Is(err, source.ErrNotFound) || errors.Is(err, source.ErrNoRoute)
}

func (s *Store) note(gap error) {
	s.notes = append(s.notes, report.Note{Topic: report.TopicApplications, Kinds: []string{Applications.Kind.Kind}, Message: source.Sentence(gap)})
}

func (s *Store) sourceOf(hub *Hub) (source.Source, error) {
	if hub == nil {
		return s.options.Source, nil
	}
	return hub.Open()
}

// list adds the Applications of a place to a listing.
func (s *Store) list(ctx context.Context, at place, into listing) error {
	from, err := s.sourceOf(at.hub)
	if err != nil {
		return err
	}

	return source.ListOptional(ctx, from, Applications, source.Query{Namespace: at.namespace, ItemBytes: applicationBytes}, func(items [][]byte) {
		for _, item := range items {
			a := decode(item, s.options.IsTool)
			a.hub, a.earlier = at.hub, s.earlier[a.resource().Key()]
			if at.hub == nil {
				into.sources[a.resource().Key()] = a.everySource()
			}

			// The hub can be one of the scanned clusters, which then has the Application already.
			id, to := string(a.Metadata.UID)+a.instanceName(), a.Spec.Destination
			isHere := to.isAmong(s.options.Names)
			if to.isAmong(inCluster) || (a.err != nil && to.cluster() == "") {
				isHere = at.hub == nil
			}
			switch {
			case at.hub != nil && into.all[id] != nil:
			case isHere || to.isAmong(s.options.Destinations):
				into.all[id] = a
			case at.hub == nil:
				into.elsewhere[id] = to.cluster()
			}
		}
	})
}

// Relist lists the Applications again, and returns the releases that were synced, made or deleted meanwhile. Argo CD notes a sync
// before it touches any object. After an error the store is as it was.
func (s *Store) Relist(ctx context.Context) ([]report.ReleaseRef, error) {
	if len(s.Releases()) == 0 {
		return nil, nil
	}
	fresh := newListing()
	for _, at := range s.places {
		if err := s.list(ctx, at, fresh); err != nil {
			return nil, err
		}
	}

	old := s.releases
	s.listing = fresh
	s.index()

	var differing []report.ReleaseRef
	for ref, before := range old {
		if now := s.releases[ref]; now == nil || !now.isSame(before) {
			differing = append(differing, ref)
		}
	}
	return differing, nil
}

// WereRead reports whether there are or were Applications, and all of them could be listed.
func (s *Store) WereRead() bool {
	areExpected := (len(s.earlier) > 0 && !s.options.IsSaved) || len(s.all)+len(s.elsewhere)+len(s.options.Hubs) > 0
	return areExpected && len(s.notes)+len(s.errs) == 0
}

// Errors returns why some Applications could not be listed, other than by the user's choice.
func (s *Store) Errors() []error { return s.errs }

// Notes returns what a report must say of the Applications that were not scanned, and of their objects. Call it after the search.
func (s *Store) Notes() []report.Note {
	notes := slices.Clone(s.notes)
	add := func(format string, args ...any) {
		notes = append(notes, report.Note{Topic: report.TopicApplications, Message: fmt.Sprintf(format, args...)})
	}

	var others []string
	for _, a := range s.all {
		if !a.isRelease() && s.options.Cluster.Scope.Includes(a.plainRef()) {
			others = append(others, a.Metadata.Name)
		}
	}
	if len(others) > 0 {
		slices.Sort(others)
		add("Applications without a Helm source were not scanned: %d (%s).", len(others), display.JoinFirst(others, namesInNote))
	}
	if len(s.elsewhere) > 0 {
		clusters := slices.Compact(slices.Sorted(maps.Values(s.elsewhere)))
		add("Applications that deploy to other clusters were left to the scans of those: %d (to %s).",
			len(s.elsewhere), display.JoinFirst(clusters, namesInNote))
	}
	return slices.Concat(notes, s.notesOnDestinations(), s.noteOnMarks())
}

// notesOnDestinations returns a note for each name that the user gave the cluster, and that no Application has for its destination.
func (s *Store) notesOnDestinations() (notes []report.Note) {
	all := slices.Collect(maps.Values(s.all))
	for _, name := range s.options.Destinations {
		if len(s.errs) == 0 && !slices.ContainsFunc(all, func(a *Application) bool { return a.Spec.Destination.isAmong([]string{name}) }) {
			message := fmt.Sprintf("No Application has the destination %s; check --argocd-destination.", canonicalAddress(name))
			notes = append(notes, report.Note{Topic: report.TopicDestination, Message: message})
		}
	}
	return notes
}
