package audit

import (
	"slices"
	"time"
)

// minSilence is a pause between two files that is never taken for a gap.
const minSilence = time.Minute

// extent is the time that some logs cover: in each file, from its first event of any kind to its last.
type extent struct {
	files []fileExtent
	// isOpen says that the last of files is still being read.
	isOpen bool
}

// fileExtent is the time that one file covers.
type fileExtent struct {
	span
	// silence is the longest pause between two of its events. A longer one between it and the next means that a file is missing.
	silence time.Duration
}

// add records the time of an event in the file that is being read.
func (x *extent) add(at time.Time) {
	if at.IsZero() {
		return
	}
	if !x.isOpen {
		x.files = append(x.files, fileExtent{span: span{first: at, last: at}})
		x.isOpen = true
	}

	file := &x.files[len(x.files)-1]
	file.silence = max(file.silence, at.Sub(file.last), file.first.Sub(at))
	file.span = file.union(span{first: at, last: at})
}

// endFile makes the next event begin another file.
func (x *extent) endFile() { x.isOpen = false }

// covers reports whether the logs have no gap from one time to another, both in whole seconds. Neither may be zero, which
// stands for a time that is not known.
func (x *extent) covers(from, to time.Time) bool {
	if from.IsZero() || to.IsZero() {
		return false
	}
	slices.SortFunc(x.files, func(a, b fileExtent) int { return a.first.Compare(b.first) })

	var stretch span
	for i, file := range x.files {
		if i == 0 || file.first.Sub(stretch.last) > max(x.files[i-1].silence, file.silence, minSilence) {
			stretch = file.span
		}
		stretch = stretch.union(file.span)
		if !stretch.first.Truncate(time.Second).After(from) && !stretch.last.Before(to) {
			return true
		}
	}
	return false
}
