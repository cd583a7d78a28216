package render

import (
	"cmp"
	"context"
	"errors"
	"regexp"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Renderer renders one chart for one release, with any values. Its renderings are only for comparing. It is safe for concurrent use.
type Renderer struct {
	// Chart must not change once the renderer has been used.
	Chart   *chart.Chart
	Cluster Cluster
	Release object.Owner
	// Revision is the number that templates see. Revision 1 is rendered as an install, and a later one as an upgrade.
	Revision int
	// Helm4 is nil to render as Helm 3 does. The chart must have been loaded as the same version does.
	Helm4 *Helm4
	// Sandbox, unless it is nil, does the rendering. Templates then learn of the cluster only its capabilities.
	Sandbox *Sandbox

	// blanked holds the templates that are rendered as if they were empty: see Only.
	blanked sets.Set[string]
	// parser and splits are shared, so that the documents which several renderings have in common are read once.
	parser object.ManifestParser
	splits splits
	// prepared holds the results of Prepare, by the values that decide them.
	prepared parallel.Memo[string, *chart.Chart]
}

// WithChart returns a renderer of another chart for the same release.
func (r *Renderer) WithChart(other *chart.Chart) *Renderer {
	return &Renderer{Chart: other, Cluster: r.Cluster, Release: r.Release, Revision: r.Revision, Helm4: r.Helm4, Sandbox: r.Sandbox}
}

// In returns a renderer of the same chart that renders in a sandbox.
func (r *Renderer) In(sandbox *Sandbox) *Renderer {
	confined := r.WithChart(r.Chart)
	confined.Sandbox = sandbox
	return confined
}

// Render renders the chart with the given values. Its errors quote no value.
func (r *Renderer) Render(ctx context.Context, given values.Table) (Side, error) {
	renderOnce := func() (Rendering, error) { return r.renderOnce(ctx, given) }
	rendering, err := renderOnce()
	return Side{Rendering: rendering, Again: renderOnce}, err
}

func (r *Renderer) renderOnce(ctx context.Context, given values.Table) (Rendering, error) {
	job, err := r.newJob(ctx, given)
	if err != nil {
		return nil, err
	}
	return r.run(ctx, job)
}

// run does a job. Its errors quote no value.
func (r *Renderer) run(ctx context.Context, job Job) (Rendering, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if r.Sandbox == nil {
		objects, err := job.objects(r.Cluster, r.Release)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), maskedError(err))
		}
		return NewRendering(objects), nil
	}

	var err error
	if job.pretended, err = job.capabilities(r.Cluster); err != nil {
		return nil, maskedError(err)
	}
	got, err := r.Sandbox.run(ctx, sendJob(job, r.Release))
	if err != nil {
		return nil, err
	}
	return NewRendering(got.Objects), nil
}

// objects runs the job, and returns the objects of its manifest and of its hooks.
func (j Job) objects(cluster Cluster, owner object.Owner) ([]declared.Object, error) {
	parsed, hooks, err := j.Run(cluster)
	return append(declared.Objects(parsed, "", owner), HookObjects(hooks, owner)...), err
}

// Trace renders the chart, and returns for each of the named templates which of its lines wrote what.
func (r *Renderer) Trace(ctx context.Context, given values.Table, templates []string) (map[string]*Trace, error) {
	if r.Sandbox != nil {
		return nil, errors.New("a sandbox gives no trace")
	}
	job, err := r.newJob(ctx, given)
	if err != nil {
		return nil, err
	}
	return job.Trace(r.Cluster, templates)
}

// MatchesSchema reports whether the given values are valid by the schemas of the chart and its subcharts.
func (r *Renderer) MatchesSchema(given values.Table) bool {
	prepared, err := r.Prepare(given)
	job := Job{Chart: prepared, Given: given, Helm4: r.Helm4}
	if err != nil || r.Sandbox == nil {
		return err == nil && job.MatchesSchema()
	}

	sent := sendJob(job, r.Release)
	sent.ChecksSchema = true
	_, err = r.Sandbox.run(context.Background(), sent) // the sandbox bounds its time
	return err == nil
}

// Prepare returns the chart with only the subcharts that the given values enable, and with their defaults merged into its own.
// That copies all values several times, so it is done once for all that agree on the switches of the subcharts.
func (r *Renderer) Prepare(given values.Table) (*chart.Chart, error) {
	switches := withOnlyKeys(given, switchNames(r.Chart))
	prepared, err := r.prepared.Get(string(object.JSON(switches)), func() (*chart.Chart, error) {
		return Prepare(r.Chart, switches, r.Helm4 != nil)
	})
	if err != nil {
		return nil, err
	}
	return clone(prepared), nil
}

// newJob returns the job that renders the chart with the given values. It skips the chart's schema, which the values that
// are only tried can break. MatchesSchema checks that.
func (r *Renderer) newJob(ctx context.Context, given values.Table) (Job, error) {
	if ctx.Err() != nil {
		return Job{}, ctx.Err()
	}
	prepared, err := r.Prepare(given)
	if err != nil {
		return Job{}, maskedError(err)
	}
	if r.blanked != nil {
		prepared = withTemplates(prepared, func(name string, file *chart.File) []byte {
			if r.blanked.Has(name) {
				return nil
			}
			return file.Data
		})
	}

	return Job{
		Chart: prepared,
		Given: given,
		Release: chartutil.ReleaseOptions{
			Name:      r.Release.Name,
			Namespace: r.Release.TargetNamespace,
			Revision:  r.Revision,
			IsInstall: r.Revision <= 1,
			IsUpgrade: r.Revision > 1,
		},
		SkipSchemaValidation: true,
		Parser:               &r.parser,
		Helm4:                r.Helm4,
		hasCheapKeys:         true,
		splits:               &r.splits,
	}, nil
}

var templateLine = regexp.MustCompile(`templates/[\w./-]+(?::\d+)?`)

// maskedError replaces an error of Helm's with one that names only the template and line. Helm's text can quote any value.
func maskedError(err error) error {
	if at := templateLine.FindString(err.Error()); at != "" {
		return errors.New("the chart fails to render at " + at)
	}
	return errors.New("the chart fails to render")
}
