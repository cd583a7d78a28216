package sweep

import (
	"sync"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/secrets"
)

// releaseSecrets holds what it takes to hide a release's secrets by their content, for as long as its objects wait in
// a batch. All of it has been fetched for the comparison anyway, and is looked into only once there is a finding.
type releaseSecrets struct {
	release  *compare.Release
	revision *helmstore.Revision
	objects  []declared.Object
	// desired knows the secrets of the release's entry in git. It can be nil.
	desired *desired.Release
	// declared finds the secrets that the records hold.
	declared *mask.Copies
	// all finds the live ones too, and so is complete only once the release's Secrets have been compared.
	all *mask.Copies

	mutex sync.Mutex
	// undeclared holds the data of the live Secrets, in base64, that the manifest does not.
	undeclared []string
}

func newReleaseSecrets(release *compare.Release, base *helmstore.Revision, objects []declared.Object) *releaseSecrets {
	s := &releaseSecrets{release: release, revision: base.WithOnlySecrets(), objects: objects}
	s.declared = mask.LazyCopies(s.inRecords)
	s.all = s.declared.With(mask.LazyCopies(func() []string {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return s.inData(s.undeclared, s.objects)
	}))
	return s
}

// copiesFor returns what to hide in the findings about one of the release's objects, and takes note of a live Secret.
func (s *releaseSecrets) copiesFor(declaration *declared.Object, live object.Object) *mask.Copies {
	if !declaration.IsSecret() {
		return s.all
	}

	written, _ := declaration.Decode() // the comparison reports one that cannot be read
	var undeclared []string
	for key, value := range field.Get[map[string]any](live.Fields, "data") {
		if encoded, _ := value.(string); encoded != field.Get[string](written.Fields, "data", key) {
			undeclared = append(undeclared, encoded)
		}
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.undeclared = append(s.undeclared, undeclared...)
	return s.declared.With(mask.LazyCopies(func() []string { return s.inData(undeclared, []declared.Object{*declaration}) }))
}

// masker returns a masker under the rules for the release as a whole.
func (s *releaseSecrets) masker() *mask.Masker {
	entry := &s.release.Entry
	release := &policy.Object{Cluster: entry.Cluster, Release: entry.Ref(), Chart: entry.Chart}
	return &mask.Masker{Rules: s.release.Rules, Object: release}
}

// maskedReason returns Helm's reason why a revision failed, masked. It is empty for a nil revision.
func (s *releaseSecrets) maskedReason(failure *helmstore.Revision) string {
	if failure == nil {
		return ""
	}

	masker := s.masker()
	var collector secrets.Collector
	collector.AddRevision(failure, s.objects, masker)
	masker.Copies = collector.Copies().With(s.declared)
	masker.Mode = s.release.Secrets
	return masker.Failure(failure.Info.Description)
}

// inRecords returns the secrets of the compared revision, and what a failed or pending one has put into its Secrets.
func (s *releaseSecrets) inRecords() []string {
	var collector secrets.Collector
	collector.AddRevision(s.revision, s.objects, s.masker())
	if s.desired != nil {
		s.desired.AddSecrets(&collector)
	}

	for _, o := range s.objects {
		if !o.IsSecret() {
			continue
		}
		versions, _ := s.release.InNewerRevisions(o.Resource(true)) // it reports its own failure
		for _, version := range versions {
			if version != nil {
				collector.AddSecret(version.JSON)
			}
		}
	}
	return collector.Secrets()
}

// inData returns the secrets in some live data, but for those that are names of the objects.
func (s *releaseSecrets) inData(data []string, objects []declared.Object) []string {
	if len(data) == 0 {
		return nil
	}
	var collector secrets.Collector
	collector.AddValues(nil, s.masker())
	collector.AddNames(s.revision.Namespace, objects...)
	collector.AddData(data...)
	return collector.Secrets()
}
