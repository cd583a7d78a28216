package sweep

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// pagesAhead is how many pages of a cacheCheck may wait in memory for the first pass to end. A longer list then pauses.
const pagesAhead = 2

// cacheCheck is the one list of all Secrets' metadata from storage, which confirms what the first pass takes from the
// watch cache. It runs beside that pass, since it keeps only the server busy.
type cacheCheck struct {
	// otherSecrets brings the Secrets that are no records. It is closed once listing and err are set.
	otherSecrets chan []metav1.ObjectMeta
	listing      helmstore.Listing
	err          error
}

// startCacheCheck begins the list. It ends when finishCacheCheck has read it, or when ctx ends.
func (s *sweep) startCacheCheck(ctx context.Context) *cacheCheck {
	// The list serves the search too.
	s.unlisted.Reserve(source.Secrets, "")

	check := &cacheCheck{otherSecrets: make(chan []metav1.ObjectMeta, pagesAhead)}
	go func() {
		defer close(check.otherSecrets)
		check.listing, check.err = s.store.ListAllSecrets(ctx, func(page []metav1.ObjectMeta) {
			select {
			case check.otherSecrets <- page:
			case <-ctx.Done():
			}
		})
	}()
	return check
}

// wait returns once the list has ended, and drops the pages that nobody has read.
func (c *cacheCheck) wait() {
	for range c.otherSecrets {
		continue
	}
}

// cacheVerdict is what a cacheCheck found.
type cacheVerdict struct {
	// outdated holds the releases for which the cache differed from storage. One can stand in it more than once.
	outdated []report.ReleaseRef
	// changedSince holds the releases whose records may have changed during the pass.
	changedSince []report.ReleaseRef
}

// finishCacheCheck holds all that came from the watch cache against the list from storage. That list tells of the scan's
// start, so the store is then asked what Helm has done since. If it cannot say, Helm may have changed any release.
func (s *sweep) finishCacheCheck(ctx context.Context, check *cacheCheck) (cacheVerdict, error) {
	changedSince, err := s.store.Changed(ctx)
	if err != nil {
		s.Log.Debug("cannot tell which releases changed during the scan, looking at all", "code", source.CodeOf(err))
		changedSince = s.store.Releases()
	}

	// readers holds the releases that read each cached version. Those that storage confirms are taken out.
	readers := map[object.Identity][]report.ReleaseRef{}
	for ref, o := range s.outcomes {
		for _, secret := range o.cached {
			readers[secret] = append(readers[secret], ref)
		}
		o.cached = nil
	}

	for page := range check.otherSecrets {
		for i := range page {
			secret := &page[i]
			delete(readers, object.Identity{Namespace: secret.Namespace, Name: secret.Name, ResourceVersion: secret.ResourceVersion})
			s.unlisted.Consider(source.Secrets, secret)
		}
	}

	// Once ctx has ended, pages may have been dropped.
	if err := cmp.Or(check.err, ctx.Err()); err != nil {
		return cacheVerdict{}, err
	}
	s.unlisted.Record(source.Secrets, "", nil)

	verdict := cacheVerdict{outdated: s.store.Update(check.listing), changedSince: changedSince}
	for _, releases := range readers {
		verdict.outdated = append(verdict.outdated, releases...)
	}
	return verdict, nil
}
