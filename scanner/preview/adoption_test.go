package preview_test

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/preview"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

func TestWhetherHelmMayAdopt(t *testing.T) {
	const (
		byHelm   = "labels: {app.kubernetes.io/managed-by: Helm}"
		ours     = "annotations: {meta.helm.sh/release-name: app, meta.helm.sh/release-namespace: shop}"
		theirs   = "annotations: {meta.helm.sh/release-name: app, meta.helm.sh/release-namespace: bank}"
		label    = "kubectl --context prod -n shop label configmaps settings 'app.kubernetes.io/managed-by=Helm' --overwrite"
		annotate = "kubectl --context prod -n shop annotate configmaps settings " +
			"'meta.helm.sh/release-name=app' 'meta.helm.sh/release-namespace=shop' --overwrite"
	)
	other := &report.ReleaseRef{Namespace: "bank", Name: "app"}

	for name, c := range map[string]struct {
		markers []string
		takes   bool
		want    result.Adoption
	}{
		"marked":              {[]string{byHelm, ours}, false, result.Adoption{Allowed: true, Commands: lines{}}},
		"marked, and taken":   {[]string{byHelm, ours}, true, result.Adoption{Allowed: true, Commands: lines{}}},
		"unmarked":            {nil, false, result.Adoption{Commands: lines{label, annotate}}},
		"without the label":   {[]string{ours}, false, result.Adoption{Commands: lines{label}}},
		"another's":           {[]string{byHelm, theirs}, false, result.Adoption{Owner: other, Commands: lines{annotate}}},
		"unmarked, but taken": {nil, true, result.Adoption{Allowed: true, Taken: true, Commands: lines{label, annotate}}},
	} {
		t.Run(name, func(t *testing.T) {
			found := history{
				foreign: documents{with(settings("mode: safe"), append(c.markers, inShop)...)},
				chart:   documents{settings("mode: safe")},
				options: preview.Options{TakeOwnership: c.takes},
			}.preview(t)

			if len(found.Objects) != 1 || found.Objects[0].Adoption == nil {
				t.Fatalf("want one adoption, got %q", describe(found))
			}
			if got := *found.Objects[0].Adoption; !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			if isRefused := len(found.Refusals) > 0; isRefused == c.want.Allowed {
				t.Errorf("allowed is %t, with the refusals %+v", c.want.Allowed, found.Refusals)
			}
		})
	}
}

func TestWhatAnAdoptionChanges(t *testing.T) {
	helm3 := preview.Options{HelmVersion: 3}
	widgets := definition("example.test", "Widget")
	const asItIs = "warning: Widget shop/gear will not get the chart's values: " +
		"applied client-side, Helm adopts a custom resource as it is"

	check(t, map[string]history{
		"a built-in object gets the chart's values, and keeps its own": {
			edited: documents{settings("mode: fast, debug: all")}, chart: documents{settings("mode: safe, colour: blue")},
			options: helm3,
			want: lines{
				"adopted ConfigMap/settings data.colour data.mode",
				"drift ConfigMap/settings data.debug added: kept",
				"drift ConfigMap/settings data.mode changed: overwritten",
			},
		},
		"the version of Helm is only assumed": {
			edited: documents{settings("mode: safe")}, chart: documents{settings("mode: safe")},
			want: lines{"adopted ConfigMap/settings", "warning: This is how Helm 3 adopts"},
		},
		"a custom resource stays as it is": {
			edited: documents{widget("size: 2")}, chart: documents{widget("size: 1")}, options: helm3,
			want: lines{"adopted Widget/gear", "drift Widget/gear spec.size changed: kept", asItIs},
		},
		"so taking it is not advised": {
			foreign: documents{widgets, with(widget("size: 2"), inShop)}, chart: documents{widget("size: 1")}, options: helm3,
			want: lines{
				`adopted Widget/gear metadata.annotations["meta.helm.sh/release-name"] ` +
					`metadata.annotations["meta.helm.sh/release-namespace"] metadata.labels["app.kubernetes.io/managed-by"]`,
				"drift Widget/gear spec.size changed: kept", "refused Widget/gear as ownership", asItIs,
				"warning: An install with --take-ownership would overwrite what is kept here in custom resources",
			},
		},
		"since an install that takes it overwrites it": {
			foreign: documents{widgets}, edited: documents{widget("size: 2")}, chart: documents{widget("size: 1")},
			options: preview.Options{HelmVersion: 3, TakeOwnership: true},
			want:    lines{"adopted Widget/gear spec.size", "drift Widget/gear spec.size changed: overwritten"},
		},
		"which an upgrade does not": {
			deployed: documents{}, edited: documents{widget("size: 2")}, chart: documents{widget("size: 1")},
			options: preview.Options{TakeOwnership: true},
			want:    lines{"adopted Widget/gear", "drift Widget/gear spec.size changed: kept", asItIs},
		},
	})
}

func TestAControllersReleaseIsNamedFirstAndGetsNoAdviceForHelm(t *testing.T) {
	const tracked = `annotations: {argocd.argoproj.io/tracking-id: "app:/ConfigMap:shop/settings"}`
	safe, fast := documents{settings("mode: safe")}, documents{settings("mode: fast")}
	syncedAt := func(at time.Time) documents {
		owner := strings.Replace(ownedBy("argocd-controller Apply mode"), "operation:", "time: "+at.UTC().Format(time.RFC3339)+", operation:", 1)
		return documents{with(safe[0], owner)}
	}

	for name, c := range map[string]struct {
		history
		first string
	}{
		"an Application":             {history{foreign: documents{with(safe[0], inShop, tracked)}, chart: safe}, "Argo CD deploys"},
		"records kept elsewhere":     {history{foreign: documents{with(safe[0], inShop, "labels: {helm.toolkit.fluxcd.io/name: app}")}, chart: safe}, "Flux deploys"},
		"moved from Helm to Argo CD": {history{method: "ssa", deployed: safe, edited: syncedAt(time.Now()), chart: fast}, "Argo CD deploys"},
		"moved from Argo CD to Helm": {history{method: "ssa", deployed: safe, edited: syncedAt(time.Now().Add(-2 * time.Hour)), chart: fast}, "Upgrade of"},
	} {
		t.Run(name, func(t *testing.T) {
			found := c.preview(t)
			text := found.Text(false)
			advises := regexp.MustCompile(`--take-ownership|--force-conflicts|kubectl |--helm-version`).MatchString(text)
			if !strings.HasPrefix(text, c.first) || !found.IsRefused() || advises == found.HasController() {
				t.Errorf("want %q first, a refusal, and advice only without a controller:\n%s", c.first, text)
			}
			if !strings.Contains(found.Markdown(), c.first) {
				t.Errorf("want %q in:\n%s", c.first, found.Markdown())
			}
		})
	}
}
