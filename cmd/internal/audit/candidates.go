package audit

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/driftscan/driftscan/report"
)

// updateFinding names, in the finding, the one user who can have made the change, or else all who are known to. It is
// called once, after the last write has been added. hasLosses says that nothing is known of some of the log's lines.
func (a *attribution) updateFinding(logged stretches, hasLosses bool) {
	f := a.target
	w := &a.window

	// What the baseline says is about an earlier edit if that was undone since.
	wasMadeAgain := a.wasRedeployed || (!a.undoneAt.IsZero() && a.undoneAt.After(cmp.Or(w.seenAt, f.Author().Time)))
	hasEndedSinceBaseline := wasMadeAgain && !w.seenAt.IsZero()
	if wasMadeAgain {
		clearUser(f)
		a.earlier = nil
		w.seenAt = time.Time{}
		f.Window.NotAfter = time.Time{}
	}
	if !w.seenAt.IsZero() && (w.needsLogUntil.IsZero() || w.seenAt.Before(w.needsLogUntil)) {
		w.needsLogUntil = w.seenAt
	}

	isCovered := logged.cover(cmp.Or(a.undoneAt, w.notBefore), w.needsLogUntil)
	candidates, hasDoubt := a.candidates(isCovered)
	isCovered = isCovered && !hasDoubt && (!hasLosses || !a.mayLackTheEdit())
	delete(candidates, actor{}) // an event that is cut short can lack its user
	a.reviewExcuse(candidates, hasEndedSinceBaseline || (isCovered && len(candidates) > 0))
	if len(candidates) == 0 || confirms(candidates, f.Author(), isCovered) {
		return
	}

	var users []string
	for who := range candidates {
		users = append(users, who.user)
	}
	if !isCovered {
		users = append(users, a.earlier...)
	}
	users = slices.Compact(slices.Sorted(slices.Values(users)))

	clearUser(f)
	if isCovered && len(users) == 1 {
		nameUser(f, candidates)
	} else {
		f.Candidates = users
	}
}

// mayLackTheEdit reports whether the edit can be a write that managedFields date and the log does not show. It cannot if the
// change is known to be older.
func (a *attribution) mayLackTheEdit() bool {
	written, madeAt := a.finding.LastWrite(), a.firstKnownToExist()
	return a.manager != "" && !a.hasLastWrite && !written.IsZero() && (madeAt.IsZero() || madeAt.After(written))
}

// confirms reports whether a log leaves standing the user that a baseline named. It does not if it shows that someone else
// wrote earlier, or if it is whole and lacks that user.
func confirms(candidates map[actor]span, named report.Author, isCovered bool) bool {
	isAmongThem := false
	for who, times := range candidates {
		if who.user != named.User && times.first.Before(named.Time) {
			return false
		}
		isAmongThem = isAmongThem || who.user == named.User
	}
	return named.User != "" && (isAmongThem || !isCovered)
}

// nameUser gives a finding the one user behind all the candidates.
func nameUser(f *report.Finding, candidates map[actor]span) {
	actors := slices.Collect(maps.Keys(candidates))
	author := f.Author()
	author.User = actors[0].user
	author.LastWrite = author.Time

	// If the user wrote through several impersonators, neither the impersonator nor the time is known.
	if len(actors) == 1 {
		author.Impersonator = actors[0].impersonator

		// Of several writes, any can be the edit. The time then stays that of the manager's last write, if there is one.
		times := candidates[actors[0]]
		if times.first.Equal(times.last) || author.Time.IsZero() {
			author.Time = times.last.UTC().Truncate(time.Second)
		}
	}
	f.ChangedBy = &author
}

// clearUser removes what an earlier audit log said of a finding, and leaves what managedFields say.
func clearUser(f *report.Finding) {
	f.Candidates = nil

	manager := f.Author().Manager
	if manager == "" {
		f.ChangedBy = nil
		return
	}
	f.ChangedBy = &report.Author{Manager: manager, Time: f.LastWrite()}
}

// candidates returns the actors who can have made the change, each with the times of the writes in question. hasDoubt says
// that one of those writes is doubtful.
func (a *attribution) candidates(isCovered bool) (candidates map[actor]span, hasDoubt bool) {
	a.dropUndoneWrites()
	a.dropRepeats(isCovered)
	if a.finding.Type == report.TypeMissing {
		a.keepLastDeletions()
	}

	madeAt := a.firstKnownToExist()
	// Either kind of deletion can have removed an object, so there the unlikely ones stay.
	ignoresUnlikely := a.finding.Type != report.TypeMissing && a.hasLikelyWrite()

	candidates = map[actor]span{}
	for key, times := range a.writes {
		isTooLate := !madeAt.IsZero() && times.first.After(madeAt)
		if isTooLate || (key.effect == unlikelyCause && ignoresUnlikely) {
			continue
		}

		if key.effect == makesChange {
			times.last = times.first
		}
		addSpan(candidates, key.actor, times)
		hasDoubt = hasDoubt || key.isDoubtful || key.actor.user == ""
	}
	return candidates, hasDoubt
}

// dropUndoneWrites forgets the writes from before the change was last undone. Of a span that straddles that moment,
// only the last write is known to lie after it.
func (a *attribution) dropUndoneWrites() {
	for key, times := range a.writes {
		switch {
		case times.first.IsZero(): // a write without a time can have come at any
		case times.last.Before(a.undoneAt):
			delete(a.writes, key)
		case times.first.Before(a.undoneAt):
			a.writes[key] = span{first: times.last, last: times.last}
		}
	}
}

// keepLastDeletions forgets the deletions before the last deletion by name. That one found the object, so the earlier
// ones were dry runs, which a log without bodies does not show as such.
//
// An object with a finalizer outlasts any number of deletions. So all are kept if the object was updated after the last.
func (a *attribution) keepLastDeletions() {
	var lastByName time.Time
	for key, times := range a.writes {
		if key.effect == possibleCause && !key.isDoubtful && times.last.After(lastByName) {
			lastByName = times.last
		}
	}
	if a.existedAt.After(lastByName) {
		return
	}

	for key, times := range a.writes {
		switch {
		case times.first.IsZero():
		case times.last.Before(lastByName):
			delete(a.writes, key)
		default:
			a.writes[key] = span{first: times.last, last: times.last}
		}
	}
}

// firstKnownToExist returns when a scan had seen the change, or the time of an earlier write that certainly made it for
// good. No later write is the edit. It returns the zero time if there is neither.
func (a *attribution) firstKnownToExist() time.Time {
	first := a.window.seenAt
	for key, times := range a.writes {
		made := times.first
		if made.Before(a.alteredAt) {
			made = times.last
		}
		if key.effect == makesChange && !key.isDoubtful && !made.Before(a.alteredAt) && (first.IsZero() || made.Before(first)) {
			first = made
		}
	}
	return first
}

// hasLikelyWrite reports whether any write is more than an unlikely cause.
func (a *attribution) hasLikelyWrite() bool {
	for key := range a.writes {
		if key.effect != unlikelyCause {
			return true
		}
	}
	return false
}
