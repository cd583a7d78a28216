package terraform

import (
	"os"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
)

const rawStack = `
version: 4
resources:
- {mode: data, type: helm_release, name: read, instances: [{attributes: {name: read}}]}
- {mode: managed, type: other, name: other, instances: [{attributes: {name: 1}}]}
- module: module.eu["a"].module.apps
  mode: managed
  type: helm_release
  name: app
  instances:
  - {index_key: cart, status: tainted, attributes: {name: cart, namespace: shop, metadata: [{chart: app}], postrender: []}}
  - {index_key: cart, deposed: 00ab, attributes: {name: old, namespace: shop}}
- {module: module.europe, mode: managed, type: helm_release, name: app, instances: [{index_key: 0, attributes: {name: cart, namespace: shop}}]}
- {mode: managed, type: helm_release, name: odd, instances: [{attributes: {name: odd, values: 123456}}]}
`

func TestBothFormsOfAStateGiveTheSameReleases(t *testing.T) {
	want := []string{
		`module.eu["a"].module.apps.helm_release.app["cart"] shop/cart`,
		"module.europe.helm_release.app[0] shop/cart",
		"helm_release.odd default/odd error: helm_release.odd has a value of an unexpected type at values",
	}
	wantSame(t, describe(read(t, rawStack)), want)

	wantSame(t, describe(read(t, `
format_version: "1.0"
values:
  root_module:
    resources: [{address: data.helm_release.read, mode: data, type: helm_release, values: {name: read}}]
    child_modules:
    - child_modules:
      - resources:
        - &cart
          address: module.eu["a"].module.apps.helm_release.app["cart"]
          mode: managed
          type: helm_release
          values: {name: cart, namespace: shop}
        - {<<: *cart, deposed_key: 00ab}
`)), want[:1])
}

func TestTargets(t *testing.T) {
	const (
		eu     = `module.eu["a"].module.apps.helm_release.app["cart"]`
		europe = "module.europe.helm_release.app[0]"
		both   = " shop/cart error: both " + eu + " and " + europe + " deploy it; choose this cluster's resources with --target"
	)
	for targets, want := range map[string][]string{
		"module.eu":                      {eu + " shop/cart"},
		eu:                               {eu + " shop/cart"},
		"module.europe.helm_release.app": {europe + " shop/cart"},
		"module.eu module.europe":        {eu + both, europe + both},
		"module.eu module.e":             nil,
	} {
		selected, err := Select(read(t, rawStack), strings.Fields(targets), nil)
		wantSame(t, describe(selected), want)
		wantSame(t, err != nil, want == nil)
	}

	selected, _ := Select(read(t, rawStack), []string{"module.europe"}, []*desired.Entry{{Name: "cart", Namespace: "shop"}})
	wantSame(t, describe(selected), []string{europe + " shop/cart error: both " + europe + " and a helmfile deploy it; give only one of them"})
}

func TestActionsOfAPlan(t *testing.T) {
	const web, cart = "{name: web, chart: a/b}", "{name: cart, chart: a/b}"
	for change, want := range map[string][]string{
		"[no-op], before: " + web + ", after: " + web:                        {"r default/web left alone"},
		"[update], before: " + web + ", after: " + web:                       {"r default/web"},
		"[update], importing: {id: web}, before: " + web + ", after: " + web: {"r default/web new"},
		"[create], after: " + web:                                            {"r default/web new"},
		"[delete], before: " + web:                                           {"r default/web uninstalled"},
		"[forget], before: " + web:                                           nil,
		"[delete, create], before: " + web + ", after: " + web:               {"r default/web replaced"},
		"[create, delete], before: " + web + ", after: " + cart:              {"r default/cart new", "r default/web uninstalled"},
		"[forget, create], before: " + web + ", after: " + cart:              {"r default/cart new"},
		"[create], after_unknown: {namespace: true}, after: " + web: {
			"r default/r undecided new error: its name or namespace is not known before the apply",
		},
		"[delete, create], after_unknown: {name: true}, after: {}, before: " + web: {
			"r default/web replaced error: its name or namespace is not known before the apply",
		},
		"[create], after_unknown: {version: true}, after: " + web: {
			"r default/web new error: the version of r is not known before the apply",
		},
	} {
		releases := read(t, planOf("address: first, change: {actions: [create], after: {name: first}}",
			"address: r, deposed: 00ab, change: {actions: [delete], before: "+web+"}",
			"address: r, change: {actions: "+change+"}"))
		wantSame(t, describe(releases[1:]), want)
	}
}

func TestARenamedResourceIsNoRival(t *testing.T) {
	const deleted = "address: old, change: {actions: [delete], before: {name: web}}"
	for change, isRival := range map[string]bool{"[create]": false, "[no-op], before: {name: web}": true} {
		selected, _ := Select(read(t, planOf(deleted, "address: new, change: {after: {name: web}, actions: "+change+"}")), nil, nil)
		wantSame(t, selected[1].Err != nil, isRival)
	}
}

func TestWhatAPlanLeavesOut(t *testing.T) {
	releases := read(t, planOf(
		"address: moved, previous_address: old, change: {actions: [update], before: {name: a, version: 2.0.0}, after: {name: a, version: 1.0.0}}",
		"address: forgotten, change: {actions: [forget], before: {name: b}}")+`
deferred_changes:
- resource_change: {address: later, mode: managed, type: helm_release, change: {actions: [create], after: {name: c}}}
resource_drift:
- {address: moved, mode: managed, type: helm_release, change: {actions: [update], before: {version: 1.0.0}, after: {version: 2.0.0}}}
prior_state:
  format_version: "1.0"
  values:
    root_module:
      resources:
      - {address: old, mode: managed, type: helm_release, values: {name: a}}
      - {address: forgotten, mode: managed, type: helm_release, values: {name: b}}
      - {address: untargeted, mode: managed, type: helm_release, values: {name: d}}
`)
	wantSame(t, describe(releases),
		[]string{"moved default/a", "later default/c new error: the plan defers its change", "untargeted default/d left alone"})
	wantSame(t, releases[0].Applied.Chart.Version, "1.0.0")
}

func TestFilesThatAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		"PK\x03\x04canary": "is an archive",
		`{"@level":"info","@module":"tofu.ui"}` + "\n{}": "is the log",
		`{"lineage":"x","encrypted_data":"canary"}`:      "is encrypted",
		`{"format_version":"1.2","errored":true}`:        "is a plan that failed",
		`{"format_version":"1.0"}`:                       "has no helm_release",
		`{"format_version":"9.0"}`:                       "format_version >= 0.1, < 2.0",
		`{"version":3,"lineage":"x"}`:                    "version 3",
		`{"lineage":"x","resources":[{"name":"canary`:    "is cut short",
		`{"lineage":"x","resources":"canary"}`:           "unexpected type at resources",
	} {
		_, err := Read([]byte(content), ".")
		if !IsOwn([]byte(content)) || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}

	for _, content := range []string{"", "releases: []", "{releases: []}", `{"releases":[{"values":[{"lineage":1}]}]}`} {
		wantSame(t, IsOwn([]byte(content)), false)
	}
}

func TestCharts(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, folder := range []string{"charts/web", "redis", "shadow"} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile("shadow/Chart.yaml", nil, 0o600); err != nil {
		t.Fatal(err)
	}

	local := func(path string) desired.ChartSource {
		return desired.ChartSource{Source: render.Source{Reference: path}, IsLocal: true}
	}
	remote := func(name, reference, repository string) desired.ChartSource {
		return desired.ChartSource{Source: render.Source{Reference: reference, Repository: repository, Version: "1.2.3"}, Name: name}
	}
	absent := func(path string) desired.ChartSource {
		source := remote("web", path, "")
		source.NotFound = "there is no chart at " + strings.TrimPrefix(path, "./") +
			", seen from the working directory; run driftscan in the root module's folder"
		return source
	}
	either := remote("web", "modules/elsewhere", "")
	either.MayBeLocal = true
	for attributes, want := range map[string]desired.ChartSource{
		"chart: ./charts/web":                                    local("charts/web"),
		"chart: web, repository: ./charts":                       local("charts/web"),
		"chart: shadow, repository: 'https://r.example'":         local("shadow"),
		"chart: redis, repository: 'https://r.example'":          remote("redis", "redis", "https://r.example"),
		"chart: redis, repository: stable":                       remote("redis", "stable/redis", ""),
		"chart: redis, repository: 'oci://r.example/a/'":         remote("redis", "oci://r.example/a/redis", ""),
		"chart: 'oci://r.example:5000/redis@sha256:ab'":          remote("redis", "oci://r.example:5000/redis@sha256:ab", ""),
		"chart: 'https://r.example/redis-ha-1.2.3.tgz'":          remote("redis-ha", "https://r.example/redis-ha-1.2.3.tgz", ""),
		"chart: web, repository: ./gone, metadata: {chart: web}": absent("./gone/web"),
		"chart: ./elsewhere, metadata: [{chart: web}]":           absent("./elsewhere"),
		"chart: modules/elsewhere, metadata: {chart: web}":       either,
		"chart: modules/app/chart, metadata: {chart: web}":       absent("modules/app/chart"),
		"chart: elsewhere, metadata: {chart: web}":               absent("elsewhere"),
	} {
		wantSame(t, created(t, "version: 1.2.3, "+attributes, "").Chart, want)
	}

	for postrender, want := range map[string]string{"[]": "", "null": "", "[{binary_path: x}]": "Terraform", "{binary_path: x}": "Terraform"} {
		wantSame(t, created(t, "postrender: "+postrender, "").Chart.PostRenderedBy, want)
	}
}

func TestFlags(t *testing.T) {
	got := created(t, "force_update: true, take_ownership: true, reuse_values: true, skip_crds: true, disable_webhooks: true", "").Flags
	wantSame(t, got, desired.Flags{Force: true, TakeOwnership: true, ReuseValues: true, ReuseIfNoneGiven: true, SkipCRDs: true, NoHooks: true})
	wantSame(t, created(t, "reuse_values: true, reset_values: true, create_namespace: true", "").Flags, desired.Flags{CreateNamespace: true})
}

func FuzzRead(f *testing.F) {
	f.Add(`{"format_version":"1.2","resource_changes":[null,{"mode":"managed","type":"helm_release","change":{"after":{"set":[null]}}}]}`)
	f.Add(`{"version":4,"resources":[{"mode":"managed","type":"helm_release","instances":[{"sensitive_attributes":[[]]}]}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		if releases, err := Read([]byte(content), "."); (err == nil) && len(releases) == 0 {
			t.Error("neither a release nor an error")
		}
	})
}
