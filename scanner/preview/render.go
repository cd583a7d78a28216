package preview

import (
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/release"

	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
	"github.com/driftscan/driftscan/scanner/preview/internal/plan"
)

// rendering is the output of the new chart, with what it takes to render that again with other values.
type rendering struct {
	output plan.Rendered
	// before and after are the values that the templates saw in the current revision, and see now. For an install,
	// before holds the chart's defaults.
	before values.Table
	after  values.Table

	// chart still has all of its subcharts. The job's has only those that the values enable.
	chart   *chart.Chart
	job     render.Job
	cluster render.Cluster

	// renderWith renders the chart with other values, and trial returns what to compare that with.
	renderWith func(given values.Table) (render.Rendering, error)
	trial      func() (render.Side, error)
}

// render renders the new chart as Helm would for this operation. It notes the secrets among the values, and the Secrets
// that the templates look up.
func (u *upgrade) render(next *chart.Chart, given values.Table) (*rendering, error) {
	next, given = new(*next), values.Clone(given) // reuseValues changes both, and other releases may share them
	r := &rendering{chart: next, job: u.newJob(), cluster: u.cluster.templates.ForRelease(u.masker.LearnSecret)}

	if current := u.op.Current; current != nil {
		r.before = render.Computed(current.Defaults(), current.Exact())
		given = u.reuseValues(next, given)
	}

	u.masker.Learn(func(known *mask.Known) { known.AddValues(given) })
	prepared, err := render.Prepare(next, given, u.isHelm4())
	if err != nil {
		return nil, err
	}
	u.noteSecretDefaults(prepared)

	if u.op.IsInstall() {
		if err := r.prepareInstall(prepared, u.SkipCRDs); err != nil {
			return nil, err
		}
	}
	r.after = render.Computed(prepared.Values, given)

	r.job.Chart = prepared
	r.job.Given = given
	r.job.Definitions = r.output.CRDs
	if u.PostRenderer != "" {
		u.workshop.postRendering.Lock()
		defer u.workshop.postRendering.Unlock()
	}
	r.output.Objects, r.output.Hooks, err = r.job.Run(r.cluster)
	r.prepareTrials(u.op.Owner())
	return r, err
}

// prepareInstall sets what only an install has: the chart's defaults as the values before it, and the crds folder.
func (r *rendering) prepareInstall(prepared *chart.Chart, skipCRDs bool) error {
	r.before = render.Computed(prepared.Values, nil)
	if skipCRDs {
		return nil
	}

	var err error
	r.output.CRDs, err = render.Definitions(prepared)
	return err
}

// newJob returns the job that renders the new revision, still without its chart and values.
func (u *upgrade) newJob() render.Job {
	release := chartutil.ReleaseOptions{Name: u.Release.Name, Namespace: u.op.Namespace()}
	if u.op.IsInstall() {
		// An install renders as revision 1, even after an uninstall that kept the history:
		// https://github.com/helm/helm/blob/v3.22.1/pkg/action/install.go#L303
		release.IsInstall = true
		release.Revision = 1
	} else {
		release.IsUpgrade = true
		release.Revision = u.out.To.Revision
	}

	job := render.Job{
		Release:              release,
		SkipSchemaValidation: u.SkipSchemaValidation,
		PostRenderer:         u.PostRenderer,
		PostRendererArgs:     u.PostRendererArgs,
	}
	if u.isHelm4() {
		job.Helm4 = &render.Helm4{Warn: u.recorder.WarnOnce}
		if u.op.Current.IsHelm4() {
			job.Helm4.Deployed = u.op.Current.Manifest
		}
	}
	return job
}

// reuseValues returns the given values combined with the current revision's. For --reuse-values it also replaces the new
// chart's defaults by the values that the current revision computed. It follows Helm's function of the same name:
// https://github.com/helm/helm/blob/v3.22.1/pkg/action/upgrade.go#L552
func (u *upgrade) reuseValues(next *chart.Chart, given values.Table) values.Table {
	current := u.op.Current
	switch {
	case u.Reuse == ReuseValues:
		// Helm's SDK changes the maps that it is given, so these are computed afresh.
		next.Values = render.Computed(current.Defaults(), current.Given())
		return chartutil.CoalesceTables(given, current.Given())
	case u.Reuse == ResetThenReuseValues:
		return chartutil.CoalesceTables(given, current.Given())
	case u.Reuse == ReuseIfNoneGiven && len(given) == 0:
		return current.Given()
	default:
		return given
	}
}

// noteSecretDefaults notes the secrets among the default values of a chart and of its subcharts.
func (u *upgrade) noteSecretDefaults(c *chart.Chart) {
	u.masker.Learn(func(known *mask.Known) { known.AddDefaults(c.Values) })
	for _, subchart := range c.Dependencies() {
		u.noteSecretDefaults(subchart)
	}
}

// isStored reports whether the current revision has just the objects and hooks that were rendered. Like the helm-diff
// plugin, it leaves out the tests.
func (u *upgrade) isStored(rendered plan.Rendered) bool {
	if u.op.IsInstall() {
		return false
	}

	documents := func(objects []declared.Object, hooks []helmstore.Hook) []string {
		var texts []string
		for _, o := range objects {
			texts = append(texts, o.Template+"\n"+string(o.JSON))
		}
		for _, hook := range hooks {
			if !slices.Equal(hook.Events, []string{string(release.HookTest)}) {
				texts = append(texts, hook.Path+"\n"+strings.TrimSpace(hook.Manifest))
			}
		}
		return slices.Sorted(slices.Values(texts))
	}
	next := declared.Objects(rendered.Objects, "", u.op.Owner())
	return slices.Equal(documents(u.currentObjects, u.op.Current.Hooks), documents(next, rendered.Hooks))
}
