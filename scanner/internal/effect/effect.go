// Package effect says what a change to a release's values or chart does, by rendering with it and without it. It ranks
// nothing, and looks at no live object but those that templates look up.
package effect

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// Key identifies a declared object. It has a namespace whatever its kind, since only the server knows which need one.
type Key struct {
	Group, Kind, Namespace, Name string
	Origin                       report.Origin
}

// KeyOf returns an object's key.
func KeyOf(o declared.Object) Key {
	return Key{Group: o.Kind.Group, Kind: o.Kind.Kind, Namespace: cmp.Or(o.Namespace, o.Owner.Namespace), Name: o.Name, Origin: o.Origin}
}

// Object is a declared object that is decoded when it is first looked into.
type Object struct {
	declared.Object
	// Fields returns it as Helm sends it, normalised. Nobody may change them.
	Fields func() map[string]any
}

// Rendering is the objects and hooks of one rendering of a chart, without its tests.
type Rendering map[Key]*Object

// NewRendering indexes objects. Of two with one name, the last counts.
func NewRendering(objects []declared.Object) Rendering {
	rendering := make(Rendering, len(objects))
	for _, o := range objects {
		rendering[KeyOf(o)] = &Object{Object: o, Fields: sync.OnceValue(func() map[string]any {
			decoded, _ := o.AsSent() // one that is too deep to decode has no fields
			shape.Of(o.Kind).Normalize(decoded.Fields)
			return decoded.Fields
		})}
	}
	return rendering
}

// Renderer renders one chart for one release, with any values. It is safe for concurrent use.
type Renderer struct {
	Chart   *chart.Chart
	Cluster render.Cluster
	// Release holds the name and the target namespace, and Revision the one that is rendered again.
	Release  report.ReleaseRef
	Revision int
	// Helm4 is nil to render as Helm 3 does. Otherwise the chart must have been through render.AsHelm4.
	Helm4 *render.Helm4

	parser manifest.Parser
}

// Render returns what the chart renders. Its errors quote no value.
func (r *Renderer) Render(ctx context.Context, given values.Table) (Rendering, error) {
	job, err := r.job(ctx, given)
	if err != nil {
		return nil, err
	}
	parsed, hooks, err := job.Run(r.Cluster)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), failure(err))
	}

	return NewRendering(append(declared.Objects(parsed, "", r.Release), HookObjects(hooks, r.Release)...)), nil
}

// WithChart returns a renderer of another chart for the same release.
func (r *Renderer) WithChart(other *chart.Chart) *Renderer {
	return &Renderer{Chart: other, Cluster: r.Cluster, Release: r.Release, Revision: r.Revision, Helm4: r.Helm4}
}

// Side renders the chart, with the means to do so again.
func (r *Renderer) Side(ctx context.Context, given values.Table) (side Side, err error) {
	side.Again = func() (Rendering, error) { return r.Render(ctx, given) }
	side.Rendering, err = side.Again()
	return side, err
}

// HookObjects returns the objects of the hooks that are not only tests.
func HookObjects(hooks []helmstore.Hook, owner report.ReleaseRef) (objects []declared.Object) {
	for _, hook := range hooks {
		if slices.ContainsFunc(hook.Events, func(event string) bool { return event != "test" }) {
			found, _ := declared.HookObjects(hook, owner) // Helm fails on such a hook only when it runs
			objects = append(objects, found...)
		}
	}
	return objects
}

// Trace renders the chart, and says which lines of some templates wrote what.
func (r *Renderer) Trace(ctx context.Context, given values.Table, templates []string) (map[string]*render.Trace, error) {
	job, err := r.job(ctx, given)
	if err != nil {
		return nil, err
	}
	return job.Trace(r.Cluster, templates)
}

// Accepts reports whether values meet the schemas of the chart and its subcharts.
func (r *Renderer) Accepts(given values.Table) bool {
	prepared, err := render.Prepare(r.Chart, given)
	if err != nil {
		return false
	}
	computed, err := chartutil.CoalesceValues(prepared, given)
	return err == nil && chartutil.ValidateAgainstSchema(prepared, computed) == nil
}

// job leaves out the chart's schema, which can refer to others that Helm would download.
func (r *Renderer) job(ctx context.Context, given values.Table) (render.Job, error) {
	if ctx.Err() != nil {
		return render.Job{}, ctx.Err()
	}
	prepared, err := render.Prepare(r.Chart, given)
	if err != nil {
		return render.Job{}, failure(err)
	}
	return render.Job{
		Chart: prepared,
		Given: given,
		Release: chartutil.ReleaseOptions{
			Name: r.Release.Name, Namespace: r.Release.Namespace, Revision: r.Revision, IsInstall: r.Revision <= 1, IsUpgrade: r.Revision > 1,
		},
		SkipSchemaValidation: true,
		Parser:               &r.parser,
		Helm4:                r.Helm4,
	}, nil
}

var templateLine = regexp.MustCompile(`templates/[\w./-]+(?::\d+)?`)

// failure keeps only the template of Helm's error, whose words can quote any value.
func failure(err error) error {
	if at := templateLine.FindString(err.Error()); at != "" {
		return errors.New("the chart fails to render at " + at)
	}
	return errors.New("the chart fails to render")
}
