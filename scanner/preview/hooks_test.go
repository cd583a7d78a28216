package preview_test

import (
	"testing"

	"github.com/driftscan/driftscan/scanner/preview"
)

func TestWhichHooksAreShown(t *testing.T) {
	installed := documents{settings("mode: safe")}
	hooks := documents{
		job("name: a-seed, " + runOn("post-install")),
		job("name: b-migrate, " + runOn("pre-upgrade")),
		job("name: c-probe, " + runOn("test")),
		job("name: d-purge, " + runOn("pre-delete")),
	}
	withHooks := append(documents{installed[0]}, hooks...)

	check(t, map[string]history{
		"those of an install": {chart: hooks, want: lines{"added Job/a-seed post-install"}},
		"those of an upgrade": {deployed: installed, chart: withHooks, want: lines{"added Job/b-migrate pre-upgrade"}},
		"tests too, if asked": {
			deployed: installed, chart: withHooks, options: preview.Options{IncludeTests: true},
			want: lines{"added Job/b-migrate pre-upgrade", "added Job/c-probe test"},
		},
		"none, if asked": {
			deployed: installed, chart: withHooks, options: preview.Options{NoHooks: true, IncludeTests: true},
			want: lines{"no change"},
		},
		"none that is as it was": {deployed: installed, hooks: hooks, chart: withHooks, want: lines{"no change"}},
		"one that changes": {
			hooks: documents{with(settings("mode: safe"), runOn("pre-upgrade"))},
			chart: documents{with(settings("mode: fast"), runOn("pre-upgrade"))},
			want:  lines{"changed ConfigMap/settings pre-upgrade data.mode"},
		},
		"one that leaves is only a warning": {
			deployed: installed, hooks: hooks, chart: installed,
			want: lines{"warning: The hook Job shop/b-migrate leaves the chart", "no change"},
		},
	})
}

func TestHooksThatFail(t *testing.T) {
	const neverDeleted = "annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-failed}"
	leftOver := documents{job("name: seed, " + inShop)}
	gadgets := definition("new.test", "Gadget")

	check(t, map[string]history{
		"an earlier run is in the way": {
			foreign: leftOver, chart: documents{job("name: seed, " + neverDeleted)},
			want: lines{"added Job/seed pre-install", "refused Job/seed as invalid"},
		},
		"an earlier run cannot be seen": {
			forbidden: "/jobs", chart: documents{job("name: seed, " + neverDeleted)},
			want: lines{"added Job/seed pre-install", "warning: The hook Job shop/seed may not be read"},
		},
		"no earlier run": {
			chart: documents{job("name: seed, " + neverDeleted)},
			want:  lines{"added Job/seed pre-install"},
		},
		"by default Helm deletes it": {
			foreign: leftOver, chart: documents{job("name: seed, " + runOn("pre-install"))},
			want: lines{"added Job/seed pre-install"},
		},
		"server-side Helm applies over it": {
			foreign: leftOver, chart: documents{job("name: seed, " + neverDeleted)}, options: helm4,
			want: lines{"added Job/seed pre-install"},
		},
		"its kind is unknown": {
			chart: documents{with(gadget("size: 1"), runOn("post-install"))},
			want:  lines{"added Gadget/dial post-install", "refused Gadget/dial as unknown-kind"},
		},
		"its kind is defined too late": {
			chart: documents{gadgets, with(gadget("size: 1"), runOn("pre-install"))},
			want: lines{
				"added CustomResourceDefinition/gadgets.new.test", "added Gadget/dial pre-install",
				"refused Gadget/dial as unknown-kind",
			},
		},
		"a workload may define its kind in time": {
			chart: documents{deployment("image: operator"), with(gadget("size: 1"), runOn("post-install"))},
			want: lines{
				"added Deployment/web", "added Gadget/dial post-install",
				"warning: The hook Gadget shop/dial is a new.test/v1, which the cluster does not serve yet",
			},
		},
	})
}
