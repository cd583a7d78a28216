package report

import (
	"cmp"
	"slices"
	"time"
)

// Event is something that Helm did to a release since the baseline.
type Event struct {
	Type    EventType  `json:"type"`
	Cluster string     `json:"cluster"`
	Release ReleaseRef `json:"release"`
	// Revision is the one that was made. For an uninstall it is the last that was seen.
	Revision int `json:"revision"`
	// Time is zero where no record is left to tell.
	Time   time.Time `json:"time,omitzero"`
	Labels Labels    `json:"labels,omitempty"`
}

// EventType says what Helm did.
type EventType string

// An operation that failed is no event, but a finding.
const (
	Installed   EventType = "installed"
	Upgraded    EventType = "upgraded"
	RolledBack  EventType = "rolled-back"
	Uninstalled EventType = "uninstalled"
)

// Record is what a later scan needs to know of Helm's record of a release.
type Record struct {
	// InstalledAt is when the first revision was deployed.
	InstalledAt time.Time `json:"installedAt,omitzero"`
	// DeployID tells two revisions apart that have one number, as after an uninstall and an install.
	DeployID string `json:"deployId"`
	// ManifestDigest changes with the compared revision's manifest. It confirms no guess at a secret.
	ManifestDigest string `json:"manifestDigest"`
	// OriginalDigest is the first that was seen for that revision, if it is another.
	OriginalDigest string `json:"originalDigest,omitempty"`
	// Deploys holds the compared revision, after any that the scan read because its baseline had not seen them.
	Deploys []Deploy `json:"deploys"`
}

// Deploy is an operation of Helm's that succeeded.
type Deploy struct {
	Type     EventType `json:"type"`
	Revision int       `json:"revision"`
	Time     time.Time `json:"time,omitzero"`
}

// wasRead reports whether the scan got as far as the content of the release's record.
func (r *Release) wasRead() bool { return r.Chart != "" || !r.DeployedAt.IsZero() }

// isSameDeploy reports whether two sights of a release are of one revision. The first release kept no Record.
func isSameDeploy(before, now *Release) bool {
	if before.Record != nil && now.Record != nil {
		return before.ComparedRevision == now.ComparedRevision && before.Record.DeployID == now.Record.DeployID
	}
	return before.ComparedRevision == now.ComparedRevision && before.DeployedAt.Equal(now.DeployedAt)
}

// wasReinstalled reports whether a release was uninstalled and installed again between two sights of it.
func wasReinstalled(before, now *Release) bool {
	installedAt := orZero(now.Record).InstalledAt
	if isSameDeploy(before, now) {
		return false
	}
	earlier := orZero(before.Record).InstalledAt
	if !earlier.IsZero() && !installedAt.Equal(earlier) {
		return true
	}
	// The first revision of the same install, where there was a later one, comes from a backup.
	isRestored := !earlier.IsZero() && before.ComparedRevision > 1
	return (now.ComparedRevision == 1 && !isRestored) || (!before.DeployedAt.IsZero() && installedAt.After(before.DeployedAt))
}

// releaseChanges holds tonight's releases against the last that was known of each.
type releaseChanges struct {
	report, baseline *Report
	checked          coverage
	// before holds the baseline's releases that it read, and those that it carried.
	before map[releaseKey]*Release
}

func compareReleasesWith(baseline, r *Report) releaseChanges {
	c := releaseChanges{report: r, baseline: baseline, checked: newCoverage(r), before: map[releaseKey]*Release{}}
	for _, release := range slices.Concat(baseline.Releases, baseline.Unscanned) {
		release.LastScanned = cmp.Or(release.LastScanned, baseline.StartedAt)
		c.before[release.key()] = &release
	}
	return c
}

// isGone reports whether a release of the baseline is known to be uninstalled.
func (c releaseChanges) isGone(key releaseKey) bool {
	before := c.before[key]
	return before != nil && c.checked.scanned[key] == nil && c.checked.covers(probeFor(before))
}

// probeFor returns a finding that a report covers only if it would list the release.
func probeFor(release *Release) *Finding {
	probe := &Finding{Type: TypeRelease, Severity: Critical, Cluster: release.Cluster, Release: release.Ref()}
	if release.Storage == StorageSQL {
		probe.Storage = StorageSQL
	}
	return probe
}

// unscanned returns the last that was known of each release which tonight's scan did not read.
func (c releaseChanges) unscanned() (releases []Release) {
	for key, before := range c.before {
		now := c.checked.scanned[key]
		if before.wasRead() && !c.isGone(key) && (now == nil || !now.wasRead()) {
			carried := *before
			carried.Coverage = nil
			releases = append(releases, carried)
		}
	}
	return releases
}

// events returns what Helm did since the baseline. There are none on the first night.
func (c releaseChanges) events() (events []Event) {
	add := func(release *Release, deploys ...Deploy) {
		for _, d := range deploys {
			events = append(events, Event{
				Type: d.Type, Cluster: release.Cluster, Release: release.Ref(), Revision: d.Revision, Time: d.Time, Labels: orZero(release.Labels),
			})
		}
	}

	for key, before := range c.before {
		now := c.checked.scanned[key]
		if c.isGone(key) || (now != nil && now.wasRead() && before.wasRead() && wasReinstalled(before, now)) {
			add(before, Deploy{Type: Uninstalled, Revision: before.Revision})
		}
	}

	earlier := newCoverage(c.baseline)
	for key, now := range c.checked.scanned {
		before := c.before[key]
		switch {
		case !now.wasRead():
		case before == nil && earlier.covers(probeFor(now)) && c.wasInstalledBefore(now):
			// A rollback can bring back a release that was uninstalled with its history kept.
			add(now, deploysOf(now)...)
		case before == nil && (earlier.covers(probeFor(now)) || c.isSinceBaseline(orZero(now.Record).InstalledAt)):
			add(now, deploysSinceInstall(now)...)
		case before == nil || !before.wasRead():
			// The baseline did not look, so only the clock tells.
			add(now, slices.DeleteFunc(deploysOf(now), func(d Deploy) bool { return !c.isSinceBaseline(d.Time) })...)
		case wasReinstalled(before, now):
			add(now, deploysSinceInstall(now)...)
		case now.ComparedRevision < before.ComparedRevision:
			// Its records were restored from a backup, or the newer ones deleted.
			add(now, Deploy{Type: RolledBack, Revision: now.ComparedRevision})
		case !isSameDeploy(before, now):
			add(now, slices.DeleteFunc(deploysOf(now), func(d Deploy) bool {
				return d.Revision <= before.ComparedRevision && d.Revision != now.ComparedRevision
			})...)
		}
	}
	return events
}

func (c releaseChanges) wasInstalledBefore(release *Release) bool {
	installedAt := orZero(release.Record).InstalledAt
	return !installedAt.IsZero() && installedAt.Before(c.baseline.StartedAt)
}

func (c releaseChanges) isSinceBaseline(at time.Time) bool {
	return !c.baseline.StartedAt.IsZero() && at.After(c.baseline.StartedAt)
}

// deploysOf returns a copy of a release's deploys. Of one without a Record, all that is known is its revision.
func deploysOf(release *Release) []Deploy {
	if release.Record != nil {
		return slices.Clone(release.Record.Deploys)
	}
	return []Deploy{{Type: Upgraded, Revision: release.ComparedRevision, Time: release.DeployedAt}}
}

// deploysSinceInstall returns the last install of a release, and the deploys after it that are known.
func deploysSinceInstall(release *Release) []Deploy {
	deploys := deploysOf(release)
	for i, d := range slices.Backward(deploys) {
		if d.Type == Installed {
			return deploys[i:]
		}
	}
	install := Deploy{Type: Installed, Revision: 1, Time: orZero(release.Record).InstalledAt}
	return append([]Deploy{install}, slices.DeleteFunc(deploys, func(d Deploy) bool { return d.Revision == 1 })...)
}

// resolutionOf says what ended a finding.
func (c releaseChanges) resolutionOf(f *Finding) Resolution {
	key := releaseKey{f.Cluster, f.Release}
	before := c.before[key]
	now := c.checked.scanned[key]
	switch {
	case before == nil && now != nil:
		return ResolvedByDeploy
	case before == nil || (now != nil && !before.wasRead()):
		return ResolvedByRestore
	case now == nil || wasReinstalled(before, now):
		return ResolvedByUninstall
	case !isSameDeploy(before, now) || before.Status != now.Status:
		return ResolvedByDeploy
	default:
		return ResolvedByRestore
	}
}
