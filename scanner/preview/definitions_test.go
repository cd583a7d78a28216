package preview_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/preview"
)

func TestWhichDefinitionACustomResourceMustFit(t *testing.T) {
	widgets := documents{definition("example.test", "Widget")}
	roomier := strings.Replace(widgets[0], "maximum: 9", "maximum: 99", 1)
	const redefined = "changed CustomResourceDefinition/widgets.example.test " +
		"spec.versions[name=v1].schema.openAPIV3Schema.properties.spec.properties.size.maximum"
	tooLarge := lines{"added Widget/gear", "refused Widget/gear spec.size as invalid"}

	check(t, map[string]history{
		"the cluster's": {foreign: widgets, chart: documents{widget("size: 10")}, want: tooLarge},
		"the published one, for a user who may not read that": {
			forbidden: "/customresourcedefinitions/", chart: documents{widget("size: 10")}, want: tooLarge,
		},
		"none, for a kind without a definition": {
			chart: documents{widget("size: 10")},
			want: lines{
				"added Widget/gear",
				"warning: Whether the server accepts a Widget was not checked: no CustomResourceDefinition describes the kind",
			},
		},
		"none, if Helm sends nothing": {
			foreign: widgets, deployed: documents{widget("size: 10")}, chart: documents{widget("size: 10")},
			want: lines{"no change"},
		},
		"the chart's, which Helm writes first": {
			deployed: widgets,
			chart:    documents{roomier, widget("size: 10")},
			want:     lines{redefined, "added Widget/gear"},
		},
		"but not before a hook": {
			deployed: widgets,
			chart:    documents{roomier, with(widget("size: 10"), runOn("pre-upgrade"))},
			want:     lines{redefined, "added Widget/gear pre-upgrade", "refused Widget/gear spec.size as invalid"},
		},
		"a patch drops what it lacks": {
			foreign: widgets, chart: documents{widget("shape: round")},
			want: lines{
				"added Widget/gear",
				"warning: Widget shop/gear: the server will drop spec.shape, which the cluster's definition does not have",
			},
		},
		"server-side apply refuses that": {
			foreign: widgets, chart: documents{widget("shape: round")}, options: helm4,
			want: lines{"added Widget/gear", "refused Widget/gear spec.shape as invalid"},
		},
	})
}

func TestTheCRDsFolder(t *testing.T) {
	gadgets := documents{definition("new.test", "Gadget")}
	widgets := documents{definition("example.test", "Widget")}
	dial := documents{gadget("size: 1")}
	const defined = "added CustomResourceDefinition/gadgets.new.test"
	unknown := lines{"added Gadget/dial", "refused Gadget/dial as unknown-kind"}

	check(t, map[string]history{
		"an install defines its kinds first": {crds: gadgets, chart: dial, want: lines{defined, "added Gadget/dial"}},
		"and holds the objects to them": {
			crds: gadgets, chart: documents{gadget("size: 10")},
			want: lines{defined, "added Gadget/dial", "refused Gadget/dial spec.size as invalid"},
		},
		"unless told to skip it": {crds: gadgets, chart: dial, options: preview.Options{SkipCRDs: true}, want: unknown},
		"an upgrade skips it":    {deployed: documents{}, crds: gadgets, chart: dial, want: unknown},
		"a patch leaves a definition that exists": {
			foreign: widgets, crds: documents{strings.Replace(widgets[0], "maximum: 9", "maximum: 99", 1)},
			chart: documents{widget("size: 10")},
			want:  lines{"added Widget/gear", "refused Widget/gear spec.size as invalid"},
		},
	})
}
