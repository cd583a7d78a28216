package report

import "time"

// lastWrite returns the field manager behind a finding and the time of its last write, as managedFields gave them.
func (f *Finding) lastWrite() (manager string, at time.Time) {
	author := orZero(f.ChangedBy)
	if author.User != "" {
		return author.Manager, author.LastWrite
	}
	return author.Manager, author.Time
}

// inheritUser copies the user or the candidates from the baseline's finding, if it is the same drift by the same field
// manager. The audit log that named them may have been rotated since.
func (f *Finding) inheritUser(before *Finding) {
	manager, writtenAt := f.lastWrite()
	earlier := orZero(before.ChangedBy)
	if manager != earlier.Manager || !sameValues(before, f) {
		return
	}

	if earlier.User != "" {
		earlier.LastWrite = writtenAt
		f.ChangedBy = &earlier
		f.Candidates = nil
		return
	}
	if orZero(f.ChangedBy).User == "" && len(before.Candidates) > 0 {
		f.Candidates = before.Candidates
	}
}
