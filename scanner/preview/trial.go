package preview

import (
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// readsClock matches an action of a template that calls now.
var readsClock = regexp.MustCompile(`\{\{[^}]*[\s({]now\b|\{\{now\b`)

// prepareTrials sets up the further renderings, each of which is made only when it is first needed.
func (r *rendering) prepareTrials(owner object.Owner) {
	r.renderWith = r.trialRenderer(owner)
	renderedAt := time.Now()
	r.trial = sync.OnceValues(func() (_ render.Side, err error) {
		first := trialOf(r.job.Chart, r.output.Objects, r.output.Hooks, owner)
		if r.job.PostRenderer != "" {
			first, err = r.renderWith(r.job.Given)
			renderedAt = time.Now()
		}
		nextSecond := renderedAt.Truncate(time.Second).Add(time.Second)
		return render.Side{Rendering: first, Again: sync.OnceValues(func() (render.Rendering, error) {
			// A time shows as made anew only once the clock has ticked. Values can be templates too.
			templates := slices.AppendSeq([][]byte{object.JSON(r.after)}, maps.Values(render.Templates(r.job.Chart)))
			if slices.ContainsFunc(templates, readsClock.Match) {
				time.Sleep(time.Until(nextSecond))
			}
			return r.renderWith(r.job.Given)
		})}, err
	})

	// If a rendering fails, nothing is known to be random.
	r.output.Random = sync.OnceValue(func() []render.ObjectChange {
		first, errFirst := r.trial()
		second, errSecond := first.Again()
		if errFirst != nil || errSecond != nil {
			return nil
		}
		return render.AllChanges(first.Rendering, second)
	})
}

// trialRenderer returns a function that renders the chart with other values. It skips the values' schema, which an undone
// change can break, and the post-renderer, which sees no values. It repeats no warning, and is safe for concurrent use.
func (r *rendering) trialRenderer(owner object.Owner) func(given values.Table) (render.Rendering, error) {
	job := r.job.Remembering()
	job.SkipSchemaValidation = true
	job.PostRenderer = ""
	if job.Helm4 != nil {
		job.Helm4 = &render.Helm4{Deployed: job.Helm4.Deployed}
	}

	return func(given values.Table) (render.Rendering, error) {
		prepared, err := render.Prepare(r.chart, given, job.Helm4 != nil)
		if err != nil {
			return nil, err
		}
		job := job
		job.Chart = prepared
		job.Given = given
		parsed, hooks, err := job.Run(r.cluster)
		if err != nil {
			return nil, err
		}
		return trialOf(prepared, parsed, hooks, owner), nil
	}
}

// trialOf returns the output of a chart in the form in which trials are compared.
func trialOf(prepared *chart.Chart, parsed []object.Encoded, hooks []helmstore.Hook, owner object.Owner) render.Rendering {
	objects := append(declared.Objects(parsed, "", owner), render.HookObjects(hooks, owner)...)

	// A value can switch on a subchart that holds only CRDs. An empty object for each file is enough to show that.
	for _, crd := range prepared.CRDObjects() {
		placeholder := object.Encoded{Name: crd.Filename, JSON: []byte("{}")}
		objects = append(objects, declared.Object{Encoded: placeholder, Origin: report.OriginCRDs})
	}
	return render.NewRendering(objects)
}
