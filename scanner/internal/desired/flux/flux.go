// Package flux takes each HelmRelease of a cluster for the desired state of its release. It reads them as plain objects.
//
// [Releases.Read] lists them, and keeps each compressed. [Releases.Compare] makes a [desired.Entry] of one, from its spec and its
// valuesFrom, and has package desired compare that with Helm's record. It adds what only Flux has: suspension, a revision that Flux did
// not make, and what a person wrote into the HelmRelease. A release that is as Flux left it costs only the reads of its valuesFrom.
//
// The package reads none of Flux's sources, and so fetches no chart.
package flux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/s2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// helmReleases needs no discovery, which would cost a cluster without Flux more requests.
var helmReleases = source.Resource{
	Kind:       schema.GroupVersionKind{Group: "helm.toolkit.fluxcd.io", Version: "v2", Kind: "HelmRelease"},
	Plural:     "helmreleases",
	Namespaced: true,
}

var errUnserved = errors.New("the server does not serve " + helmReleases.Kind.GroupVersion().String())

// Releases is the HelmReleases of one cluster. Once Read has returned, it is safe for concurrent use.
type Releases struct {
	Source source.Source
	// Frozen says that the source is saved files.
	Frozen   bool
	Scope    report.Scope
	Settings compare.Settings
	// Store returns Helm's records, and may wait for them. Read seldom needs them, and so can run while they are listed.
	Store func() *helmstore.Store
	// Cluster is what comparing needs. Its State, Entries and Store are not used.
	Cluster desired.Cluster
	// Baseline can be nil.
	Baseline *report.Report

	byRelease map[report.ReleaseRef]packed
	// remote holds the HelmReleases that deploy to other clusters, and rivals those whose release is another's.
	remote, rivals map[report.Resource]bool
	// listErr says why some HelmReleases may not have been listed, and failures what should have been read and was not.
	listErr  error
	failures []error
}

// packed is a HelmRelease while it waits for its release.
type packed struct {
	resource report.Resource
	data     []byte
}

func pack(h *helmRelease) packed {
	return packed{resource: h.resource(), data: bytes.Clone(s2.Encode(nil, object.JSON(h)))}
}

func (p packed) unpack() *helmRelease {
	var h helmRelease
	data, _ := s2.Decode(nil, p.data) // pack has made it
	_ = json.Unmarshal(data, &h, object.Lenient...)
	return &h
}

// Read lists the HelmReleases whose releases are in scope, and reports whether there are any. A cluster without Flux costs one request.
func (r *Releases) Read(ctx context.Context) bool {
	r.byRelease, r.remote, r.rivals = map[report.ReleaseRef]packed{}, map[report.Resource]bool{}, map[report.Resource]bool{}

	if r.Frozen {
		// Files list nothing at a version that they lack, where a server refuses.
		if saved, err := r.Source.Resolve(ctx, helmReleases.Kind); err == nil && saved.Kind != helmReleases.Kind {
			r.listErr = errUnserved
			return false
		}
	}

	namespaces := r.Scope.Namespaces
	if len(namespaces) == 0 {
		r.list(ctx, "")
		return len(r.byRelease) > 0
	}

	// A HelmRelease can keep its records in another namespace, so all are listed if the role allows.
	isServed := r.list(ctx, namespaces[0]) || (source.IsWithheld(r.listErr) && r.hasRecordsByFlux(ctx))
	if isServed && r.list(ctx, "") {
		r.listErr = nil
	} else if isServed {
		for _, namespace := range namespaces[1:] {
			r.list(ctx, namespace)
		}
	}
	return len(r.byRelease) > 0
}

// IsWhole reports whether Read has seen every HelmRelease of the cluster, or that the server has none.
func (r *Releases) IsWhole() bool {
	return len(r.failures) == 0 && (r.listErr == nil || errors.Is(r.listErr, errUnserved))
}

// list adds the HelmReleases of a namespace, or of all, and reports whether it could.
func (r *Releases) list(ctx context.Context, namespace string) bool {
	const usualBytes = 8 << 10
	err := source.ListOptional(ctx, r.Source, helmReleases, source.Query{Namespace: namespace, ItemBytes: usualBytes}, func(items [][]byte) {
		for _, item := range items {
			r.add(item)
		}
	})

	switch {
	case err == nil:
		return true
	case errors.Is(err, source.ErrNotFound) || errors.Is(err, source.ErrNoRoute):
		r.listErr = errUnserved
	case source.IsWithheld(err):
		r.listErr = err
	case !source.IsCutShort(err):
		r.failures = append(r.failures, err)
	}
	return false
}

// add keeps a HelmRelease if its release is in scope. A list can bring one twice.
func (r *Releases) add(item []byte) {
	h, err := decode(item)
	if err != nil {
		if namespace, name := object.Identify(item); r.Scope.Includes(report.ReleaseRef{Namespace: namespace, Name: name}) {
			r.failures = append(r.failures, source.Errorf(report.CodeNotChecked, "%v", err))
		}
		return
	}

	ref := h.release()
	other, isTaken := r.byRelease[ref]
	switch {
	case !r.Scope.Includes(ref):
	case r.isForAnotherCluster(h):
		r.remote[h.resource()] = true
	case !isTaken || other.resource == h.resource():
		r.byRelease[ref] = pack(h)
	case h.winsOver(other.unpack()):
		r.byRelease[ref], r.rivals[other.resource] = pack(h), true
	default:
		r.rivals[h.resource()] = true
	}
}

// winsOver reports whether a HelmRelease deployed a release after another that names it too.
func (h *helmRelease) winsOver(other *helmRelease) bool {
	if order := h.latest().DeployedAt.Compare(other.latest().DeployedAt); order != 0 {
		return order > 0
	}
	return h.resource().String() < other.resource().String()
}

func (r *Releases) hasRecordsByFlux(ctx context.Context) bool {
	return slices.ContainsFunc(r.Store().Releases(), func(ref report.ReleaseRef) bool {
		history, _ := r.Store().History(ctx, ref)
		return len(history) > 0 && declared.New(report.Cluster{}, history).Entry.Deployer == report.Flux
	})
}

// Describe tells a release of its HelmRelease, if it has one.
func (r *Releases) Describe(release *declared.Release) {
	if p, isFound := r.byRelease[release.Entry.Ref()]; isFound && release.Entry.Deployer != report.ArgoCD {
		h := p.unpack()
		release.Entry.Deployer, release.Entry.Controller = report.Flux, h.controller()
		release.Exemptions = append(release.Exemptions, h.exemptions()...)
	}
}

// reread returns a HelmRelease as it is now, since Flux may have been at work since the list. It returns nil if it is gone, or is for
// another release.
func (r *Releases) reread(ctx context.Context, listed *helmRelease) (*helmRelease, error) {
	if r.Frozen {
		return listed, nil
	}
	answer := source.FetchOne(ctx, r.Source, source.Ref{Resource: helmReleases, Namespace: listed.Metadata.Namespace, Name: listed.Metadata.Name})
	if answer.JSON == nil {
		return nil, answer.Err
	}
	h, err := decode(answer.JSON)
	if err != nil {
		return nil, source.Errorf(report.CodeNotChecked, "%v", err)
	}
	if h.release() != listed.release() {
		return nil, nil
	}
	return h, nil
}

// Complete adds to the report of the cluster's scan the releases that are missing, and what was not read.
func (r *Releases) Complete(ctx context.Context, scan *report.Report) {
	cluster := &scan.Clusters[0]
	if cluster.Aborted {
		return
	}
	fail := func(release *report.ReleaseRef, err error) {
		failure := report.Error{
			Code: source.CodeOf(err), Topic: report.TopicDesired, Cluster: cluster.Name, Release: release,
			Message: source.Sentence(fmt.Errorf("what Flux declares was not checked: %w", err)),
		}
		if !slices.Contains(scan.Errors, failure) {
			scan.Errors = append(scan.Errors, failure)
		}
	}
	for _, err := range r.failures {
		fail(nil, err)
	}

	scanned := scan.ReleasesByKey()
	for ref, p := range r.byRelease {
		key := report.ReleaseKey{Cluster: cluster.Name, Release: ref}
		if _, isScanned := scanned[key]; isScanned || !r.lacks(ctx, ref) {
			continue
		}
		if result, err := r.missing(ctx, key, p.unpack()); err != nil {
			fail(&ref, err)
		} else {
			result.AddTo(scan)
		}
	}
	cluster.Scope.Notes = append(cluster.Scope.Notes, r.notes(ctx, scan)...)
}

// notes says which releases and HelmReleases were not compared with each other.
func (r *Releases) notes(ctx context.Context, scan *report.Report) []report.Note {
	var notes []report.Note
	add := func(format string, names []string, kinds ...string) {
		if slices.Sort(names); len(names) > 0 {
			message := fmt.Sprintf(format, display.JoinFirst(slices.Compact(names), 3))
			notes = append(notes, report.Note{Topic: report.TopicDesired, Kinds: kinds, Message: message})
		}
	}
	add("Not compared, for deploying to another cluster: %s.", namesOf(r.remote))
	add("Not compared, for naming the release of another HelmRelease: %s.", namesOf(r.rivals))

	var alone []string
	for _, release := range scan.Releases {
		if release.Deployer == report.Flux && release.Controller == nil {
			alone = append(alone, release.Ref().String())
		}
	}
	unread := slices.Concat(alone, r.unreadInBaseline(scan.Clusters[0].Name))
	switch {
	case len(unread) > 0 && r.listErr != nil && !r.isRemoved(ctx):
		// The kind keeps a baseline's findings from counting as resolved.
		why := strings.ReplaceAll(r.listErr.Error(), "%", "%%")
		add("No HelmRelease was read for %s, so a hotfix with Helm would not show, and what Flux ignores may show as drift: "+why+".", unread, helmReleases.Kind.Kind)
	case len(r.failures) == 0:
		add("Flux deployed %s, but this cluster has no HelmRelease for that, so a hotfix with Helm would not show.", alone)
	}
	return notes
}

// isRemoved reports whether the server is known to have no HelmReleases at any version. A gateway's 404 does not show that.
func (r *Releases) isRemoved(ctx context.Context) bool {
	if !errors.Is(r.listErr, errUnserved) {
		return false
	}
	_, err := r.Source.Resolve(ctx, helmReleases.Kind)
	return errors.Is(err, source.ErrNotFound)
}

// unreadInBaseline returns the releases in scope for which the baseline has a finding from a HelmRelease that was not read now.
func (r *Releases) unreadInBaseline(cluster string) []string {
	if r.Baseline == nil {
		return nil
	}

	var names []string
	for _, f := range r.Baseline.Findings {
		_, isRead := r.byRelease[f.Release]
		isFromFlux := f.Controller != nil && f.Controller.Resource.Kind == helmReleases.Kind.Kind
		if isFromFlux && !isRead && f.Cluster == cluster && r.Scope.Includes(f.Release) {
			names = append(names, f.Release.String())
		}
	}
	return names
}

func namesOf(objects map[report.Resource]bool) []string {
	var names []string
	for o := range objects {
		names = append(names, o.String())
	}
	return names
}
