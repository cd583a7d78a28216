package sweep

import (
	"bytes"
	"sync"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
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
	// copies is complete once all of the release's Secrets have been compared, and so is not for those.
	copies *mask.Copies

	mutex sync.Mutex
	// undeclared holds the data of the live Secrets, in base64, that the manifest does not.
	undeclared []string
}

func newReleaseSecrets(release *compare.Release, base *helmstore.Revision, objects []declared.Object) *releaseSecrets {
	s := &releaseSecrets{release: release, revision: base.WithOnlySecrets(), objects: objects}
	s.copies = mask.LazyCopies(s.all)
	return s
}

// copiesFor returns what to hide in the findings about one of the release's objects, and takes note of a live Secret.
func (s *releaseSecrets) copiesFor(declaration *declared.Object, live object.Object) *mask.Copies {
	if !declaration.IsSecret() {
		return s.copies
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, value := range field.Get[map[string]any](live.Fields, "data") {
		if encoded, _ := value.(string); !bytes.Contains(declaration.JSON, []byte(`"`+encoded+`"`)) {
			s.undeclared = append(s.undeclared, encoded)
		}
	}
	return mask.LazyCopies(s.all)
}

func (s *releaseSecrets) all() []string {
	entry := s.release.Entry
	masker := &mask.Masker{Rules: s.release.Rules, Object: &policy.Object{Cluster: entry.Cluster, Release: entry.Ref(), Chart: entry.Chart}}
	var ledger secrets.Ledger
	ledger.AddRevision(s.revision, s.objects, masker)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	ledger.AddData(s.undeclared...)
	return ledger.Secrets()
}
