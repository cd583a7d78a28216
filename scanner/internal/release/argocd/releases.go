package argocd

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// index names the releases, and notes which objects each Application holds.
//
// Where an Application's own name is taken, its release has the Application's namespace before that. The oldest has the first
// claim, so that no later one changes a finding's id.
func (s *Store) index() {
	s.releases, s.holders = map[report.ReleaseRef]*Application{}, map[report.ObjectKey]report.ReleaseRef{}
	s.names, s.objects = map[string]bool{}, map[report.ObjectKey]bool{}

	byAge := slices.SortedFunc(maps.Values(s.all), func(a, b *Application) int {
		return cmp.Or(a.Metadata.CreationTimestamp.Compare(b.Metadata.CreationTimestamp.Time), cmp.Compare(a.instanceName(), b.instanceName()))
	})
	for _, a := range byAge {
		s.names[a.Metadata.Name], s.names[a.instanceName()] = true, true
		held := a.held()
		for _, key := range held {
			s.objects[key] = true
		}
		if !a.isRelease() {
			continue
		}

		ref := a.plainRef()
		for s.releases[ref] != nil || s.taken[ref] {
			ref.Name = a.Metadata.Namespace + "_" + ref.Name
		}
		s.releases[ref] = a
		for _, key := range held {
			s.holders[key] = ref
		}
	}
}

// Selects reports whether a release is an Application's, and in scope. Its own name is enough where its release has a longer one.
func (s *Store) Selects(ref report.ReleaseRef) bool {
	a := s.releases[ref]
	if a == nil {
		return false
	}
	scope, plain := s.options.Cluster.Scope, a.plainRef()
	isExcluded := ref.IsAmong(scope.ExcludeReleases...) || plain.IsAmong(scope.ExcludeReleases...)
	return (scope.Includes(ref) || scope.Includes(plain)) && !isExcluded &&
		s.selector.Matches(labels.Merge(a.Metadata.Labels, labels.Set{"name": plain.Name}))
}

// Releases returns the releases in scope.
func (s *Store) Releases() []report.ReleaseRef {
	return slices.DeleteFunc(slices.Collect(maps.Keys(s.releases)), func(ref report.ReleaseRef) bool { return !s.Selects(ref) })
}

// Rename leaves a release's name to Helm's release of that name, and returns the one that the Application has instead.
func (s *Store) Rename(ref report.ReleaseRef) report.ReleaseRef {
	a := s.releases[ref]
	s.taken[ref] = true
	s.index()
	for renamed, other := range s.releases {
		if other == a {
			return renamed
		}
	}
	return ref
}

// Read returns a release with the names of its objects, for its Declare to complete. seen is the revision that a baseline compared,
// or 0. With an error, the release has no objects.
func (s *Store) Read(ctx context.Context, ref report.ReleaseRef, seen int) (*declared.Contents, []report.Note, error) {
	a := s.releases[ref]
	contents := &declared.Contents{Release: a.release(s.options.Cluster, ref, seen), Values: func() []map[string]any { return valuesIn(a.everySource()) }}
	contents.Declare = func(live func(*declared.Object) []byte) { a.declareAll(contents.Objects, live) }
	if a.err != nil {
		return contents, nil, a.err
	}

	shared, err := s.sharedExemptions(ctx, a)
	var notes []report.Note
	switch {
	case source.IsWithheld(err):
		err = fmt.Errorf("what %s has Argo CD ignore may show as drift: %w", configName, err)
		notes = append(notes, report.Note{Topic: report.TopicOptOut, Kinds: []string{"ConfigMap"}, Message: source.Sentence(err)})
	case err != nil:
		return contents, nil, err
	}
	contents.Exemptions = slices.Concat(IgnoredBy(a.Metadata.Name, a.Spec.IgnoreDifferences), shared)
	contents.Objects = a.inventory(ref.Namespace)
	contents.MayOverlookMore = err != nil

	contents.Notices = a.hotfixNotices()
	if len(contents.Notices) == 0 && a.mayHideHotfix() {
		contents.Skip(report.Skipped{What: "the revision", Reason: "a commit that waits for its sync looks like a sync of another branch"})
	}
	if !s.isComparedAsObject(a) {
		contents.Notices = append(contents.Notices, a.overrideNotices()...)
	}
	if a.isUnsynced() {
		message := fmt.Sprintf("%s has never been synced, so nothing is known of what it declares.", a.resource())
		contents.Notices = append(contents.Notices, declared.Notice{Path: field.Keys(report.FieldSync), Message: message})
	}
	return contents, notes, nil
}

// ValuesOf returns the values of the Applications among some objects of another release, whose findings can quote them.
func (s *Store) ValuesOf(objects []declared.Object) (layers []map[string]any) {
	for _, o := range objects {
		if o.Kind.GroupKind() == Applications.Kind.GroupKind() {
			var declaration Application
			_ = json.Unmarshal(o.JSON, &declaration, object.Lenient...) // the comparison reports one that cannot be read
			layers = append(layers, valuesIn(slices.Concat(declaration.Spec.all(), s.sources[o.Resource(true).Key()]))...)
		}
	}
	return layers
}

// isComparedAsObject reports whether a release in scope declares an Application, and so has the findings about its fields.
func (s *Store) isComparedAsObject(a *Application) bool {
	marks := a.Metadata.Annotations
	byHelm := report.ReleaseRef{Namespace: marks[object.ReleaseNamespaceAnnotation], Name: marks[object.ReleaseNameAnnotation]}
	scope := s.options.Cluster.Scope
	isHelms := byHelm.Name != "" && scope.Includes(byHelm) && scope.Selector == ""
	return a.hub == nil && (isHelms || s.Selects(s.holders[a.resource().Key()]))
}

// sharedExemptions returns what the Argo CD that runs an Application ignores in all of them.
func (s *Store) sharedExemptions(ctx context.Context, a *Application) ([]declared.Exemption, error) {
	at := place{hub: a.hub, namespace: cmp.Or(a.Status.ControllerNamespace, a.Metadata.Namespace)}
	return s.configs.Get(at, func() ([]declared.Exemption, error) {
		from, err := s.sourceOf(at.hub)
		if err != nil {
			return nil, err
		}
		answer := source.FetchOne(ctx, from, source.Ref{Resource: source.ConfigMaps, Namespace: at.namespace, Name: configName})
		if answer.JSON == nil && answer.Err == nil {
			return nil, source.Errorf(report.CodeNotChecked, "it was not found in namespace %s", at.namespace)
		}
		var config struct {
			Data map[string]string `json:"data"`
		}
		_ = json.Unmarshal(answer.JSON, &config, object.Lenient...) // the server has held it to its type
		return IgnoredByConfig(config.Data), answer.Err
	})
}

// Successor returns the Application that has taken over the objects of a Helm release's manifest, or nil. Applications must hold
// most of them, or one of the release's own name any. Namespaces and definitions are often shared, and count only if there is no more.
func (s *Store) Successor(release report.ReleaseRef, objects []declared.Object) *Application {
	if len(s.holders) == 0 {
		return nil
	}

	manifest := slices.DeleteFunc(slices.Clone(objects), func(o declared.Object) bool { return o.Origin != "" })
	telling := slices.DeleteFunc(slices.Clone(manifest), func(o declared.Object) bool {
		return o.Kind.Kind == "Namespace" || o.Kind.Kind == "CustomResourceDefinition"
	})
	if len(telling) == 0 {
		telling = manifest
	}

	var successor *Application
	held := 0
	for _, o := range telling {
		holder := cmp.Or(s.holders[o.Resource(true).Key()], s.holders[o.Resource(false).Key()])
		if holder == release {
			return s.releases[holder]
		}
		if a := s.releases[holder]; a != nil {
			successor = cmp.Or(successor, a)
			held++
		}
	}
	if 2*held <= len(telling) {
		return nil
	}
	return successor
}
