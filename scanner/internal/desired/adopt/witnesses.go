package adopt

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// witnesses holds the presenters that can know a secret in one place of a file.
type witnesses struct {
	// own are those of the releases that take values from there. They judge every text.
	own []mask.Presenter
	// others judge only a text that holds a secret of theirs or is part of one, or each release would judge the lines of every other.
	others []crowd
}

// crowd is the presenters of some releases, with an index of their secrets.
type crowd struct {
	presenters []mask.Presenter
	has        map[*desired.Entry]bool
	holders    mask.Holders
}

// crowdOf returns the crowd of those among some releases that were scanned.
func (s *secrets) crowdOf(releases []*helmfile.Release) crowd {
	c := crowd{has: map[*desired.Entry]bool{}}
	var views []*mask.View
	for _, release := range releases {
		if s.scanned[release.Entry] != nil {
			c.presenters = append(c.presenters, s.presenterOf(release.Entry))
			c.has[release.Entry] = true
			views = append(views, s.presenterOf(release.Entry).View)
		}
	}
	c.holders = mask.NewHolders(views)
	return c
}

// witnessesOf returns the witnesses of a file: the scanned releases that have values in it, or have findings. owner is the only
// entry that takes anything from the place, or nil.
func (s *secrets) witnessesOf(file *helmfile.File, owner *desired.Entry) witnesses {
	readers, isKnown := s.crowds[file.Path]
	if !isKnown {
		readers = s.crowdOf(slices.DeleteFunc(s.state.Users(file.Path), func(r *helmfile.Release) bool {
			return !s.drifted[r.Entry] && !r.Reads(file.Path)
		}))
		s.crowds[file.Path] = readers
	}

	w := witnesses{own: readers.presenters, others: []crowd{readers, s.ofDrifted()}}
	switch {
	case owner == nil:
	case readers.has[owner]:
		w.own = []mask.Presenter{s.presenterOf(owner)}
	default:
		w.own = w.own[:min(1, len(w.own))] // for the rules, which need no release
	}
	return w
}

// of returns the presenters that are to judge a text.
func (w witnesses) of(text string) []mask.Presenter {
	all := slices.Clip(w.own)
	for _, others := range w.others {
		for _, i := range others.holders.Of(text) {
			all = append(all, others.presenters[i])
		}
	}
	return all
}

// masksText reports whether any presenter would mask a part of a text.
func (w witnesses) masksText(text string) bool {
	return slices.ContainsFunc(w.of(text), func(p mask.Presenter) bool { return p.View.Text(text) != text })
}

// masksValue reports whether any presenter would mask the value at a path of a document.
func (w witnesses) masksValue(document values.Table, path field.Path, value any) bool {
	text := path.String()
	field.Path{}.Walk([]any{value}, func(at field.Path, inner any) {
		if text += "\n" + at.Last().Key; !field.IsComposite(inner) {
			text += "\n" + fmt.Sprint(inner)
		}
	})
	return slices.ContainsFunc(w.of(text), func(p mask.Presenter) bool {
		p.After = document
		return p.Show(diff.Change{Type: report.TypeAdded, Path: path, Actual: value}).Redacted
	})
}
