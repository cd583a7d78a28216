package plan

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/shell"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/preview/internal/apply"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// differences returns what a scan would find on an adopted object if only its markers were set.
func (p *Plan) differences(ctx context.Context, it *item) ([]report.Finding, error) {
	live, err := object.Decode(it.live)
	if err != nil {
		return nil, err
	}
	live.Mark(p.Out.Release.Name, p.Namespace())
	release := compare.Release{
		Settings: p.Settings,
		Lookups: compare.Lookups{Schema: func(kind schema.GroupVersionKind) *shape.Shape {
			served, _ := p.Client.Schema(ctx, kind) // without it, a default shows as a difference
			return served
		}},
		Release: &declared.Release{Entry: report.Release{
			Cluster: p.Context, Namespace: p.Out.Release.Namespace, Name: p.Out.Release.Name, TargetNamespace: p.Namespace(), Chart: p.Out.To.Chart,
		}},
	}
	found, err := release.Compare(it.resource, *it.next, compare.Live{Object: live, Kind: it.ref.Resource.Kind, JSON: it.live})
	findings := slices.DeleteFunc(found.Findings, func(f report.Finding) bool { return !isDrift(f) })
	if p.adoptsAsItIs(it) && contradictsChart(findings) {
		p.Warn("%s will not get the chart's values: applied client-side, Helm adopts a custom resource as it is.", it.resource)
	}
	return findings, err
}

// adoptsAsItIs reports whether Helm takes an object without writing to it.
func (p *Plan) adoptsAsItIs(it *item) bool {
	return p.Out.Apply == result.ClientSide && apply.IsTwoWay(it.kind()) && (!p.TakeOwnership || p.Current != nil)
}

// contradictsChart reports whether an object has other values than the chart's, and not only more.
func contradictsChart(findings []report.Finding) bool {
	return slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Type != report.TypeAdded })
}

// ownershipAdvice returns the ways to let Helm take an object. An install with --take-ownership also merges each custom
// resource three ways, so that flag is not advised where it would wipe out what this preview calls kept.
func (p *Plan) ownershipAdvice() string {
	wouldWipe := p.Current == nil && slices.ContainsFunc(p.items, func(it *item) bool {
		return it.isAdopted() && p.adoptsAsItIs(it) && contradictsChart(it.findings)
	})
	if !wouldWipe {
		return "Set its markers, or give --take-ownership to Helm and to the preview."
	}
	p.WarnOnce("An install with --take-ownership would overwrite what is kept here in custom resources. Preview with that flag to see what.")
	return "Set its markers."
}

// adoption checks the markers as Helm does, and records a refusal if they are not this release's and nothing overrides them.
func (p *Plan) adoption(it *item) *result.Adoption {
	live, _ := object.Decode(it.live) // simulate has read it
	a := &result.Adoption{Commands: []string{}}
	if live.Labels()[object.ManagedByLabel] != "Helm" {
		a.Commands = append(a.Commands, p.kubectl("label", it, object.ManagedByLabel+"=Helm"))
	}
	owner := report.ReleaseRef{Name: live.Annotation(object.ReleaseNameAnnotation), Namespace: live.Annotation(object.ReleaseNamespaceAnnotation)}
	if own := (report.ReleaseRef{Name: p.Out.Release.Name, Namespace: p.Namespace()}); owner != own {
		a.Commands = append(a.Commands, p.kubectl("annotate", it, object.ReleaseNameAnnotation+"="+own.Name, object.ReleaseNamespaceAnnotation+"="+own.Namespace))
		if owner.Name != "" && owner.Namespace != "" {
			a.Owner = &owner
		}
	}

	a.Taken = len(a.Commands) > 0 && p.TakeOwnership
	a.Allowed = len(a.Commands) == 0 || a.Taken
	if !a.Allowed {
		p.refuse(result.ReasonOwnership, &it.resource, "%s exists and is not marked as this release's. %s", it.resource, p.ownershipAdvice())
	}
	return a
}

func (p *Plan) kubectl(verb string, it *item, markers ...string) string {
	start := []string{"kubectl"}
	if p.Context != "" {
		start = append(start, "--context", p.Context)
	}
	if it.resource.Namespace != "" {
		start = append(start, "-n", it.resource.Namespace)
	}
	return shell.Command(append(start, verb), append([]string{it.ref.Resource.String(), it.resource.Name}, markers...), "--overwrite")
}
