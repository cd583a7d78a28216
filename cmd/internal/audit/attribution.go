package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
)

// attribution collects the writes that may have caused one finding.
type attribution struct {
	// finding is a copy of target, which only updateFinding touches.
	finding, target *report.Finding
	// object is what was written to: the finding's own object or, for a finding about a release, Helm's record.
	object report.Resource
	// path leads to the finding's field. It is empty for a finding about a whole object or release.
	path field.Path
	// pointer is the same place as a JSON Patch would name it.
	pointer field.Path
	// manager is the field manager that owns the field. It is empty if managedFields name nobody.
	manager string
	window  window
	rules   *rules.Set
	// isApplication says that Argo CD deploys the release.
	isApplication bool

	// plurals holds the names that the object's resource can have, and known recognises the finding's values. It can be nil.
	plurals []string
	known   *digest.Real
	// last is a cache. Read it through recognise.
	last recognised
	evidence

	// earlier holds the users that the baseline named. A log that covers only a part of the window cannot rule them out.
	earlier []string
	// wasRedeployed says that Helm has put the declared value back since the baseline saw the change.
	wasRedeployed bool
}

// evidence is what the log has shown of a finding so far.
type evidence struct {
	// writes holds the first and the last time of each actor's writes with each effect.
	writes map[writeKey]span
	// people holds the person behind each of those actors who made an edit, and did not just run Helm.
	people map[actor]string
	// isOwnerLogged says that the log has a write by manager. An audit policy can leave out those of controllers.
	isOwnerLogged bool
	// hasLastWrite says that the log has the write that managedFields date.
	hasLastWrite bool
	// undoneAt is the last moment at which the change is known to have been absent, and alteredAt the last at which it may have been.
	undoneAt, alteredAt time.Time
	// existedAt is the time of the last update to an object that is now missing.
	existedAt time.Time
}

type writeKey struct {
	actor  actor
	effect effect
	// isDoubtful says that the write may have failed, or have been to another object. Its user is never more than a candidate.
	isDoubtful bool
}

// span holds the times of the first and the last of some writes.
type span struct {
	first, last time.Time
}

// union returns the span that covers both spans.
func (s span) union(other span) span {
	if other.first.Before(s.first) {
		s.first = other.first
	}
	if other.last.After(s.last) {
		s.last = other.last
	}
	return s
}

// addSpan widens the span under a key to cover another, or sets it if the key is new.
func addSpan[Key comparable](spans map[Key]span, key Key, added span) {
	if known, ok := spans[key]; ok {
		added = added.union(known)
	}
	spans[key] = added
}

// newAttributions returns an attribution for each open or ignored finding that a write can have caused.
func newAttributions(r, baseline *report.Report, set *rules.Set) []*attribution {
	releases := map[report.ReleaseRef]report.Release{}
	for _, release := range r.Releases {
		releases[release.Ref()] = release
	}

	wasDeployed := map[report.ReleaseRef]bool{}
	for _, e := range r.NewEvents() {
		wasDeployed[e.Release] = true
	}
	before := map[string]*report.Finding{}
	for i, f := range baseline.Findings {
		before[f.ID] = &baseline.Findings[i]
	}

	var attributions []*attribution
	for _, findings := range [][]report.Finding{r.Findings, r.Ignored} {
		for i := range findings {
			f := &findings[i]
			release := releases[f.Release]
			a := newAttribution(f, release)
			if a == nil {
				continue
			}

			a.rules = set
			a.setWindow(r.ScanWindow(f), release, wasDeployed[f.Release])

			// A masked value counts as changed after any write by its field manager, which may have been to another field.
			if was := before[f.ID]; was != nil && f.Redacted && digest.SameJSON(was.Actual, f.Actual) {
				a.earlier = append(a.earlier, usersOf(was)...)
			}
			attributions = append(attributions, a)
		}
	}
	return attributions
}

// newAttribution returns the attribution of a finding, or nil if the log cannot hold a user's write that caused it.
func newAttribution(f *report.Finding, release report.Release) *attribution {
	if f.Baseline == report.Stale || (f.Cause == report.CauseAdmission && !hasExcuse(f)) {
		return nil
	}

	a := &attribution{finding: new(*f), target: f, earlier: usersOf(f)}
	a.isApplication = release.Deployer == report.ArgoCD
	if f.Controller != nil && f.Field == report.FieldSuspended {
		// A suspension is an edit of the HelmRelease. No deploy undoes it, so it counts as added.
		a.finding.Type, a.finding.Resource = report.TypeAdded, &f.Controller.Resource
		a.finding.Field, a.finding.Path = "spec.suspend", "/spec/suspend"
	}

	switch f := a.finding; {
	case f.Resource != nil:
		a.object = *f.Resource
		a.manager = f.Author().Manager
		// A report holds paths only as text, and may have been read from a file.
		a.path = field.Reread(f.Field, f.Path)
		a.pointer = field.ParsePointer(f.Path)
	case f.Controller != nil && f.IsWithin(report.FieldSpec):
		return nil // the override can be in an object that the finding does not name, and is never in Helm's record
	case f.IsAgainstDesired() && f.Revision == 0:
		return nil // no revision is known to have made the difference
	case release.Storage == report.StorageSecret, release.Storage == report.StorageConfigMap:
		a.object = recordOf(release, f)
	default:
		return nil
	}

	a.plurals, a.known = pluralsOf(a.object.Kind), a.finding.Recognise()
	if f.Served != nil {
		a.plurals = append(a.plurals, f.Served.Plural)
	}
	return a
}

// recordOf returns the Secret or ConfigMap of the revision that a finding about a release concerns.
func recordOf(release report.Release, f *report.Finding) report.Resource {
	if f.Field == "" {
		// The finding is about the status of the newest revision.
		return release.RecordObject(release.Revision)
	}
	return release.RecordObject(cmp.Or(f.Revision, release.ComparedRevision))
}

// usersOf returns the user that a finding names, or its candidates.
func usersOf(f *report.Finding) []string {
	if user := f.Author().User; user != "" {
		return []string{user}
	}
	return slices.Clone(f.Candidates)
}

// isAboutWholeObject reports whether the finding is that an object exists.
func (a *attribution) isAboutWholeObject() bool {
	return a.finding.Resource != nil && a.finding.Field == "" && a.finding.Type != report.TypeMissing
}

// isCustom reports whether the object is a custom resource, as far as its group tells.
func (a *attribution) isCustom() bool {
	group := a.object.Group()
	return strings.Contains(group, ".") && !clientscheme.Scheme.IsGroupRegistered(group)
}

// isAtLastWrite reports whether a write came just when managedFields say that the field's manager last wrote.
func (a *attribution) isAtLastWrite(w *write) bool {
	return a.manager != "" && w.ReceivedAt.Sub(a.finding.LastWrite()).Abs() <= time.Second+w.slack
}

// addWrite records a write to an object of the same name, if that is the object and the write lies within the window.
func (a *attribution) addWrite(w *write) {
	at, slack := w.ReceivedAt, w.slack
	if w.Verb == verbCreate && a.isAboutWholeObject() {
		slack += creationLag
	}
	isItsResource := slices.Contains(a.plurals, w.ObjectRef.Resource)
	mayBeInWindow := a.window.isNear(at, slack) || (w.isDoubtful && at.IsZero())
	if !mayBeInWindow || (!isItsResource && !a.mayHaveFreePlural(w)) {
		return
	}

	a.hasLastWrite = a.hasLastWrite || (a.isAtLastWrite(w) && !w.isDeletion())

	key := writeKey{actor: w.actor, effect: a.effectOf(w), isDoubtful: w.isDoubtful}
	switch {
	case !isItsResource && key.effect.isCause(), key.effect == guessedCause:
		key.effect, key.isDoubtful = unlikelyCause, true
	case !isItsResource:
		return
	case w.isCut && key.effect == makesChange && a.finding.Field != "":
		key.effect = possibleCause // its time does not tell what came first
	case w.isCut && key.effect == undoesChange:
		key.effect = mayUndoChange
	case !w.isCut:
		a.noteState(w, key.effect)
	}
	if (key.effect == mayUndoChange || key.effect == altersChange) && at.After(a.alteredAt) {
		a.alteredAt = at
	}
	if !key.effect.isCause() {
		return
	}

	if a.writes == nil {
		a.writes, a.people = map[writeKey]span{}, map[actor]string{}
	}
	addSpan(a.writes, key, span{first: at, last: at})
	if person := a.personBehind(w); person != "" {
		a.people[w.actor] = person
	}
}

// noteState records what a write shows of the object at its time, whoever made the change.
func (a *attribution) noteState(w *write, effect effect) {
	at := w.ReceivedAt
	a.isOwnerLogged = a.isOwnerLogged || w.mayBeBy(a.manager)

	isUpdate := w.Verb == verbUpdate || w.Verb == verbPatch
	if a.finding.Type == report.TypeMissing && isUpdate && at.After(a.existedAt) {
		a.existedAt = at
	}

	// A creation undoes the change too: whatever came before it was done to another object of the same name.
	if (effect == undoesChange || (w.Verb == verbCreate && w.isNamed())) && at.After(a.undoneAt) {
		a.undoneAt = at
	}
}
