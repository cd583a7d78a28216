package audit

import (
	"maps"
	"slices"
	"time"
)

// minSilence is a pause between two files that is never taken for a gap.
const minSilence = time.Minute

// extent is the time that some logs cover: in each file, from its earliest event of any kind to its latest.
type extent struct {
	files []fileExtent
	// minutes holds the events of the file that is being read, which need not be in order, by their minute.
	minutes map[int64]span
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
	if x.minutes == nil {
		x.minutes = map[int64]span{}
	}
	addSpan(x.minutes, at.Unix()/60, span{first: at, last: at})
}

// endFile makes the next event begin another file.
func (x *extent) endFile() {
	if len(x.minutes) == 0 {
		return
	}

	minutes := slices.SortedFunc(maps.Values(x.minutes), func(a, b span) int { return a.first.Compare(b.first) })
	file := fileExtent{span: minutes[0]}
	for _, minute := range minutes[1:] {
		file.silence = max(file.silence, minute.first.Sub(file.last))
		file.last = minute.last
	}
	x.files, x.minutes = append(x.files, file), nil
}

// stretches returns the times in which the logs have no gap.
func (x *extent) stretches() (whole stretches) {
	slices.SortFunc(x.files, func(a, b fileExtent) int { return a.first.Compare(b.first) })
	for i, file := range x.files {
		if i == 0 || file.first.Sub(whole[len(whole)-1].last) > max(x.files[i-1].silence, file.silence, minSilence) {
			whole = append(whole, file.span)
		}
		whole[len(whole)-1] = whole[len(whole)-1].union(file.span)
	}
	return whole
}

type stretches []span

// cover reports whether the logs have no gap from one time to another, both in whole seconds. Neither may be zero, which
// stands for a time that is not known.
func (s stretches) cover(from, to time.Time) bool {
	return !from.IsZero() && !to.IsZero() && slices.ContainsFunc(s, func(stretch span) bool {
		return !stretch.first.Truncate(time.Second).After(from) && !stretch.last.Before(to)
	})
}
