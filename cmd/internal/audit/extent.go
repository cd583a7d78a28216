package audit

import (
	"slices"
	"time"
)

// minSilence is a pause between two files that is never taken for a gap.
const minSilence = time.Minute

// extent is the time that some logs cover: in each file, from its first event of any kind to its last.
type extent struct {
	files []span
	// silence is the longest pause between two events of one file. A longer one between two files means that a file is
	// missing.
	silence time.Duration
	// isOpen says that the last of files is still being read.
	isOpen bool
}

// add records the time of an event in the file that is being read.
func (x *extent) add(at time.Time) {
	if at.IsZero() {
		return
	}
	if !x.isOpen {
		x.files = append(x.files, span{first: at, last: at})
		x.isOpen = true
	}

	file := &x.files[len(x.files)-1]
	x.silence = max(x.silence, at.Sub(file.last), file.first.Sub(at))
	*file = file.union(span{first: at, last: at})
}

// endFile makes the next event begin another file.
func (x *extent) endFile() { x.isOpen = false }

// covers reports whether the logs have no gap from one time to another, both in whole seconds. Neither may be zero, which
// stands for a time that is not known.
func (x *extent) covers(from, to time.Time) bool {
	if from.IsZero() || to.IsZero() {
		return false
	}
	slices.SortFunc(x.files, func(a, b span) int { return a.first.Compare(b.first) })

	var stretch span
	for i, file := range x.files {
		if i == 0 || file.first.Sub(stretch.last) > max(x.silence, minSilence) {
			stretch = file
		}
		stretch = stretch.union(file)
		if !stretch.first.Truncate(time.Second).After(from) && !stretch.last.Before(to) {
			return true
		}
	}
	return false
}
