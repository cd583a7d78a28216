// Package plan sets a rendered chart against the release and the live objects, and says what becomes of each object and drift.
package plan

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/fetch"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/live"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/secrets"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/internal/source"
	"github.com/driftscan/driftscan/scanner/preview/internal/validate"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// Filter says what is left out, and so is no change.
type Filter struct {
	Kinds                          []string
	Lines                          []*regexp.Regexp
	StripCR, NoHooks, IncludeTests bool
	Renames                        float64
}

func (f Filter) suppresses(resource report.Resource) bool {
	return slices.ContainsFunc(f.Kinds, func(kind string) bool { return strings.EqualFold(kind, resource.Kind) })
}

// Plan is one preview in the making. Run fills in Out.
type Plan struct {
	compare.Settings
	Client  *live.Client
	Store   *helmstore.Store
	Log     *slog.Logger
	Context string
	Storage report.Storage
	Filter  Filter
	Ledger  *secrets.Ledger
	// ForceConflicts and TakeOwnership are Helm's flags of those names.
	ForceConflicts, TakeOwnership bool
	// Current is nil for an install.
	Current        *helmstore.Revision
	CurrentObjects []declared.Object

	Objects     []manifest.Object
	Hooks       []helmstore.Hook
	Definitions []render.Definition

	Out *result.Preview

	items []*item
	// redefined holds the definitions that have been written so far, and schemas those that have been read.
	redefined map[schema.GroupKind]redefinition
	schemas   parallel.Memo[definitionKey, *validate.Definition]
	// fetched holds the live objects, each read once for the plan and for its scan.
	fetched map[fetch.Ref]fetch.Answer
	types   parallel.Memo[schema.GroupVersion, managedfields.TypeConverter]
}

// Continue makes the plan an upgrade from Current, which need not be the newest revision.
func (p *Plan) Continue(newest helmstore.Record) {
	p.Out.From = new(Summary(p.Current))
	switch {
	case p.Out.Uninstall:
		p.Out.To = *p.Out.From
	case newest.Status.IsPending():
		p.refuse(result.ReasonPending, nil, "Revision %d is %s. Wait for that to end, or roll back if it is stuck.", newest.Revision, newest.Status)
	case newest.Revision != p.Current.Record.Revision:
		p.Warn("Revision %d is %s, so Helm upgrades from revision %d.", newest.Revision, newest.Status, p.Current.Record.Revision)
	}
}

// Summary returns the form in which a result names a revision.
func Summary(r *helmstore.Revision) result.Revision {
	return result.Revision{Revision: r.Record.Revision, Chart: r.Chart.Metadata.Name, ChartVersion: r.Chart.Metadata.Version}
}

// Namespace is where objects go by default.
func (p *Plan) Namespace() string {
	if p.Current != nil {
		return p.Current.TargetNamespace()
	}
	return p.Out.Release.Namespace
}

// Run reads the live objects before it shows anything, since their Secrets say what else is secret.
func (p *Plan) Run(ctx context.Context) error {
	items, err := p.gather(ctx)
	if err != nil {
		return err
	}
	p.items = items
	p.Copies = p.Ledger.Copies()
	if err := p.scan(ctx, items); err != nil {
		return err
	}
	for _, it := range items {
		if it.err == nil {
			it.err = parallel.Guard(func() error { return p.foresee(ctx, it) })
		}
		if it.err != nil {
			p.fail(it.resource, it.err)
		}
	}
	p.checkPrerequisites(ctx, items)
	p.checkForce()
	if err := p.describe(ctx, items); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errors.New("the preview was interrupted")
	}
	p.conclude()
	return nil
}

// checkForce refuses --force-conflicts for a client-side write, as Helm does. An install that only creates never looks at it.
func (p *Plan) checkForce() {
	isLookedAt := p.Current != nil || len(p.Definitions) > 0 || slices.ContainsFunc(p.items, (*item).isAdopted)
	if p.ForceConflicts && p.Out.Apply == result.ClientSide && isLookedAt && !p.Out.Uninstall {
		p.refuse(result.ReasonInvalid, nil, "Helm takes --force-conflicts only when it applies server-side. Add --server-side=true, or leave the flag out.")
	}
}

func (p *Plan) conclude() {
	out := p.Out
	out.Drift = slices.DeleteFunc(out.Drift, func(d result.Drift) bool {
		return p.Filter.suppresses(*d.Resource) || (d.IgnoredBy != nil && d.Fate == result.Kept)
	})
	slices.SortStableFunc(out.Drift, func(a, b result.Drift) int { return strings.Compare(a.Resource.String(), b.Resource.String()) })
	out.Complete = !slices.ContainsFunc(out.Errors, func(e report.Error) bool { return e.Acknowledged == nil })
	out.Changed = len(out.Objects) > 0 || out.Uninstall ||
		slices.ContainsFunc(out.Drift, func(d result.Drift) bool { return d.Fate != result.Kept && d.IgnoredBy == nil }) ||
		slices.ContainsFunc(out.Refusals, func(r result.Refusal) bool { return r.Resource != nil && !p.Filter.suppresses(*r.Resource) })
}

// fail records that an object was not checked, unless the scan has said so.
func (p *Plan) fail(resource report.Resource, err error) {
	if !slices.ContainsFunc(p.Out.Errors, func(e report.Error) bool {
		return e.Resource != nil && source.KeyOf(*e.Resource) == source.KeyOf(resource)
	}) {
		p.Out.Errors = append(p.Out.Errors, report.Error{
			Code: source.CodeOf(err), Cluster: p.Context, Release: &p.Out.Release, Resource: &resource,
			Message: fmt.Sprintf("%s was not checked: %v.", resource, err),
		})
	}
}

func (p *Plan) masker(it *item, s *shape.Shape, labels map[string]any) *mask.Masker {
	subject := policy.Object{Cluster: p.Context, Release: p.Out.Release, Chart: p.Out.To.Chart, Resource: it.resource, Labels: labels}
	return &mask.Masker{Rules: p.Rules, Object: &subject, Shape: s, Mode: p.Secrets, Copies: p.Copies}
}
