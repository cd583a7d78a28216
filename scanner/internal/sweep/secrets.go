package sweep

import (
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/object"
)

// learnRecords gives the release's masker the compared revision, and what a failed or pending one holds.
func (o *outcome) learnRecords(base *helmstore.Revision, objects []declared.Object) {
	revision, failure := base.WithOnlySecrets(), o.Failure
	o.Masker.Learn(func(known *mask.Known) {
		known.AddRevision(revision, objects)
		if failure != nil {
			known.AddRevision(failure, nil)
		}

		for _, declaration := range objects {
			if !declaration.IsSecret() {
				continue
			}
			versions, _ := o.InNewerRevisions(declaration.Resource(true)) // it reports its own failure
			for _, version := range versions {
				if version != nil {
					known.AddSecret(version.JSON)
				}
			}
		}
	})
}

// learnLiveSecret gives the release's masker the data of a live Secret that its manifest lacks.
func (o *outcome) learnLiveSecret(declaration *declared.Object, live object.Object) {
	written, _ := declaration.Decode() // the comparison reports one that cannot be read

	var undeclared []string
	for key, value := range field.Get[map[string]any](live.Fields, "data") {
		if encoded, _ := value.(string); encoded != field.Get[string](written.Fields, "data", key) {
			undeclared = append(undeclared, encoded)
		}
	}
	if len(undeclared) > 0 {
		o.Masker.LearnLive(undeclared)
	}
}

// maskedReason returns Helm's reason why the newest revision failed, masked. It is empty if that did not fail.
func (o *outcome) maskedReason() string {
	if o.Failure == nil {
		return ""
	}
	return o.Masker.Values().Failure(o.Failure.Info.Description)
}
