package report

import "time"

// Served holds what else a request to the API server can know an object by, so that an audit log can be matched with it.
type Served struct {
	// Plural is the name of its resource.
	Plural string
	// Labels holds the declared labels of an object that is missing.
	Labels map[string]string
}

// Author returns a copy of ChangedBy, or the zero value.
func (f *Finding) Author() Author {
	return orZero(f.ChangedBy)
}

// LastWrite returns the time of the field manager's last write to a finding's object, as managedFields gave it.
func (f *Finding) LastWrite() time.Time {
	author := f.Author()
	if author.User != "" {
		return author.LastWrite
	}
	return author.Time
}

// inheritUser copies the user or the candidates from the baseline's finding, if it is the same drift by the same field
// manager. The audit log that named them may have been rotated since.
func (f *Finding) inheritUser(before *Finding) {
	earlier := before.Author()
	if f.Author().Manager != earlier.Manager || f.Revision != before.Revision || !sameValues(before, f) {
		return
	}

	if earlier.User != "" {
		earlier.LastWrite = f.LastWrite()
		f.ChangedBy = &earlier
		f.Candidates = nil
		return
	}
	if f.Author().User == "" && len(before.Candidates) > 0 {
		f.Candidates = before.Candidates
	}
}
