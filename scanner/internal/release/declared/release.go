// Package declared says what a release should hold, and how its deployer's work on it stands. It makes that of Helm's records: the
// objects of the manifest, of the crds folder and of the hooks. Package argocd makes it of an Application.
//
// [New] starts a [Release] from the records' metadata, and [Release.Read] returns its [Contents].
// Package compare learns of a deployer only through these. The package looks at no live object, and renders no chart.
package declared

import (
	"context"
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

const (
	// LongPending is when a pending operation is taken for a stuck one. Helm's own timeout is five minutes by default.
	LongPending = 30 * time.Minute
	// maxOtherRevisions is Helm's own default for the length of a history.
	maxOtherRevisions = 10
)

// Release is what is known of a release besides its objects.
type Release struct {
	// Entry is the release as a report lists it, without its state.
	Entry report.Release

	// IsUnsettled says that the newest revision failed or is pending.
	IsUnsettled bool
	// IsInProgress says that the newest revision is pending, and too recent to be called stuck.
	IsInProgress bool
	// IsUnfinished says that Helm never finished applying the compared revision, or has begun to uninstall it.
	IsUnfinished bool

	// Newer holds the failed and pending records after the compared one, and Older those before it: ten at most of each.
	Newer, Older helmstore.History
	// IsPruned says that Older does not reach back to the first revision.
	IsPruned bool

	// Writers holds the field managers under which the release is deployed. For Helm, those are the ones that wrote the records.
	Writers []string
	// EndedAt is when Helm ended its last operation. It is zero if that is not known, or pending.
	EndedAt time.Time
	// RestoredFrom is the namespace that the release was installed into, if it has since been restored into another.
	RestoredFrom string

	// Notes holds the annotations that the deployer puts on each object, beyond those of the manifest.
	Notes map[string]string

	// Exemptions holds what the deployer has been told to overlook.
	Exemptions []Exemption
	// MayOverlookMore says that some of those could not be read.
	MayOverlookMore bool

	// ChecksumKeys holds secrets under which a finding's hidden values can be hashed. The first is the current one.
	ChecksumKeys []string

	// scannedAt is the time by which a pending operation is recent or stuck.
	scannedAt time.Time
	// oldest is the first record that is still stored.
	oldest helmstore.Record
	// hooks and generated may carry the release's markers, although the manifest does not name them. Each has only its kind,
	// and its name or generateName.
	hooks, generated []report.ObjectKey
}

// New returns what the metadata of a release's records says. Read adds the rest.
func New(scan report.Cluster, history helmstore.History) *Release {
	newest := history.Newest()
	base := history.Base()
	at := slices.IndexFunc(history, func(r helmstore.Record) bool { return r.Revision == base.Revision })

	r := &Release{Newer: latest(history[at+1:]), Older: latest(history[:at]), scannedAt: scan.ScannedAt}
	r.oldest = history[0]
	r.IsPruned = len(r.Older) < base.Revision-1
	for _, record := range history {
		if record.Writer != "" && !slices.Contains(r.Writers, record.Writer) {
			r.Writers = append(r.Writers, record.Writer)
		}
	}

	r.Entry = report.Release{
		Cluster:          scan.Name,
		Namespace:        newest.Release.Namespace,
		Name:             newest.Release.Name,
		TargetNamespace:  newest.Release.Namespace,
		Revision:         newest.Revision,
		Status:           string(newest.Status),
		ComparedRevision: base.Revision,
		Storage:          newest.Storage,
		Deployer:         deployerOf(history),
		Coverage:         &report.Coverage{},
	}
	return r
}

// latest returns the last maxOtherRevisions of a history.
func latest(history helmstore.History) helmstore.History {
	return history[max(0, len(history)-maxOtherRevisions):]
}

// Contents is what a release's records hold. It can be large, and so is kept apart from the Release, which outlives it.
type Contents struct {
	*Release
	// Revision is the compared one. It is nil for a release without a record, which has its Values instead.
	Revision *helmstore.Revision
	Values   func() []map[string]any
	// Declare is set if Objects has only their names so far. It completes them, given each one's live JSON, or nil.
	Declare func(live func(*Object) []byte)
	// Notices holds what there is to report of the release as a whole.
	Notices []Notice
	// Objects holds what the release should hold. The manifest's objects come last, and so count where a name repeats.
	Objects []Object
	// Failure is the newest revision if that failed. It holds only Helm's reason, and what is needed to mask that.
	Failure *helmstore.Revision
}

// Notice is something about a release as a whole, other than the state of its last deploy.
type Notice struct {
	// Path starts with one of the fields that package report names for a release. Fields, which can be nil, holds a value there.
	Path   field.Path
	Fields map[string]any
	// Declared, which can be nil too, holds what should be there.
	Declared map[string]any
	// Message has no text of the Path's or the value's, since it is not masked.
	Message string
	// Manager wrote the value, at WrittenAt, for a User who may be known.
	Manager, User string
	WrittenAt     time.Time
	// IsStandalone says that nothing else declares the object which holds the value.
	IsStandalone bool
}

// HasRecord reports whether Helm deploys the release, under whatever tool, and so keeps its manifests and marks its objects.
func (r *Release) HasRecord() bool { return r.Entry.Storage != report.StorageApplication }

// Read completes the release from the revision to compare with, and returns that revision with the objects of its manifest.
// If the newest revision is another, Read loads that one too.
func (r *Release) Read(ctx context.Context, store *helmstore.Store, base *helmstore.Revision, parser *object.ManifestParser) (*Contents, error) {
	objects, err := Manifest(base, parser)
	if err != nil {
		return nil, err
	}

	r.Entry.TargetNamespace = base.TargetNamespace()
	r.Entry.Chart = base.Chart.Metadata.Name
	r.Entry.ChartVersion = base.Chart.Metadata.Version
	r.Entry.DeployedAt = base.DeployedAt()
	r.Entry.ServerSide = base.IsServerSide()
	r.Entry.Record = recordOf(base, objects)
	r.Notes = base.Info.Annotations
	r.ChecksumKeys = checksumKeys(base, r.Older)

	newest := base
	if len(r.Newer) > 0 {
		newest, err = store.Load(ctx, r.Newer.Newest())
		if err != nil {
			return nil, err
		}
	}
	r.setStatus(newest)

	contents := &Contents{Release: r, Revision: base, Objects: objects}
	if newest.Status() == helmstore.Failed {
		contents.Failure = newest.WithOnlySecrets()
		contents.Failure.Info = newest.Info
	}

	for _, hook := range slices.Concat(base.Hooks, newest.Hooks) {
		r.hooks = append(r.hooks, report.ObjectKey{Kind: hook.Kind, Name: hook.Name})
	}
	for _, o := range objects {
		if o.IsGenerated {
			r.generated = append(r.generated, report.ObjectKey{Kind: o.Kind.Kind, Name: o.Name})
		}
	}
	return contents, nil
}

// ReadOutsideManifest adds the objects on which Helm puts no markers: those of the crds folder, and those that hooks have left.
func (c *Contents) ReadOutsideManifest(ctx context.Context, store *helmstore.Store, parser *object.ManifestParser) error {
	definitions, unreadable := Definitions(c.Revision, parser)
	c.Skip(unreadable...)
	c.Skip(subchartDefinitions(c.Revision, c.Objects)...)

	err := c.ReadHooks(ctx, store)
	c.Objects = slices.Concat(definitions, c.Objects)
	return err
}

// ReadHooks adds only the objects that hooks have left.
func (c *Contents) ReadHooks(ctx context.Context, store *helmstore.Store) error {
	hooks, err := c.readHooks(ctx, store, c.Revision)
	c.Objects = slices.Concat(hooks, c.Objects)
	return err
}

// Subject returns the release in the form that rules match.
func (r *Release) Subject() policy.Object {
	return policy.Object{Cluster: r.Entry.Cluster, Release: r.Entry.Ref(), Chart: r.Entry.Chart, Revision: r.Entry.Revision}
}

// Skip records parts of the release that cannot be compared. It is not safe for concurrent use.
func (r *Release) Skip(parts ...report.Skipped) {
	r.Entry.Coverage.Skipped = append(r.Entry.Coverage.Skipped, parts...)
}

// SkipObject is Skip for one object.
func (r *Release) SkipObject(object report.Resource, reason string) {
	r.Skip(report.Skipped{Origin: object.Origin, What: object.String(), Resource: &object, Reason: reason})
}

// setStatus sets what the newest revision says of Helm's work on the release.
func (r *Release) setStatus(newest *helmstore.Revision) {
	status := newest.Status()
	r.Entry.Status = string(status)
	r.IsUnsettled = status.IsPending() || status == helmstore.Failed
	r.EndedAt = newest.EndedAt()
	r.IsInProgress = status.IsPending() && r.scannedAt.Sub(newest.BeganAt()).Abs() < LongPending

	wasApplied := status == helmstore.Deployed || status == helmstore.Superseded
	r.IsUnfinished = status == helmstore.Uninstalling || (len(r.Newer) == 0 && !wasApplied)
}

// Manifest returns the objects of a revision's manifest in order.
func Manifest(revision *helmstore.Revision, parser *object.ManifestParser) ([]Object, error) {
	parsed, err := parser.Parse(revision.Manifest)
	// A malformed Secret is an ordinary reason for a revision to fail, but cannot be in one that was deployed.
	if err == nil && revision.Record.Status == helmstore.Deployed {
		err = object.CheckSecrets(parsed)
	}
	if err != nil {
		return nil, revision.Record.Unreadable(err)
	}
	return Objects(parsed, "", OwnerOf(revision)), nil
}

// OwnerOf returns what Helm's markers say on the objects of a revision.
func OwnerOf(revision *helmstore.Revision) object.Owner {
	return object.Owner{TargetNamespace: revision.TargetNamespace(), Name: revision.Record.Release.Name}
}

// Owner returns what the markers of the release's objects say.
func (r *Release) Owner() object.Owner {
	return object.Owner{TargetNamespace: r.Entry.TargetNamespace, Name: r.Entry.Name}
}

// Expects reports whether an object that the manifest does not name belongs to the release all the same. It is a hook
// that the chart marks itself, or the server named it from one of the manifest's generateNames.
func (r *Release) Expects(resource report.Resource, generateName string) bool {
	isHook := slices.Contains(r.hooks, report.ObjectKey{Kind: resource.Kind, Name: resource.Name})
	return isHook || slices.Contains(r.generated, report.ObjectKey{Kind: resource.Kind, Name: generateName})
}
