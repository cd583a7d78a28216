package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/preview/internal/apply"
	"github.com/driftscan/driftscan/scanner/preview/internal/objectdiff"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// warnOfUnmet warns of what an object's diff shows and the write will not do.
func (p *Plan) warnOfUnmet(it *item) error {
	if it.old == nil || it.live == nil || it.old.Kind != it.next.Kind || !it.isRedeclared() {
		return nil
	}
	var errs []error
	differ := diff.Differ{Shape: shape.Of(it.kind())}
	prepare := func(encoded []byte, err error) map[string]any {
		fields, other := objectdiff.Prepare(encoded, it.resource, differ.Shape, false)
		errs = append(errs, err, other)
		return fields
	}
	old := prepare(p.asSent(it, it.old, true))
	next := prepare(p.asSent(it, it.next, true))
	after := prepare(it.after, nil)
	if err := errors.Join(errs...); err != nil {
		return err
	}

	wanted := leaves(differ, differ.Compare(old, next))
	done := differ.Compare(old, after)
	gaps := differ.Compare(next, after)
	var staying, lacking []string
	for _, change := range wanted {
		if change.Type == report.TypeRemoved && stays(change, done, gaps) {
			staying = append(staying, p.showPath(it, change.Path))
		}
	}
	// A two-way patch is not meant to repair what the chart leaves as it was.
	repairs := p.Out.Apply == result.ServerSide || !apply.IsTwoWay(it.kind())
	for _, gap := range gaps {
		if gap.Type != report.TypeAdded && gap.Moved == nil && (repairs || isWanted(gap, wanted)) {
			lacking = append(lacking, p.showPath(it, gap.Path))
		}
	}

	if len(staying) > 0 {
		p.warnAbout(it, "%s will keep %s, which the chart drops: %s. Remove that by hand.", it.resource, enumerate(staying), p.whyItStays(it, staying))
	}
	if len(lacking) > 0 {
		p.warnAbout(it, "%s will not have %s as the chart gives it: Helm's write loses that, as it can a null, or one of two list items with the same key.",
			it.resource, enumerate(lacking))
	}
	return nil
}

// stays reports whether a field that the chart removes is still there afterwards: the write does not take it from the
// old manifest, and the result has it beyond the new one.
func stays(removal diff.Change, done, gaps []diff.Change) bool {
	isDone := slices.ContainsFunc(done, func(c diff.Change) bool {
		return c.Type == report.TypeRemoved && holds(c.Path.Declared().Pointer(), removal.Path.Declared().Pointer())
	})
	return !isDone && slices.ContainsFunc(gaps, func(c diff.Change) bool {
		return c.Type == report.TypeAdded && c.Path.Holds(removal.Path)
	})
}

// isWanted reports whether a gap between the new manifest and the result lies in what the chart changes.
func isWanted(gap diff.Change, wanted []diff.Change) bool {
	at := gap.Path.Declared().Pointer()
	return slices.ContainsFunc(wanted, func(c diff.Change) bool {
		return c.Type != report.TypeRemoved && (holds(at, c.Path.Pointer()) || holds(c.Path.Pointer(), at))
	})
}

func (p *Plan) whyItStays(it *item, fields []string) string {
	all := func(parts ...string) bool {
		return !slices.ContainsFunc(fields, func(name string) bool {
			return !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
		})
	}
	switch {
	case it.next.IsSecret() && all("data"):
		return "a key that was written as stringData, or by someone else too, stays in data"
	case it.kind() == serviceKind && all("clusterIP", "odePort"):
		return "the server keeps a Service's address and node ports"
	case all("serviceAccountName"):
		return "the server restores it from the older field serviceAccount"
	case p.Out.Apply == result.ServerSide:
		return "server-side apply removes only what Helm alone owns"
	default:
		return "Helm's patch does not remove it"
	}
}

// holds reports whether one JSON Pointer leads to or through another's field.
func holds(outer, inner string) bool { return strings.HasPrefix(inner+"/", outer+"/") }
