package sweep

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/fetch"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/search"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// maxReadings bounds how often one release is read.
const maxReadings = 4

// secondLook lists the records again after a pass, so that an upgrade during the scan is not taken for drift.
//
// Helm writes a record before it touches any object, so what was found about a release stands if its records are
// unchanged: see performUpgrade in https://github.com/helm/helm/blob/v3.22.1/pkg/action/upgrade.go. A release with no
// finding needs no second look, since it was in sync when it was read.
type secondLook struct {
	*sweep
	// cacheCheck is nil unless the last pass read from the watch cache.
	cacheCheck *cacheCheck
	// readings counts how often each release has been read.
	readings map[report.ReleaseRef]int
	// confirmed holds the unlisted objects that an earlier look has covered.
	confirmed map[object.Key]bool
	// moved holds the releases whose records have changed since they were last read.
	moved map[report.ReleaseRef]bool
}

func newSecondLook(s *sweep) *secondLook {
	return &secondLook{
		sweep:     s,
		readings:  map[report.ReleaseRef]int{},
		confirmed: map[object.Key]bool{},
		moved:     map[report.ReleaseRef]bool{},
	}
}

// releasesToReadAgain takes the releases of the last pass, and returns those of the next.
func (l *secondLook) releasesToReadAgain(ctx context.Context, read []report.ReleaseRef) []report.ReleaseRef {
	if l.Frozen || ctx.Err() != nil {
		return nil
	}
	for _, ref := range read {
		l.readings[ref]++
		delete(l.moved, ref)
	}

	var again []report.ReleaseRef
	if l.cacheCheck != nil {
		again = l.afterCachedPass(ctx, read)
		l.cacheCheck = nil
	} else {
		again = l.movedAmong(ctx, l.takeUnconfirmed(read, func(report.Finding) bool { return true }))
	}
	slices.SortFunc(again, func(a, b report.ReleaseRef) int { return cmp.Compare(a.String(), b.String()) })

	return slices.DeleteFunc(slices.Compact(again), func(ref report.ReleaseRef) bool {
		if l.readings[ref] < maxReadings {
			l.Log.Debug("release changed during the scan, reading it again", "release", ref.String())
			return false
		}
		l.Log.Debug("release keeps changing, giving up", "release", ref.String())
		l.giveUp(ref)
		return true
	})
}

// afterCachedPass returns the releases to read again after a pass that used the watch cache. No release counts as in sync
// unless the cache check succeeds.
//
// A list from storage is costly here, so it is spared where the cache shows no change and Helm cannot be behind a finding.
func (l *secondLook) afterCachedPass(ctx context.Context, read []report.ReleaseRef) []report.ReleaseRef {
	verdict, err := l.finishCacheCheck(ctx, l.cacheCheck)
	if err != nil {
		// The cache may also lack a release altogether, which a baseline must not take for uninstalled.
		l.fail(report.Error{}, relistError(err))
		for _, o := range l.outcomes {
			o.Fail(nil, relistError(err))
		}
		return nil
	}

	found := l.takeUnconfirmed(read, l.mayBeHelmsDoing)
	for _, ref := range verdict.changedSince {
		found.releases[ref] = true
	}
	return append(verdict.outdated, l.movedAmong(ctx, found)...)
}

// unconfirmed names the releases with results that a Helm operation since the last look may have caused.
type unconfirmed struct {
	releases map[report.ReleaseRef]bool
	// orphans holds the release names on unlisted objects that no scanned release owns.
	orphans map[string]bool
	// orphaned holds those objects, if they would be findings.
	orphaned []fetch.Ref
}

// addOrphans records the unlisted objects of a release that was not scanned.
func (u *unconfirmed) addOrphans(owner report.ReleaseRef, objects []search.Marked, scope report.Scope) {
	u.orphans[owner.Name] = true
	if !scope.Includes(owner) {
		return
	}
	for _, marked := range objects {
		u.orphaned = append(u.orphaned, marked.Ref)
	}
}

// namespaces returns where the records of the unconfirmed releases are, or nil if they can be anywhere.
func (u unconfirmed) namespaces() []string {
	if len(u.orphans) > 0 {
		return nil
	}
	namespaces := map[string]bool{}
	for ref := range u.releases {
		namespaces[ref.Namespace] = true
	}
	return slices.Sorted(maps.Keys(namespaces))
}

// mayBeHelmsDoing reports whether a Helm operation during the scan can be behind a finding. It cannot if a person or a
// controller owns the field and last wrote it before the scan began: had Helm changed the value since, it would own it.
func (l *secondLook) mayBeHelmsDoing(f report.Finding) bool {
	isByOthers := f.Cause == report.CauseManual || f.Cause == report.CauseController
	if !isByOthers || f.ChangedBy == nil || f.ChangedBy.Time.IsZero() {
		return true
	}
	return !l.Cluster.ServerClock || !f.ChangedBy.Time.Before(l.Cluster.ScannedAt)
}

// takeUnconfirmed returns the releases that were just read and have an error or a finding that needs a look, and the
// owners of the unlisted objects that no look has covered yet. It marks those objects as covered.
func (l *secondLook) takeUnconfirmed(read []report.ReleaseRef, needsLook func(report.Finding) bool) unconfirmed {
	found := unconfirmed{releases: map[report.ReleaseRef]bool{}, orphans: map[string]bool{}}
	wasRead := map[report.ReleaseRef]bool{}
	for _, ref := range read {
		wasRead[ref] = true
		o := l.outcomes[ref]
		if o != nil && (len(o.errors) > 0 || slices.ContainsFunc(o.result.Findings, needsLook)) {
			found.releases[ref] = true
		}
	}

	for owner, objects := range l.index.groupUnlisted(l.unlisted.Found()) {
		ref := owner
		release := l.index.byMarkers[owner]
		if release != nil {
			ref = release.Entry.Ref()
		}

		isNew := wasRead[ref]
		for _, marked := range objects {
			isNew = isNew || !l.confirmed[marked.Key()]
			l.confirmed[marked.Key()] = true
		}
		switch {
		case isNew && release != nil:
			found.releases[ref] = true
		case isNew:
			found.addOrphans(owner, objects, l.Cluster.Scope)
		}
	}
	return found
}

// movedAmong returns those of the given releases whose records have changed. It lists again at least their namespaces.
func (l *secondLook) movedAmong(ctx context.Context, found unconfirmed) []report.ReleaseRef {
	if len(found.releases)+len(found.orphans) == 0 {
		return nil
	}

	moved, err := l.store.Relist(ctx, found.namespaces())
	if err != nil {
		l.fail(report.Error{}, relistError(err))
	}
	for _, ref := range moved {
		l.moved[ref] = true
	}

	// A release that came and went between two lists is in neither. Helm deletes its records last, so its objects are gone.
	l.unlisted.Recheck(ctx, found.orphaned)

	return slices.DeleteFunc(slices.Collect(maps.Keys(l.moved)), func(ref report.ReleaseRef) bool {
		// A release that was installed during the scan can have its objects in any namespace, so only its name tells.
		mayOwnOrphans := found.orphans[ref.Name] && l.outcomes[ref] == nil
		return !found.releases[ref] && !mayOwnOrphans
	})
}

func relistError(cause error) error {
	return fmt.Errorf("the releases could not be listed again to confirm the results: %w", cause)
}

// giveUp replaces the findings of a release that Helm kept changing by an error. A release with nothing above info keeps
// its result.
func (l *secondLook) giveUp(ref report.ReleaseRef) {
	o := l.outcomes[ref]
	owner := ref
	if o != nil {
		owner = o.Owner()
	}
	unlisted := l.index.groupUnlisted(l.unlisted.Found())[owner]
	for _, marked := range unlisted {
		l.unlisted.Drop(marked.Ref)
	}

	changing := source.Errorf(report.CodeReleaseChanging, "Helm kept changing it during the scan; scan it again when that has ended")
	switch {
	case o == nil:
		l.fail(report.Error{Release: &ref}, fmt.Errorf("release %s was not checked: %w", ref, changing))
	case !o.isClean() || len(unlisted) > 0:
		o.result = compare.Result{}
		o.errors = nil
		o.Fail(nil, changing)
	}
}
