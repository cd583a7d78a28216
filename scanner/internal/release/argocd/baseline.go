package argocd

import (
	"slices"
	"time"

	"github.com/driftscan/driftscan/report"
)

// memory is what a baseline knew of an Application, whose status forgets much with each commit and each sync. It is zero if that
// is nothing.
type memory struct {
	release *report.Release
	// drift holds the findings above info about whole objects, and that of a hotfix.
	drift []*report.Finding
}

// recall returns what a baseline, which can be nil, knew of each Application that deployed to a cluster.
func recall(baseline *report.Report, cluster string) map[report.ObjectKey]memory {
	if baseline == nil {
		return nil
	}
	isWhole := func(f *report.Finding) bool { return (f.Resource != nil && f.Field == "") || isHotfix(f) }
	drift := map[report.ReleaseKey][]*report.Finding{}
	for i := range baseline.Findings {
		if f := &baseline.Findings[i]; isWhole(f) && f.Severity != report.Info {
			drift[f.ReleaseKey()] = append(drift[f.ReleaseKey()], f)
		}
	}

	all := map[report.ObjectKey]memory{}
	for _, release := range slices.Concat(baseline.Releases, baseline.Unscanned) {
		if release.Cluster == cluster && release.Storage == report.StorageApplication && release.Controller != nil {
			all[release.Controller.Resource.Key()] = memory{release: &release, drift: drift[release.Key()]}
		}
	}
	return all
}

// hasSeen reports whether the baseline shows that an object was deployed. One that it was not sure of is missing at low.
func (m memory) hasSeen(object report.ObjectKey) bool {
	return m.release.Synced(object).Method != "" || slices.ContainsFunc(m.drift, func(f *report.Finding) bool {
		return f.Type == report.TypeMissing && f.Severity != report.Low && f.Resource.Key() == object
	})
}

// hadLostField reports whether the baseline took Argo CD's verdict on an object for drift, and no sync has written the object since.
func (m memory) hadLostField(object report.ObjectKey, now report.SyncedObject) bool {
	return slices.ContainsFunc(m.drift, func(f *report.Finding) bool {
		return f.Check == "object-out-of-sync" && f.Resource.Key() == object && !now.WasWrittenSince(m.release.Synced(object))
	})
}

// hadHotfix reports whether the baseline took the sync that began at some time for a hotfix. The next commit takes the evidence away.
func (m memory) hadHotfix(began time.Time) bool {
	return slices.ContainsFunc(m.drift, func(f *report.Finding) bool { return isHotfix(f) && f.Author().Time.Equal(began) })
}

// hadSettled reports whether the baseline knew a revision to be settled.
func (m memory) hadSettled(revision int) bool {
	return m.release != nil && m.release.Revision == revision && m.release.Controller.Settled
}

func isHotfix(f *report.Finding) bool {
	return f.Type == report.TypeRelease && f.Field == report.FieldRevision
}
