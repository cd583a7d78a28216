package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// inquiry gathers the writes that bear on one finding. They can come in any order.
type inquiry struct {
	finding *report.Finding
	// object is what was written to: the finding's own, or Helm's record.
	object report.Resource
	path   field.Path
	// manager is empty where managedFields name nobody.
	manager string
	// The change was made between notBefore and notAfter, of which the first can be zero.
	notBefore, notAfter time.Time

	// undoneAt is the last moment at which the change is known not to have stood.
	undoneAt time.Time
	// existedAt is the last write to an object that is now missing.
	existedAt time.Time
	writes    map[writer]span

	// hasAnswer says that the baseline has named a user or candidates. They stay, unless the change has been made anew.
	hasAnswer bool
	// isRedeployed says that a deploy has undone the change since then.
	isRedeployed bool
}

// writer is the writes of one actor that have one bearing on a finding.
type writer struct {
	actor
	bearing bearing
}

type span struct{ first, last time.Time }

// inquiries holds them by the group and the namespace of their object.
type inquiries map[place][]*inquiry

// place has no name for the writes to a whole collection.
type place struct{ group, namespace, name string }

func newInquiries(r, baseline *report.Report) inquiries {
	releases := map[report.ReleaseRef]report.Release{}
	for _, release := range r.Releases {
		releases[release.Ref()] = release
	}

	all := inquiries{}
	for _, findings := range [][]report.Finding{r.Findings, r.Ignored} {
		for n := range findings {
			f := &findings[n]
			i := newInquiry(f, releases[f.Release])
			if i == nil {
				continue
			}
			i.bound(r, baseline, releases[f.Release])

			at := place{i.object.Group(), i.object.Namespace, i.object.Name}
			all[at] = append(all[at], i)
			if f.Type == report.TypeMissing {
				at.name = ""
				all[at] = append(all[at], i)
			}
		}
	}
	return all
}

// newInquiry returns nil for a finding that no write is behind.
func newInquiry(f *report.Finding, release report.Release) *inquiry {
	author := cmp.Or(f.ChangedBy, &report.Author{})
	if f.Baseline == report.Stale || f.Cause == report.CauseAdmission {
		return nil
	}

	i := &inquiry{finding: f, writes: map[writer]span{}, hasAnswer: author.User != "" || len(f.Candidates) > 0}
	switch {
	case f.Resource != nil:
		i.object = *f.Resource
		i.path = field.Reread(f.Field, f.Path)
		i.manager = author.Manager
		return i
	case release.Storage == report.StorageSecret, release.Storage == report.StorageConfigMap:
		revision := release.ComparedRevision
		if f.Field == "" {
			revision = release.Revision
		}
		name := fmt.Sprintf("sh.helm.release.v1.%s.v%d", release.Name, revision)
		i.object = report.Resource{Kind: string(release.Storage), Namespace: release.Namespace, Name: name}
		return i
	default:
		return nil
	}
}

// bound works out between which times the change was made. A report's times are cut to whole seconds.
func (i *inquiry) bound(r, baseline *report.Report, release report.Release) {
	f := i.finding
	i.notAfter = endOf(r)
	if f.Baseline == report.Unchanged && baseline != nil && !i.hasAnswer {
		i.notAfter = endOf(baseline)
	}
	if written := lastWrite(f); i.manager != "" && !written.IsZero() && written.Before(i.notAfter) {
		i.notAfter = written.Add(time.Second)
	}

	// A deploy puts declared values back, except that Helm 3 leaves a custom resource as it is.
	isDeclared := f.Type == report.TypeChanged || f.Type == report.TypeRemoved
	isMerged := release.ServerSide || !strings.Contains(i.object.Group(), ".")
	if isDeclared && isMerged && i.object.Origin == "" && release.DeployedAt.Before(i.notAfter) {
		i.notBefore = release.DeployedAt
	}

	if baseline != nil && i.hasAnswer {
		i.isRedeployed = !i.notBefore.Before(baseline.StartedAt)
		i.notBefore = slices.MaxFunc([]time.Time{i.notBefore, baseline.StartedAt}, time.Time.Compare)
	}
	if baseline != nil && f.Baseline == report.Changed && f.Redacted {
		i.suspectStill(baseline)
	}

	isFresh := f.Baseline == report.Changed || (f.Baseline == report.New && f.FirstSeen.Equal(r.StartedAt))
	wasChecked := baseline != nil && slices.ContainsFunc(baseline.Releases, func(before report.Release) bool {
		return before.Cluster == f.Cluster && before.Ref() == f.Release && before.State != report.Incomplete
	})
	// A record is the same all along when it is git that has moved.
	if isFresh && wasChecked && !f.IsAgainstDesired() && baseline.StartedAt.After(i.notBefore) && baseline.StartedAt.Before(i.notAfter) {
		i.notBefore = baseline.StartedAt
	}
}

// suspectStill keeps the baseline's users in question. A masked value counts as changed after any write by its manager, which
// may have been to another field.
func (i *inquiry) suspectStill(baseline *report.Report) {
	f := i.finding
	for _, before := range baseline.Findings {
		if before.ID != f.ID || digest.Of(nil, before.Actual) != digest.Of(nil, f.Actual) {
			continue
		}
		by := cmp.Or(before.ChangedBy, &report.Author{})
		at := span{first: by.Time, last: by.Time}
		if by.User != "" {
			i.writes[writer{actor{by.User, by.Impersonator}, mayMake}] = at
		}
		for _, user := range before.Candidates {
			i.writes[writer{actor{user: user}, mayMake}] = at
		}
	}
}

// lastWrite returns the time that managedFields give for a finding.
func lastWrite(f *report.Finding) time.Time {
	by := cmp.Or(f.ChangedBy, &report.Author{})
	if by.User != "" {
		return by.LastWrite
	}
	return by.Time
}

func endOf(r *report.Report) time.Time {
	return r.StartedAt.Add(time.Second + time.Duration(r.DurationSeconds*float64(time.Second)))
}

// about returns the inquiries into the object of an event.
func (all inquiries) about(e *event) []*inquiry {
	ref := e.ObjectRef
	// The server files a namespace under itself.
	if ref.APIGroup == "" && ref.Resource == "namespaces" {
		ref.Namespace = ""
	}
	if ref.Name == "" && e.Verb != verbDeleteAll {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all[place{ref.APIGroup, ref.Namespace, ref.Name}]), func(i *inquiry) bool {
		return !isPluralOf(ref.Resource, i.object.Kind)
	})
}

// isPluralOf reports whether a resource is that of a kind. A report does not hold the plural, but all regular ones keep the
// kind up to its last letter, and add at most two.
func isPluralOf(resource, kind string) bool {
	return kind != "" && strings.HasPrefix(resource, strings.ToLower(kind[:len(kind)-1])) && len(resource) <= len(kind)+2
}

// consider takes note of a write to the object.
func (i *inquiry) consider(e *event) {
	at := e.ReceivedAt
	if at.Before(i.notBefore) || at.After(i.notAfter) {
		return
	}

	bearing := i.bearingOf(e)
	// Whatever came before an object's creation was done to another object.
	if (bearing == undoes || e.Verb == verbCreate) && at.After(i.undoneAt) {
		i.undoneAt = at
	}
	if bearing == unrelated || bearing == undoes {
		return
	}

	key := writer{actor: e.actor(), bearing: bearing}
	seen, isKnown := i.writes[key]
	if !isKnown || at.Before(seen.first) {
		seen.first = at
	}
	if at.After(seen.last) {
		seen.last = at
	}
	i.writes[key] = seen
}

// conclude names the one user who can have made the change, or else all who can.
func (i *inquiry) conclude() {
	times := i.suspects()
	f := i.finding
	if i.hasAnswer && (len(times) == 0 || (!i.isRedeployed && i.undoneAt.IsZero())) {
		return
	}
	if f.ChangedBy != nil {
		f.ChangedBy = &report.Author{Manager: f.ChangedBy.Manager, Time: lastWrite(f)}
	}
	if f.ChangedBy != nil && f.ChangedBy.Manager == "" {
		f.ChangedBy = nil
	}
	f.Candidates = nil

	actors := slices.Collect(maps.Keys(times))
	var users []string
	for _, a := range actors {
		users = append(users, a.user)
	}
	users = slices.Compact(slices.Sorted(slices.Values(users)))
	if len(users) != 1 {
		i.finding.Candidates = users
		return
	}

	author := *cmp.Or(i.finding.ChangedBy, &report.Author{})
	author.User = users[0]
	author.LastWrite = author.Time
	if len(actors) == 1 {
		author.Impersonator = actors[0].impersonator
		// Of several writes by one user, any can be the edit. The manager's last write then stands, or else the user's.
		if seen := times[actors[0]]; seen.first.Equal(seen.last) || author.Time.IsZero() {
			author.Time = seen.last.UTC().Truncate(time.Second)
		}
	}
	i.finding.ChangedBy = &author
}

// suspects returns who can have made the change, and when.
func (i *inquiry) suspects() map[actor]span {
	maps.DeleteFunc(i.writes, func(_ writer, seen span) bool { return seen.last.Before(i.undoneAt) })

	if i.finding.Type == report.TypeMissing {
		i.keepLastDeletions()
	}

	// The change stood after the first write that is known to make it, so no later one is the edit.
	var madeAt time.Time
	var hasLikely bool
	for w, seen := range i.writes {
		if seen.first.Before(i.undoneAt) {
			seen.first = seen.last
			i.writes[w] = seen
		}
		if w.bearing == makes && (madeAt.IsZero() || seen.first.Before(madeAt)) {
			madeAt = seen.first
		}
		hasLikely = hasLikely || (w.bearing != unlikely && i.finding.Type != report.TypeMissing)
	}

	suspects := map[actor]span{}
	for w, seen := range i.writes {
		if (w.bearing == unlikely && hasLikely) || (!madeAt.IsZero() && seen.first.After(madeAt)) {
			continue
		}
		if w.bearing == makes {
			seen.last = seen.first
		}
		if other, isKnown := suspects[w.actor]; isKnown {
			seen.first = slices.MinFunc([]time.Time{seen.first, other.first}, time.Time.Compare)
			seen.last = slices.MaxFunc([]time.Time{seen.last, other.last}, time.Time.Compare)
		}
		suspects[w.actor] = seen
	}
	return suspects
}

// keepLastDeletions drops the deletions before the last by name. That one found the object, so the earlier ones were dry runs,
// which a log without bodies does not show. But an object with a finalizer outlasts any number of them.
func (i *inquiry) keepLastDeletions() {
	var last time.Time
	for w, seen := range i.writes {
		if w.bearing == mayMake && seen.last.After(last) {
			last = seen.last
		}
	}
	for w, seen := range i.writes {
		switch {
		case i.existedAt.After(last):
		case seen.last.Before(last):
			delete(i.writes, w)
		default:
			i.writes[w] = span{first: seen.last, last: seen.last}
		}
	}
}
