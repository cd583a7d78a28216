package helmstore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// History is the records of one release in one kind of storage, oldest first.
type History []Record

// with returns the history with a record inserted in order. A list that starts over hands a record over twice, and the
// later one replaces the earlier.
func (h History) with(r Record) History {
	at, seen := slices.BinarySearchFunc(h, r.Revision, func(other Record, revision int) int {
		return cmp.Compare(other.Revision, revision)
	})
	if seen {
		h[at] = r
	} else {
		h = slices.Insert(h, at, r)
	}

	// Labels are most of a record's memory, and a selector looks only at the newest.
	if superseded := min(at, len(h)-2); superseded >= 0 {
		h[superseded].Labels = nil
	}
	return h
}

// isSame reports whether two lists show a release's records at the same versions.
func (h History) isSame(other History) bool {
	return slices.EqualFunc(h, other, Record.isSame)
}

// Newest returns the record that decides the release's state. The history must not be empty.
func (h History) Newest() Record { return h[len(h)-1] }

// IsInstalled reports whether the release has a record, and was not uninstalled with its history kept.
func (h History) IsInstalled() bool { return len(h) > 0 && h.Newest().Status != Uninstalled }

// Base returns the record to compare the cluster with: the last deployed one, or else the newest. A deployed record
// from before an uninstall does not count.
//
// A release can have no deployed record, or several. An upgrade marks the old one superseded before it marks the new one
// deployed, and a deployed one can outlive an uninstall.
func (h History) Base() Record {
	for _, r := range slices.Backward(h) {
		if r.Status == Deployed {
			return r
		}
		if r.Status == Uninstalled {
			break
		}
	}
	return h.Newest()
}

// History returns the records of a release, which may be none. Where several kinds of storage hold some, as after a
// change of driver, it reads the newest of each and returns those that Helm worked on last. With an error it returns the
// records that could not be read.
func (s *Store) History(ctx context.Context, release report.ReleaseRef) (History, error) {
	var chosen History
	for _, l := range s.locations {
		history := l.histories[release]
		if history == nil {
			continue
		}
		if chosen == nil {
			chosen = history
			continue
		}

		var err error
		chosen, err = s.lastUsed(ctx, chosen, history)
		if err != nil {
			return chosen, err
		}
	}
	return chosen, nil
}

// lastUsed returns the history with the later operation. Of a record and its copy, the copy is the one in use. On an
// error it returns the history that could not be read.
func (s *Store) lastUsed(ctx context.Context, a, b History) (History, error) {
	aBegan, err := s.beganAt(ctx, a.Newest())
	if err != nil {
		return a, err
	}
	bBegan, err := s.beganAt(ctx, b.Newest())
	if err != nil {
		return b, err
	}

	order := cmp.Or(
		cmp.Compare(aBegan.Unix(), bBegan.Unix()),
		cmp.Compare(a.Newest().CreatedAt.Unix(), b.Newest().CreatedAt.Unix()),
	)
	if order > 0 || (order == 0 && a.Newest().Storage == s.options.Essential) {
		return a, nil
	}
	return b, nil
}

// beganAt returns when a record's last operation began. For a damaged record that is taken to be its creation.
func (s *Store) beganAt(ctx context.Context, r Record) (time.Time, error) {
	revision, err := s.Load(ctx, r)
	switch {
	case source.CodeOf(err) == report.CodeDamagedRecord:
		return r.CreatedAt, nil
	case err != nil:
		return time.Time{}, err
	default:
		return revision.BeganAt(), nil
	}
}
