package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftscan/driftscan/report"
)

// This file names the users behind deploys and uninstalls, by their writes to Helm's records.

// maxSkew is how far the time inside a record, which is by the clock of whoever ran Helm, can be from the record's creation.
const maxSkew = time.Hour

// deed is a deploy or an uninstall that has no user yet.
type deed struct {
	isUninstall bool
	revision    int
	// window holds the writes that can belong to it, and began is when a deploy did.
	window span
	began  time.Time
	// writes holds those to the release's records, and removals the deletions of its namespace or its Application.
	writes, removals []recordWrite
	name             func(recordWrite)
}

type recordWrite struct {
	at       time.Time
	verb     string
	revision int
	actor    actor
}

// deeds finds the deeds that a write concerns. A release's are under its namespace and its name, with no resource.
type deeds map[objectRef][]*deed

// newDeeds returns the deeds behind a report's events. It adds the deploys in its releases' records, of which a later
// comparison with a baseline can make events.
func newDeeds(r, baseline *report.Report) deeds {
	all := deeds{}
	add := func(release report.ReleaseRef, d *deed) {
		key := objectRef{Namespace: release.Namespace, Name: release.Name}
		all[key] = append(all[key], d)
	}
	// records holds those that are still there, and applications the releases that never had one.
	records := map[report.ReleaseRef]*report.Record{}
	applications := map[report.ReleaseRef]*report.Controller{}
	for _, release := range slices.Concat(baseline.Unscanned, baseline.Releases, r.Releases) {
		if release.Storage == report.StorageApplication && release.Cluster == r.Clusters[0].Name {
			applications[release.Ref()] = cmp.Or(release.Controller, &report.Controller{})
		}
	}

	for _, release := range r.Releases {
		if release.Record == nil || applications[release.Ref()] != nil {
			continue
		}
		records[release.Ref()] = release.Record
		for i, deploy := range release.Record.Deploys {
			target := &release.Record.Deploys[i]
			d := newDeploy(deploy, release.Record, r.StartedAt)
			d.name = func(w recordWrite) { target.User, target.Impersonator = w.actor.user, w.actor.impersonator }
			add(release.Ref(), d)
		}
	}

	for i, e := range r.Events {
		if e.User != "" || e.Cluster != r.Clusters[0].Name {
			continue
		}
		seen := cmp.Or(e.FirstSeen, r.StartedAt)
		d := &deed{isUninstall: true, revision: e.Revision, window: span{first: e.Window.NotBefore, last: cmp.Or(e.Window.NotAfter, seen)}}
		if e.Type != report.Uninstalled {
			d = newDeploy(report.Deploy{Revision: e.Revision, Time: e.Time}, records[e.Release], seen)
		}
		target := &r.Events[i]
		d.name = func(w recordWrite) {
			target.User, target.Impersonator = w.actor.user, w.actor.impersonator
			target.Time = cmp.Or(target.Time, w.at.UTC().Truncate(time.Second))
		}

		remover := objectRef{Resource: "namespaces", Name: e.Release.Namespace}
		switch application := applications[e.Release]; {
		case d.window.first.IsZero() || (application != nil && application.Hub != ""):
			continue
		case application != nil:
			remover = objectRef{APIGroup: "argoproj.io", Resource: "applications", Namespace: application.Resource.Namespace, Name: application.Resource.Name}
		default:
			add(e.Release, d)
		}
		if d.isUninstall {
			all[remover] = append(all[remover], d)
		}
	}
	return all
}

// newDeploy returns the deed of a deploy that a scan saw at some time. record is the release's, and can be nil.
func newDeploy(deploy report.Deploy, record *report.Record, seen time.Time) *deed {
	d := &deed{revision: deploy.Revision, began: deploy.Time}
	if deploy.Time.IsZero() {
		return d
	}

	isDeploy := func(other report.Deploy) bool {
		return other.Revision == deploy.Revision && other.Time.Equal(deploy.Time)
	}
	if record != nil && !record.CreatedAt.IsZero() && slices.ContainsFunc(record.Deploys, isDeploy) {
		seen = record.CreatedAt // the server's own time for the last of those deploys
	}
	d.window = span{first: deploy.Time.Add(-maxSkew), last: slices.MinFunc([]time.Time{seen.Add(time.Second), deploy.Time.Add(maxSkew)}, time.Time.Compare)}
	return d
}

// dispatch adds a write to the deeds that it can belong to.
func (all deeds) dispatch(e *event) {
	key, revision := e.ObjectRef, 0
	name, isRecord := strings.CutPrefix(key.Name, "sh.helm.release.v1.")
	switch dot := strings.LastIndex(name, ".v"); {
	case isRecord && dot > 0 && key.APIGroup == "" && (key.Resource == "secrets" || key.Resource == "configmaps"):
		key = objectRef{Namespace: key.Namespace, Name: name[:dot]}
		revision, _ = strconv.Atoi(name[dot+len(".v"):])
	case e.Verb != verbDelete:
		return
	case key.Resource == "namespaces":
		key.Namespace = ""
	}
	if len(all[key]) == 0 || e.isDoubtful {
		return
	}

	w := newWrite(e)
	done := recordWrite{at: e.ReceivedAt, verb: e.Verb, revision: revision, actor: w.actor}
	for _, d := range all[key] {
		switch {
		case done.at.Before(d.window.first) || done.at.After(d.window.last.Add(e.slack)) || w.isDryRun():
		case key.Resource != "":
			d.removals = append(d.removals, done)
		case e.Verb == verbPatch: // Helm sends none, and whoever labels a record has not uninstalled it
		case d.isUninstall || (revision == d.revision && (e.Verb == verbCreate || e.Verb == verbDelete)):
			d.writes = append(d.writes, done)
		}
	}
}

// forget drops the writes that were added.
func (all deeds) forget() {
	for _, some := range all {
		for _, d := range some {
			d.writes, d.removals = nil, nil
		}
	}
}

// nameUsers gives each deed the user that the log shows, if it shows one.
func (all deeds) nameUsers(logged stretches) {
	for _, some := range all {
		for _, d := range some {
			slices.SortStableFunc(d.writes, func(a, b recordWrite) int { return a.at.Compare(b.at) })
			find := d.creation
			if d.isUninstall {
				d.dropEarlierInstalls()
				find = d.uninstall
			}
			if w := find(logged); w.actor.user != "" {
				d.name(w)
			}
		}
	}
}

// creation returns the write that created a deploy's record, or the zero value. An earlier install can have had a record of
// the same name, so the log must show that this one was still there when the deploy began.
func (d *deed) creation(logged stretches) (created recordWrite) {
	for _, w := range d.writes {
		switch {
		case w.verb == verbCreate:
			created = w
		case w.at.Before(d.began):
			created = recordWrite{}
		}
	}
	if !logged.cover(created.at, d.began.Truncate(time.Second)) {
		return recordWrite{}
	}
	return created
}

// dropEarlierInstalls drops the writes from before the creation of the record that the baseline saw. The window's start is cut to
// whole seconds, so it can hold the end of an earlier release of the same name.
func (d *deed) dropEarlierInstalls() {
	for i, w := range slices.Backward(d.writes) {
		if w.verb == verbCreate && w.revision == d.revision && w.at.Before(d.window.first.Add(time.Second)) {
			d.writes = d.writes[i:]
			d.removals = slices.DeleteFunc(d.removals, func(removal recordWrite) bool { return removal.at.Before(w.at) })
			return
		}
	}
}

// uninstall returns the write that ended a release, or the zero value. Helm marks the newest record, and then deletes all of
// them unless it is to keep the history. An upgrade deletes records too, but never the newest.
func (d *deed) uninstall(logged stretches) recordWrite {
	newest, hasDeleted := d.revision, false
	var writes []recordWrite
	for _, w := range d.writes {
		if w.verb == verbCreate && w.revision <= newest && hasDeleted {
			break // the release is installed again
		}
		hasDeleted = hasDeleted || w.verb == verbDelete
		if w.revision > newest {
			newest, writes = w.revision, nil
		}
		if w.revision == newest {
			writes = append(writes, w)
		}
	}

	if len(writes) > 0 {
		first, marked, last := writes[0], writes[max(0, len(writes)-2)], writes[len(writes)-1]
		isDeployer := func(w recordWrite) bool { return first.verb == verbCreate && first.actor == w.actor }
		if last.verb == verbDelete {
			// Whoever only deletes the record may be clearing up after someone else.
			if marked.actor == last.actor || isDeployer(marked) {
				return last
			}
			return recordWrite{}
		}
		// An update is the uninstall only if the log goes on to the scan, and has none after it.
		if !isDeployer(last) && len(d.removals) == 0 && marked.actor == last.actor && logged.cover(last.at, d.window.last.Add(-time.Minute)) {
			return last
		}
		// Whoever deletes the namespace may be clearing up too.
		if !isDeployer(last) && len(d.removals) > 0 && d.removals[0].actor != last.actor {
			return recordWrite{}
		}
	}

	if len(d.removals) == 0 || slices.ContainsFunc(d.removals, func(w recordWrite) bool { return w.actor != d.removals[0].actor }) {
		return recordWrite{}
	}
	return d.removals[0]
}
