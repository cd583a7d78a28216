package preview

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired/flux"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/preview/internal/plan"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// deployedRevision stands, in place of a revision's number, for the revision that is deployed.
const deployedRevision = 0

// records holds the history of one release, and the connections through which its revisions are read.
type records struct {
	plan.Cluster
	// history is empty if the release was never installed.
	history helmstore.History

	// helmReleases reads the release's HelmRelease, if it has one, on first use.
	helmReleases func() *flux.Releases
}

// teach gives a masker the secrets of a revision, with those that Flux took from Secrets.
func (r *records) teach(ctx context.Context, masker *mask.Masker, revision *helmstore.Revision, objects []declared.Object) {
	masker.Learn(func(known *mask.Known) {
		known.AddRevision(revision, objects)
		r.helmReleases().AddSecrets(ctx, revision, known)
	})
}

// read returns the revision with a number, or deployedRevision, and the objects of its manifest. The history must not be
// empty.
func (r *records) read(ctx context.Context, number int) (*helmstore.Revision, []declared.Object, error) {
	record, err := r.find(number)
	if err != nil {
		return nil, nil, err
	}

	revision, err := r.Store.Load(ctx, record)
	if err != nil {
		return nil, nil, fmt.Errorf("release %s: %w", record.Release, err)
	}
	objects, err := declared.Manifest(revision, new(object.ManifestParser))
	if err != nil {
		return nil, nil, fmt.Errorf("release %s: %w", record.Release, err)
	}
	return revision, objects, nil
}

// readAhead starts to load the revision with a number, or deployedRevision, if there is one.
func (r *records) readAhead(ctx context.Context, number int) {
	if record, err := r.find(number); err == nil {
		r.Client.Ahead(func() { _, _ = r.Store.Load(ctx, record) })
	}
}

// find returns the record of the revision with a number, or of deployedRevision.
func (r *records) find(number int) (helmstore.Record, error) {
	newest := r.history.Newest()
	if number == deployedRevision {
		if !r.history.IsInstalled() {
			return helmstore.Record{}, fmt.Errorf(
				"release %s is uninstalled; give --revision to compare with its history, which ends at %d",
				newest.Release, newest.Revision)
		}
		return r.history.Base(), nil
	}

	for _, record := range r.history {
		if record.Revision == number {
			return record, nil
		}
	}
	return helmstore.Record{}, fmt.Errorf("release %s has no revision %d; its history runs from %d to %d",
		newest.Release, number, r.history[0].Revision, newest.Revision)
}

// describeRevision returns a revision as a result names it.
func describeRevision(revision *helmstore.Revision) result.Revision {
	return result.Revision{
		Revision:     revision.Record.Revision,
		Chart:        revision.Chart.Metadata.Name,
		ChartVersion: revision.Chart.Metadata.Version,
	}
}

// checkRecordSize refuses a revision that no Secret or ConfigMap can hold. It encodes the record as Helm does:
// https://github.com/helm/helm/blob/v3.22.1/pkg/storage/driver/util.go
// The manifest goes in as JSON and not as the chart's text, so a tenth of its share is taken to be uncertain.
func (u *upgrade) checkRecordSize(r *rendering) {
	const limit = corev1.MaxSecretSize
	record := release.Release{Chart: r.job.Chart, Config: r.job.Given}
	for _, hook := range r.output.Hooks {
		record.Hooks = append(record.Hooks, &release.Hook{Path: hook.Path, Manifest: hook.Manifest})
	}
	bare, _ := json.Marshal(record) // Helm has read all of it from YAML

	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	sizeWith := func(content []byte) int {
		_, _ = packer.Write(content) // a buffer takes every write
		_ = packer.Flush()
		return base64.StdEncoding.EncodedLen(packed.Len())
	}
	var manifest []byte
	for _, o := range r.output.Objects {
		manifest = append(manifest, o.JSON...)
	}
	if u.Storage == report.StorageSQL || len(bare)+len(manifest) < limit/2 {
		return
	}

	const advice = "It holds the manifest and every file of the chart: list in .helmignore those that no template reads."
	bareSize := sizeWith(bare)
	size := sizeWith(manifest)
	switch margin := (size - bareSize) / 10; {
	case size-margin > limit:
		u.recorder.RefuseOperation(result.ReasonInvalid, "Helm's record would have about %d KiB, and can have 1024. %s", size>>10, advice)
	case size+margin > limit:
		u.recorder.Warn("Helm's record would have about %d KiB, and may be over its limit of 1024. %s", size>>10, advice)
	}
}
