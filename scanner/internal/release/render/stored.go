package render

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Deploy is what a record says of one deploy.
type Deploy struct {
	// Stored holds its manifest and its hooks.
	Stored Rendering
	// Values holds its values at least once, in each typing that they may have had, with the expected one first. A record does not
	// say which numbers were integers.
	Values []values.Table
}

// StoredComparison is how a stored manifest differs from what its chart renders.
type StoredComparison struct {
	Rendering Rendering
	// Changes holds the changes from the rendering to the stored manifest that the chart cannot have made.
	Changes []ObjectChange
	// Undecided holds those that may come from what `lookup` found at the time, which could not be tried.
	Undecided []ObjectChange
	// Excused holds the templates with a field that differs, and that passes although an edit of it would look the same. Each has a
	// reason, which is worded to follow "since".
	Excused map[string]string
}

// CompareStored renders the chart as for a deploy, and compares that with the stored manifest.
//
// A record leaves much of a deploy unsaid, from the time of day to what `lookup` found. So as long as any change is left, the chart
// is rendered in one more variation of those. A variation explains a change if it makes the same kind of change in the same place.
// One with few outcomes must also give the stored value.
func (r *Renderer) CompareStored(ctx context.Context, deploy Deploy) (StoredComparison, error) {
	capabilities, err := r.Cluster.capabilities()
	if err != nil {
		return StoredComparison{}, maskedError(err)
	}
	// Few releases get as far as these, so the templates are not searched before.
	ofEnvironment := sync.OnceValue(func() []variation { return environmentVariations(r.Chart, capabilities) })

	return r.compareStored(ctx, deploy, func(yield func(variation) bool) {
		for _, v := range repeatVariations(deploy.Values) {
			if !yield(v) {
				return
			}
		}
		slices.Values(ofEnvironment())(yield)
	})
}

// CompareStoredInSameEnvironment is CompareStored, but varies nothing of the operation, the cluster or Helm. So where it finds no
// change, the renderer also shows what other values would have done in that deploy.
func (r *Renderer) CompareStoredInSameEnvironment(ctx context.Context, deploy Deploy) (StoredComparison, error) {
	return r.compareStored(ctx, deploy, slices.Values(repeatVariations(deploy.Values)))
}

func (r *Renderer) compareStored(ctx context.Context, deploy Deploy, given iter.Seq[variation]) (StoredComparison, error) {
	// A template can take a key apart, and so show its type. Real keys are slow, and come last.
	variations := func(yield func(variation) bool) {
		for v := range given {
			if !yield(v) {
				return
			}
		}
		if slices.ContainsFunc(withSubcharts(r.Chart), func(c *chart.Chart) bool { return slices.ContainsFunc(c.Templates, mayGenerateKeys) }) {
			yield(variation{apply: func(j *Job) { j.hasCheapKeys = false }})
		}
	}
	job, base, err := r.firstRendering(ctx, deploy.Values[0], variations)
	if err != nil {
		return StoredComparison{}, err
	}
	search := search{renderer: r, stored: deploy.Stored, variations: variations, followed: sets.New[string](), excused: map[string]string{}}
	left, err := search.unexplained(ctx, job, base, search.suspectsIn(base), 0)
	if err != nil {
		return StoredComparison{}, err
	}

	found := StoredComparison{Rendering: base, Excused: search.excused}
	for _, s := range left {
		if search.lookupsFailed && mayComeFromLookup(s.ObjectChange, Templates(job.Chart)[s.Object().Template]) {
			found.Undecided = append(found.Undecided, s.ObjectChange)
		} else {
			found.Changes = append(found.Changes, s.ObjectChange)
		}
	}
	return found, nil
}

// maxCombinations limits how many variations of one search are combined with others. Each costs a round of renderings.
const maxCombinations = 16

// search looks for the variations that explain a stored manifest.
type search struct {
	renderer   *Renderer
	stored     Rendering
	variations iter.Seq[variation]

	// followed holds the outcomes of the variations that were combined with others.
	followed sets.Set[string]
	// lookupsFailed says that the chart does not render with made-up lookups.
	lookupsFailed bool
	// excused is the result's Excused.
	excused map[string]string
}

// excusing returns explains, which then also notes the template of each suspect that it explains in whole or by an arbitrary part.
func (s *search) excusing(explains func(*suspect) bool, reason string) func(*suspect) bool {
	return func(one *suspect) bool {
		arbitraryBefore := len(one.arbitrary)
		isExplained := explains(one)
		if reason != "" && (isExplained || len(one.arbitrary) > arbitraryBefore) {
			s.excused[one.Object().Template] = reason
		}
		return isExplained
	}
}

func (s *search) suspectsIn(rendering Rendering) []*suspect {
	return convertAll(slices.DeleteFunc(AllChanges(rendering, s.stored), differsInEnding), newSuspect)
}

// unexplained returns the suspects that no variation of a job explains. base is the job's rendering. Of the variations with few
// outcomes, it passes over those before the index first, so that each combination is tried once.
func (s *search) unexplained(ctx context.Context, job Job, base Rendering, left []*suspect, first int) ([]*suspect, error) {
	type attempt struct {
		job       Job
		rendering Rendering
		changes   []ObjectChange
		next      int
	}
	var attempts []attempt

	next := 0
	for v := range s.variations {
		if len(left) == 0 {
			return nil, nil
		}
		if next++; next <= first && v.outcomes == few {
			continue
		}
		varied, other, err := s.try(ctx, job, v)
		if err != nil {
			return nil, err
		}
		if other == nil {
			continue
		}

		changes := AllChanges(base, other)
		arbitrary, err := s.arbitraryAmong(ctx, changes, v, varied, other)
		if err != nil {
			return nil, err
		}
		left = slices.DeleteFunc(left, s.excusing(explainedBy(arbitrary, countless), "the chart generates them or looks them up, so that any value passes"))
		left = slices.DeleteFunc(left, s.excusing(explainedBy(changes, few), v.doubt))
		if v.outcomes == few {
			attempts = append(attempts, attempt{varied, other, changes, next})
		}
	}

	// A field can depend on several things at once, such as a random one that only an install has, or a checksum. So where a
	// variation gives a suspect a third value, the search goes on from there.
	for _, a := range attempts {
		moved, outcome := movedBy(a.changes, left)
		if len(moved) == 0 || s.followed.Has(outcome) || len(s.followed) == maxCombinations {
			continue
		}
		s.followed.Insert(outcome)

		rest := slices.DeleteFunc(s.suspectsIn(a.rendering), func(other *suspect) bool { return !slices.ContainsFunc(moved, other.meets) })
		rest, err := s.unexplained(ctx, a.job, a.rendering, rest, a.next)
		if err != nil {
			return nil, err
		}
		left = slices.DeleteFunc(left, func(one *suspect) bool { return slices.Contains(moved, one) && !slices.ContainsFunc(rest, one.meets) })
	}
	return left, nil
}

// try renders a variation of a job. The rendering is nil if the chart fails with it. An error ends the search.
func (s *search) try(ctx context.Context, job Job, v variation) (Job, Rendering, error) {
	v.apply(&job)
	rendering, err := s.renderer.run(ctx, job)
	if err != nil && (ctx.Err() != nil || s.renderer.Sandbox.isSpent()) {
		return job, nil, cmp.Or(ctx.Err(), err)
	}
	s.lookupsFailed = s.lookupsFailed || (err != nil && v.makesUpLookups)
	return job, rendering, nil
}

// arbitraryAmong returns those of a variation's changes that stand for any value. job and rendering are the varied ones.
func (s *search) arbitraryAmong(
	ctx context.Context, changes []ObjectChange, v variation, job Job, rendering Rendering,
) ([]ObjectChange, error) {
	if v.outcomes == countless {
		return changes, nil
	}
	if v.outcomes == few || len(changes) == 0 {
		return nil, nil
	}

	_, further, err := s.try(ctx, job, v)
	if further == nil {
		return nil, err
	}
	again := byPlace(AllChanges(rendering, further), countless)
	return slices.DeleteFunc(slices.Clone(changes), func(change ObjectChange) bool { return again[placeOf(change, countless)] == nil }), nil
}

// firstRendering renders the chart under the first variation with which it does not fail, and returns that job too. A chart can
// fail for a `lookup` that is forbidden, or for a number of the wrong type.
func (r *Renderer) firstRendering(ctx context.Context, given values.Table, variations iter.Seq[variation]) (Job, Rendering, error) {
	plain, err := r.newJob(ctx, given)
	if err != nil {
		return Job{}, nil, err
	}

	var firstErr error
	for v := range variations {
		job := plain
		v.apply(&job)
		rendering, err := r.run(ctx, job)
		if err == nil {
			return job, rendering, nil
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return Job{}, nil, firstErr
}

// differsInEnding reports whether a change is only to the white space at the end of a text, in which the versions of Helm differ.
func differsInEnding(change ObjectChange) bool {
	before, isText := change.Expected.(string)
	after, isStillText := change.Actual.(string)
	const space = " \t\r\n"
	return isText && isStillText && strings.TrimRight(before, space) == strings.TrimRight(after, space)
}
