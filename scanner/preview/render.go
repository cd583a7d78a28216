package preview

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/secrets"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// rendering is what it takes to render the chart again with other values.
type rendering struct {
	// chart is the job's, before any values have chosen its subcharts.
	chart   *chart.Chart
	job     render.Job
	cluster render.Cluster
	// before and after are the values that the templates saw last time and see now. An install starts from the defaults.
	before, after values.Table
}

// render gives the plan its new objects.
func (u *upgrade) render(next *chart.Chart, given values.Table) (r rendering, err error) {
	p := u.plan
	r = rendering{chart: next, job: u.job(), cluster: u.cluster.ForRelease(p.Ledger.AddSecret)}
	if u.isHelm4() {
		if err := render.AsHelm4(next); err != nil {
			return r, err
		}
	}
	if p.Current != nil {
		r.before, err = render.Computed(render.StoredChart(p.Current), p.Current.Exact())
		if err != nil {
			return r, err
		}
		given = u.Reuse.merge(given, p.Current)
		if u.Reuse == ReuseValues {
			next.Values, _ = render.Computed(render.StoredChart(p.Current), p.Current.Given()) // as above; Helm's SDK changes what it is given
		}
	}

	p.Ledger.AddValues(given, u.masker)
	prepared, err := render.Prepare(next, given)
	if err != nil {
		return r, err
	}
	addDefaults(p.Ledger, prepared, u.masker)
	if p.Current == nil {
		r.before, err = render.Computed(prepared, nil)
	}
	if err == nil && p.Current == nil && !u.SkipCRDs {
		p.Definitions, err = render.Definitions(prepared)
	}
	if err == nil {
		r.after, err = render.Computed(prepared, given)
	}
	if err != nil {
		return r, err
	}

	r.job.Chart = prepared
	r.job.Given = given
	r.job.Definitions = p.Definitions
	p.Objects, p.Hooks, err = r.job.Run(r.cluster)
	return r, err
}

// job returns the rendering's job, without its chart and values.
func (u *upgrade) job() render.Job {
	p := u.plan
	job := render.Job{
		// An install renders as revision 1, even after an uninstall that kept the history.
		Release:              chartutil.ReleaseOptions{Name: u.Release.Name, Namespace: p.Namespace(), Revision: 1, IsInstall: true},
		SkipSchemaValidation: u.SkipSchemaValidation, PostRenderer: u.PostRenderer, PostRendererArgs: u.PostRendererArgs,
	}
	if p.Current != nil {
		job.Release = chartutil.ReleaseOptions{Name: u.Release.Name, Namespace: p.Namespace(), Revision: p.Out.To.Revision, IsUpgrade: true}
	}
	if u.isHelm4() {
		job.Helm4 = &render.Helm4{Warn: p.WarnOnce}
		if p.Current.IsHelm4() {
			job.Helm4.Deployed = p.Current.Manifest
		}
	}
	return job
}

func (r Reuse) merge(given map[string]any, current *helmstore.Revision) map[string]any {
	switch {
	case r == ReuseValues || r == ResetThenReuseValues:
		return chartutil.CoalesceTables(given, current.Given())
	case r == ReuseIfNoneGiven && len(given) == 0:
		return current.Given()
	default:
		return given
	}
}

// addDefaults notes the default values of a chart and its subcharts.
func addDefaults(ledger *secrets.Ledger, c *chart.Chart, masker *mask.Masker) {
	ledger.AddDefaults(c.Values, masker)
	for _, subchart := range c.Dependencies() {
		addDefaults(ledger, subchart, masker)
	}
}
