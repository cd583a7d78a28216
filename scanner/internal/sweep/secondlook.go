package sweep

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/object"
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
	if l.store.IsCached() {
		again = l.confirmCache(ctx)
		// That look has covered every unlisted object that was found so far.
		l.takeUnconfirmed(nil)
	} else {
		again = l.movedAmong(ctx, l.takeUnconfirmed(read))
	}

	return slices.DeleteFunc(again, func(ref report.ReleaseRef) bool {
		if l.readings[ref] < maxReadings {
			l.Log.Debug("release changed during the scan, reading it again", "release", ref.String())
			return false
		}
		l.Log.Debug("release keeps changing, giving up", "release", ref.String())
		l.giveUp(ref)
		return true
	})
}

// unconfirmed names the releases with results that a Helm operation since the last look may have caused.
type unconfirmed struct {
	releases map[report.ReleaseRef]bool
	// orphans holds the release names on unlisted objects that no scanned release owns.
	orphans map[string]bool
}

// takeUnconfirmed returns the releases that were just read and have a finding or an error, and the owners of the unlisted
// objects that no look has covered yet. It marks those objects as covered.
func (l *secondLook) takeUnconfirmed(read []report.ReleaseRef) unconfirmed {
	found := unconfirmed{releases: map[report.ReleaseRef]bool{}, orphans: map[string]bool{}}
	wasRead := map[report.ReleaseRef]bool{}
	for _, ref := range read {
		wasRead[ref] = true
		if o := l.outcomes[ref]; o != nil && len(o.result.Findings)+len(o.errors) > 0 {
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
			found.orphans[owner.Name] = true
		}
	}
	return found
}

// movedAmong lists the records again, and returns those of the given releases whose records have changed.
func (l *secondLook) movedAmong(ctx context.Context, found unconfirmed) []report.ReleaseRef {
	if len(found.releases)+len(found.orphans) == 0 {
		return nil
	}

	moved, err := l.store.Relist(ctx, nil)
	if err != nil {
		l.fail(report.Error{}, relistError(err))
	}
	for _, ref := range moved {
		l.moved[ref] = true
	}

	return slices.DeleteFunc(slices.Collect(maps.Keys(l.moved)), func(ref report.ReleaseRef) bool {
		// A release that was installed during the scan can have its objects in any namespace, so only its name tells.
		mayOwnOrphans := found.orphans[ref.Name] && l.outcomes[ref] == nil
		return !found.releases[ref] && !mayOwnOrphans
	})
}

// confirmCache checks all that came from the watch cache against one list of Secrets from storage, and returns the
// releases for which the two differ. Until then no release counts as in sync.
func (l *secondLook) confirmCache(ctx context.Context) []report.ReleaseRef {
	// readers holds the releases that read each cached version. Those that storage confirms are taken out.
	readers := map[object.Identity][]report.ReleaseRef{}
	for ref, o := range l.outcomes {
		for _, secret := range o.cached {
			readers[secret] = append(readers[secret], ref)
		}
		o.cached = nil
	}

	moved, err := l.store.Relist(ctx, func(secret *metav1.ObjectMeta) {
		delete(readers, object.Identity{Namespace: secret.Namespace, Name: secret.Name, ResourceVersion: secret.ResourceVersion})
		l.unlisted.Consider(source.Secrets, secret)
	})
	l.unlisted.Record(source.Secrets, "", err)
	if err != nil {
		for _, o := range l.outcomes {
			o.Fail(nil, relistError(err))
		}
		return nil
	}

	differing := map[report.ReleaseRef]bool{}
	for _, ref := range moved {
		differing[ref] = true
	}
	for _, releases := range readers {
		for _, ref := range releases {
			differing[ref] = true
		}
	}
	return slices.Collect(maps.Keys(differing))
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
