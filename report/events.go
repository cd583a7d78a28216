package report

import (
	"cmp"
	"slices"
	"time"
)

// MaxEvents is the largest number of events that a report holds.
const MaxEvents = 100_000

// Event is something that Helm did to a release. A report inherits its baseline's, and keeps them as long as its History.
type Event struct {
	Type    EventType  `json:"type"`
	Cluster string     `json:"cluster"`
	Release ReleaseRef `json:"release"`
	// Revision is the revision that Helm made. For an uninstall it is the last one that was seen.
	Revision int `json:"revision"`
	// Skipped counts the revisions just before it that have no event: they failed, were pruned, or were not read.
	Skipped int `json:"skipped,omitempty"`
	// Time is zero if neither a record nor an audit log tells it.
	Time   time.Time `json:"time,omitzero"`
	Labels Labels    `json:"labels,omitempty"`
	// User is from an audit log: the impersonated user if there is one, and Impersonator then the real one.
	User         string `json:"user,omitempty"`
	Impersonator string `json:"impersonator,omitempty"`
	// Window is when an uninstall can have happened.
	Window Window `json:"window,omitzero"`
	// FirstSeen is the start of the scan that noticed the event. Known says that the baseline had it already.
	FirstSeen time.Time `json:"firstSeen,omitzero"`
	Known     bool      `json:"known,omitempty"`
}

// NewEvents returns what Helm did since the baseline.
//
// A scan reads up to ten new revisions of each release, and only if it was given the baseline. Otherwise several deploys are one
// event. A release that was installed and uninstalled between two scans has none.
func (r *Report) NewEvents() []Event {
	return slices.DeleteFunc(slices.Clone(r.Events), func(e Event) bool { return e.Known })
}

// eventKey is the same for an event in every report that has it.
type eventKey struct {
	release  ReleaseKey
	kind     EventType
	revision int
	// at tells apart the revisions that have one number, and is in Unix nanoseconds.
	at int64
}

func (e Event) key() eventKey {
	at := cmp.Or(e.Time, e.FirstSeen)
	if e.Type == Uninstalled {
		at = e.FirstSeen // only the reports that were given an audit log have its time
	}
	return eventKey{release: e.ReleaseKey(), kind: e.Type, revision: e.Revision, at: at.UnixNano()}
}

// settleEvents removes repeats, which a merge of reports with one baseline has, and the oldest events past MaxEvents.
// The events of one release stay in their order.
func (r *Report) settleEvents() {
	slices.SortStableFunc(r.Events, func(a, b Event) int {
		return cmp.Or(compareReleases(a.ReleaseKey(), b.ReleaseKey()), a.FirstSeen.Compare(b.FirstSeen))
	})

	places := make(map[eventKey]int, len(r.Events))
	distinct := r.Events[:0]
	for _, e := range r.Events {
		i, isRepeat := places[e.key()]
		if !isRepeat {
			places[e.key()] = len(distinct)
			distinct = append(distinct, e)
			continue
		}

		first := &distinct[i]
		first.Known = first.Known && e.Known
		if first.User == "" {
			first.User, first.Impersonator, first.Time = e.User, e.Impersonator, cmp.Or(e.Time, first.Time)
		}
	}
	r.Events = distinct

	if excess := len(r.Events) - MaxEvents; excess > 0 {
		byAge := slices.SortedFunc(slices.Values(r.Events), func(a, b Event) int { return a.FirstSeen.Compare(b.FirstSeen) })
		r.forgetEvents(byAge[excess-1].FirstSeen)
	}
}

// forgetEvents drops the events of earlier scans up to a time, from which on the history is then whole.
func (r *Report) forgetEvents(limit time.Time) {
	r.Events = slices.DeleteFunc(r.Events, func(e Event) bool { return e.Known && !e.FirstSeen.After(limit) })
	if !r.HistorySince.IsZero() && r.HistorySince.Before(limit) {
		r.HistorySince = limit.Truncate(time.Second)
	}
}

// EventType says what Helm did.
type EventType string

// The types of event. An operation that failed is reported as a finding, and not as an event.
const (
	Installed   EventType = "installed"
	Upgraded    EventType = "upgraded"
	RolledBack  EventType = "rolled-back"
	Uninstalled EventType = "uninstalled"
)

// events returns the events that the baseline and the report have already, and then what Helm did since the baseline. A first
// scan has none.
func (c baselineDiff) events() []Event {
	var events []Event
	for _, earlier := range []*Report{c.baseline, c.report} {
		for _, e := range earlier.Events {
			e.FirstSeen, e.Known = cmp.Or(e.FirstSeen, earlier.StartedAt), true
			events = append(events, e)
		}
	}

	// A report that was compared with a baseline before has dated its uninstalls then.
	uninstalledAt := map[ReleaseKey]time.Time{}
	for _, e := range c.report.Events {
		if e.Type == Uninstalled && e.FirstSeen.After(c.baseline.StartedAt) {
			uninstalledAt[e.ReleaseKey()] = e.FirstSeen
		}
	}

	for key, before := range c.before {
		if c.wasUninstalled(before) {
			e := c.newEvent(before, Deploy{Type: Uninstalled, Revision: before.Revision})
			e.FirstSeen, e.Window = cmp.Or(uninstalledAt[key], e.FirstSeen), c.uninstallWindow(before)
			events = append(events, e)
		}
	}

	for _, now := range c.coverage.releases {
		last := orZero(c.before[now.Key()]).ComparedRevision
		for _, deploy := range c.deploysSinceBaseline(now) {
			e := c.newEvent(now, deploy)
			if last > 0 && e.Type != Installed {
				e.Skipped = max(0, e.Revision-last-1)
			}
			events, last = append(events, e), e.Revision
		}
	}
	return events
}

func (c baselineDiff) newEvent(release *Release, deploy Deploy) Event {
	return Event{
		Type:         deploy.Type,
		Cluster:      release.Cluster,
		Release:      release.Ref(),
		Revision:     deploy.Revision,
		Time:         deploy.Time,
		Labels:       orZero(release.Labels),
		User:         deploy.User,
		Impersonator: deploy.Impersonator,
		FirstSeen:    c.report.StartedAt,
	}
}

// uninstallWindow returns when a release of the baseline can have been uninstalled: after it was last known to exist, and
// before the end of this scan.
func (c baselineDiff) uninstallWindow(before *Release) Window {
	about := &Finding{Cluster: before.Cluster, Release: before.Ref()}
	w := Window{NotBefore: cmp.Or(orZero(before.Record).CreatedAt, before.DeployedAt), NotAfter: c.report.ScanWindow(about).NotAfter}
	if c.baselineCoverage.releases[before.Key()] != nil {
		w.NotBefore = cmp.Or(c.baseline.ScanWindow(about).NotBefore, w.NotBefore)
	}
	return w
}

// wasUninstalled reports whether a release of the baseline has been uninstalled, even if it was then installed again.
func (c baselineDiff) wasUninstalled(before *Release) bool {
	now := c.coverage.releases[before.Key()]
	if now == nil {
		return c.coverage.isUninstalled(before)
	}
	return before.wasRead() && now.wasRead() && wasReinstalled(before, now)
}

// deploysSinceBaseline returns the deploys of a release that the baseline had not seen, oldest first.
func (c baselineDiff) deploysSinceBaseline(now *Release) []Deploy {
	before := c.before[now.Key()]
	switch {
	case !now.wasRead():
		return nil
	case before == nil:
		return c.deploysOfNewRelease(now)
	case !before.wasRead():
		return c.deploysDatedAfterBaseline(now)
	case wasReinstalled(before, now):
		return deploysSinceInstall(now)
	case now.ComparedRevision < before.ComparedRevision:
		// The records were restored from a backup, or the newer ones were deleted.
		return []Deploy{{Type: RolledBack, Revision: now.ComparedRevision}}
	case isSameDeploy(before, now):
		return nil
	default:
		return slices.DeleteFunc(deploysOf(now), func(d Deploy) bool {
			return d.Revision <= before.ComparedRevision && d.Revision != now.ComparedRevision
		})
	}
}

// deploysOfNewRelease is deploysSinceBaseline for a release that the baseline does not list.
func (c baselineDiff) deploysOfNewRelease(now *Release) []Deploy {
	wasAbsent := c.baselineCoverage.coversRelease(now)
	installedAt := orZero(now.Record).InstalledAt
	wasInstalledEarlier := !installedAt.IsZero() && installedAt.Before(c.baselineTime(now))

	switch {
	case wasAbsent && wasInstalledEarlier:
		// A rollback can bring back a release that was uninstalled with its history kept.
		return deploysOf(now)
	case wasAbsent || c.isAfterBaseline(now, installedAt):
		return deploysSinceInstall(now)
	default:
		return c.deploysDatedAfterBaseline(now)
	}
}

// deploysDatedAfterBaseline picks deploys by their time alone, for a release that the baseline did not read.
func (c baselineDiff) deploysDatedAfterBaseline(now *Release) []Deploy {
	return slices.DeleteFunc(deploysOf(now), func(d Deploy) bool { return !c.isAfterBaseline(now, d.Time) })
}

// isAfterBaseline reports whether there was a baseline, and a time in a release's record is after the start of its scan.
func (c baselineDiff) isAfterBaseline(release *Release, at time.Time) bool {
	began := c.baselineTime(release)
	return !began.IsZero() && at.After(began)
}

// baselineTime returns when the baseline's scan of a release's cluster began, by the server's clock if it has that.
func (c baselineDiff) baselineTime(release *Release) time.Time {
	for _, scan := range c.baseline.scansOf(release.Cluster) {
		if scan.ServerClock {
			return scan.ScannedAt
		}
	}
	return c.baseline.StartedAt
}

// deploysOf returns a copy of a release's deploys.
func deploysOf(release *Release) []Deploy {
	return slices.Clone(orZero(release.Record).Deploys)
}

// deploysSinceInstall returns the last install of a release, and the known deploys after it.
func deploysSinceInstall(release *Release) []Deploy {
	deploys := deploysOf(release)
	for i, d := range slices.Backward(deploys) {
		if d.Type == Installed {
			return deploys[i:]
		}
	}

	// The scan did not read the install's own record.
	install := Deploy{Type: Installed, Revision: 1, Time: orZero(release.Record).InstalledAt}
	later := slices.DeleteFunc(deploys, func(d Deploy) bool { return d.Revision == 1 })
	return append([]Deploy{install}, later...)
}

// isSameDeploy reports whether two scans of a release compared the very same revision, and not only the same number.
//
// Whoever can rewrite a record can change the times inside it too, so what the API server says of the record comes first.
func isSameDeploy(before, now *Release) bool {
	if before.ComparedRevision != now.ComparedRevision {
		return false
	}

	then, record := orZero(before.Record), orZero(now.Record)
	haveUIDs := then.UIDHash != "" && record.UIDHash != ""
	switch {
	case then.hasDigest() && sameDigest(then.ManifestDigest, record.ManifestDigest):
		return true
	case haveUIDs && then.UIDHash == record.UIDHash:
		return true
	case haveUIDs:
		// The record was created again. A deploy would have put the time of that into it.
		return now.DeployedAt.Equal(before.DeployedAt) && record.CreatedAt.Sub(then.CreatedAt) > time.Second
	case now.DeployedAt.Equal(before.DeployedAt):
		return true
	default:
		isSameInstall := !record.InstalledAt.IsZero() && record.InstalledAt.Equal(then.InstalledAt)
		return isSameInstall && !record.CreatedAt.After(cmp.Or(then.CreatedAt, before.DeployedAt.Add(time.Second)))
	}
}

// wasReinstalled reports whether a release was uninstalled and installed again between two scans.
func wasReinstalled(before, now *Release) bool {
	if isSameDeploy(before, now) {
		return false
	}

	installedBefore := orZero(before.Record).InstalledAt
	installedNow := orZero(now.Record).InstalledAt
	if !installedBefore.IsZero() && !installedNow.Equal(installedBefore) {
		return true
	}
	if !before.DeployedAt.IsZero() && installedNow.After(before.DeployedAt) {
		return true
	}

	// Revision 1 is a new install, unless the same install had reached a later revision. Then it comes from a backup.
	isFromBackup := !installedBefore.IsZero() && before.ComparedRevision > 1
	return now.ComparedRevision == 1 && !isFromBackup
}
