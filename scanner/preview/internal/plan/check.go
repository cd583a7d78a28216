package plan

import (
	"cmp"
	"context"
	"errors"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/preview/internal/validate"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// check holds an item's after to the server's validation, and then to the chart.
func (p *Plan) check(ctx context.Context, it *item) (err error) {
	refusals := len(p.Out.Refusals)
	if shape.GoType(it.kind()) == nil {
		err = p.checkCustom(ctx, it)
	} else if it.isServed() {
		err = p.checkBuiltin(ctx, it)
	}
	if err != nil || len(p.Out.Refusals) > refusals {
		return err
	}

	if it.kind().GroupKind() == definitions.Kind.GroupKind() {
		p.redefine(it)
	}
	return p.warnOfUnmet(it)
}

func (p *Plan) checkBuiltin(ctx context.Context, it *item) error {
	if problems := validate.Types(it.kind(), it.after); len(problems) > 0 {
		p.refuseInvalid(it, problems)
		return nil
	}
	after, err := object.Decode(it.after)
	if err != nil {
		return err
	}

	// Server-side apply has refused an unknown field by now. A patch or a create drops it.
	if p.Out.Apply == result.ClientSide && it.isRedeclared() {
		after.Fields, err = p.prune(ctx, it, after.Fields)
	}
	for _, clash := range validate.Alternatives(it.kind().Kind, after.Fields) {
		at := p.showPath(it, clash.Path)
		advice := "Keep one in the chart."
		if it.live != nil {
			advice = "Where the chart has only one, remove the other from the live object first."
		}
		p.refuse(result.ReasonInvalid, &it.resource, "%s: %s %s, which exclude each other. %s", it.resource, at, p.hide(it, clash.Detail), advice).Field = at
	}

	refusals := len(p.Out.Refusals)
	if it.live != nil {
		err = errors.Join(err, p.checkImmutable(ctx, it, after.Fields))
	}
	if len(p.Out.Refusals) == refusals {
		p.checkSelector(it, after.Fields)
	}
	return err
}

// checkSelector refuses a workload whose selector does not match its own pods.
func (p *Plan) checkSelector(it *item, fields map[string]any) {
	if it.kind().Group != "apps" {
		return
	}
	podLabels := field.Get[map[string]any](fields, "spec", "template", "metadata", "labels")
	for key, value := range field.Get[map[string]any](fields, "spec", "selector", "matchLabels") {
		if cmp.Or(podLabels[key], any("")) != cmp.Or(value, any("")) {
			const at = "spec.template.metadata.labels"
			p.refuse(result.ReasonInvalid, &it.resource, "%s: %s do not match the selector.", it.resource, at).Field = at
			return
		}
	}
}

// prune returns a built-in object without the fields that this server does not know, and warns of them.
func (p *Plan) prune(ctx context.Context, it *item, fields map[string]any) (map[string]any, error) {
	served, err := p.Client.Schema(ctx, it.kind())
	if err != nil {
		p.WarnOnce("Fields of a %s that the server would drop were not looked for: %v.", it.kind().Kind, err)
		return fields, ctx.Err()
	}

	kept, dropped := served.Prune(nil, fields)
	var names []string
	for _, unknown := range dropped {
		if unknown.Value != nil {
			names = append(names, p.showPath(it, unknown.Path))
		}
	}
	if len(names) > 0 {
		p.warnAbout(it, "%s: the server will drop %s, which a %s does not have.", it.resource, enumerate(names), it.kind().Kind)
	}
	return kept.(map[string]any), nil
}
