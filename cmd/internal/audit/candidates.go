package audit

import (
	"maps"
	"slices"
	"time"

	"github.com/driftscan/driftscan/report"
)

// updateFinding names, in the finding, the one user who can have made the change, or else all who can. It is called
// once, after the last write has been added.
func (a *attribution) updateFinding() {
	candidates := a.candidates()
	wasUndone := a.wasRedeployed || !a.undoneAt.IsZero()
	wasMadeAgain := wasUndone && len(candidates) > 0
	if a.wasAttributed && !wasMadeAgain {
		return
	}

	f := a.finding
	clearUser(f)

	var users []string
	for who := range candidates {
		users = append(users, who.user)
	}
	users = slices.Compact(slices.Sorted(slices.Values(users)))
	if len(users) != 1 {
		f.Candidates = users
		return
	}

	author := authorOf(f)
	author.User = users[0]
	author.LastWrite = author.Time

	// If the user wrote through several impersonators, neither the impersonator nor the time is known.
	if actors := slices.Collect(maps.Keys(candidates)); len(actors) == 1 {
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

	manager := authorOf(f).Manager
	if manager == "" {
		f.ChangedBy = nil
		return
	}
	f.ChangedBy = &report.Author{Manager: manager, Time: lastWrite(f)}
}

// candidates returns the actors who can have made the change, each with the times of the writes in question.
func (a *attribution) candidates() map[actor]span {
	a.dropUndoneWrites()
	if a.finding.Type == report.TypeMissing {
		a.keepLastDeletions()
	}

	// The change existed after the first write that certainly made it, so no later write is the edit.
	madeAt := a.firstCertainWrite()
	// Either kind of deletion can have removed an object, so there the unlikely ones stay.
	ignoresUnlikely := a.finding.Type != report.TypeMissing && a.hasLikelyWrite()

	candidates := map[actor]span{}
	for key, times := range a.writes {
		isTooLate := !madeAt.IsZero() && times.first.After(madeAt)
		if isTooLate || (key.effect == unlikelyCause && ignoresUnlikely) {
			continue
		}

		if key.effect == makesChange {
			times.last = times.first
		}
		addSpan(candidates, key.actor, times)
	}
	return candidates
}

// dropUndoneWrites forgets the writes from before the change was last undone. Of a span that straddles that moment,
// only the last write is known to lie after it.
func (a *attribution) dropUndoneWrites() {
	for key, times := range a.writes {
		switch {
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
		if key.effect == possibleCause && times.last.After(lastByName) {
			lastByName = times.last
		}
	}
	if a.existedAt.After(lastByName) {
		return
	}

	for key, times := range a.writes {
		if times.last.Before(lastByName) {
			delete(a.writes, key)
		} else {
			a.writes[key] = span{first: times.last, last: times.last}
		}
	}
}

// firstCertainWrite returns the time of the first write that is known to have made the change, or the zero time.
func (a *attribution) firstCertainWrite() time.Time {
	var first time.Time
	for key, times := range a.writes {
		if key.effect == makesChange && (first.IsZero() || times.first.Before(first)) {
			first = times.first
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
