package render

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

func rendererOf(t *testing.T, chart files, asHelm4 bool) *Renderer {
	t.Helper()
	loaded, err := Open(chart.writeChart(t), asHelm4)
	must(t, err)
	r := &Renderer{Chart: loaded, Cluster: noCluster(t), Release: object.Owner{Name: "web", TargetNamespace: "shop"}, Revision: 1}
	if asHelm4 {
		r.Helm4 = &Helm4{}
	}
	return r
}

// randomValues sets some of the keys to values of any type.
func randomValues(random *rand.Rand, keys ...string) values.Table {
	given, choices := values.Table{}, []any{true, false, true, false, nil, "text", values.Table{}}
	for range random.IntN(5) {
		given = values.Set(given, field.Parse(keys[random.IntN(len(keys))]), choices[random.IntN(len(choices))])
	}
	return given
}

func TestARendererGivesWhatAJobWithoutCachesDoes(t *testing.T) {
	printsValues := func(name string) string { return configMap(name) + "{{ toJson .Values | quote }}\n" }
	chart := files{
		"Chart.yaml": chartFile("app", `dependencies: [{name: db, version: 1.0.0, condition: "store.on,global.on"}, `+
			"{name: db, version: 1.0.0, alias: spare, tags: [extra]}]"),
		"values.yaml":                           "store: {size: 1}\nglobal: {'on': false}",
		"templates/a.yaml":                      printsValues("twice") + "---\n" + printsValues("a"),
		"templates/b.yaml":                      configMap("twice") + "last\n",
		"templates/hook.yaml":                   "{apiVersion: v1, kind: Secret, metadata: {name: h, annotations: {helm.sh/hook: pre-install}}}",
		"charts/db/Chart.yaml":                  chartFile("db", "dependencies: [{name: log, version: 1.0.0, condition: log.enabled}]"),
		"charts/db/templates/a.yaml":            printsValues("'{{ .Chart.Name }}'"),
		"charts/db/charts/log/Chart.yaml":       chartFile("log", ""),
		"charts/db/charts/log/values.yaml":      "enabled: true",
		"charts/db/charts/log/templates/a.yaml": printsValues("'{{ .Template.Name | sha1sum }}'"),
	}
	underBoth(t, func(t *testing.T, asHelm4 bool) {
		r, random := rendererOf(t, chart, asHelm4), rand.New(rand.NewPCG(1, 2))
		for range 150 {
			given := randomValues(random, "store.on", "store.size", "store", "global.on", "global.other", "tags.extra", "db", "db.size",
				"db.log.enabled", "spare.log.enabled", "spare.log")
			got, gotErr := r.Render(t.Context(), given)

			var want Rendering
			prepared, err := Prepare(r.Chart, given, asHelm4)
			if err == nil {
				objects, runErr := Job{Chart: prepared, Given: given, Helm4: r.Helm4}.objects(r.Cluster, r.Release)
				want, err = NewRendering(objects), runErr
			}
			if (err == nil) != (gotErr == nil) || (err == nil && len(AllChanges(want, got.Rendering)) > 0) {
				t.Fatalf("with %v: got the error %v, want %v; the changes are %v", given, gotErr, err, AllChanges(want, got.Rendering))
			}
		}
	})
}

func TestGeneratedKeysAreCheapValidAndNew(t *testing.T) {
	chart := files{
		"templates/_ca.tpl": `{{ define "ca" }}{{ with (genCA "ca" 1) }}{{ (buildCustomCert (b64enc .Cert) (b64enc .Key)).Key }}{{ end }}{{ end }}`,
		"templates/a.yaml": configMap("a") + `{{ $ca := genCA "ca" 1 }}{{ list (include "ca" .) (genSignedCert "a" nil nil 1 $ca).Key ` +
			`(genSelfSignedCert "a" nil nil 1).Key (genPrivateKey "rsa") "genCA" | join "" | quote }} # genCA` + "\n",
	}
	underBoth(t, func(t *testing.T, asHelm4 bool) {
		side, err := rendererOf(t, chart, asHelm4).Render(t.Context(), nil)
		must(t, err)
		again, err := side.Again()
		must(t, err)

		changes := AllChanges(side.Rendering, again)
		if len(changes) != 1 {
			t.Fatalf("got the changes %v, want one", changes)
		}
		if text := fmt.Sprint(changes[0].Actual); strings.Count(text, "BEGIN EC PRIVATE KEY") != 4 || !strings.HasSuffix(text, "\ngenCA") {
			t.Errorf("got %q", text)
		}
	})
}

func TestAManifestWithRSAKeysIsExplained(t *testing.T) {
	for _, pipeline := range []string{`(genCA "ca" 1).Key`, `(genCA "ca" 1).Key | replace "-----BEGIN RSA PRIVATE KEY-----" "key:"`} {
		r := rendererOf(t, printing(pipeline), false)
		stored, err := newJob(t, printing(pipeline), nil, false).objects(r.Cluster, r.Release)
		must(t, err)

		compared, err := r.CompareStored(t.Context(), Deploy{Stored: NewRendering(stored), Values: []values.Table{nil}})
		must(t, err)
		if len(compared.Changes) > 0 {
			t.Errorf("%s: got the changes %v", pipeline, compared.Changes)
		}
	}
}

func TestOneTemplateRendersAloneAsInItsChart(t *testing.T) {
	chart := files{
		"values.yaml": "box: {}",
		"templates/a.yaml": configMap("a") +
			`{{ list .Values (include "named" .) (include (print .Template.BasePath "/summed.yaml") .) | toJson | quote }}`,
		"templates/_helpers.tpl": `{{ define "outer" }}{{ include "inner" . }}{{ end }}` +
			`{{ define "inner" }}{{ if .Values.old }}{{ $_ := set .Values "new" 1 }}{{ end }}{{ end }}` +
			`{{ define "pure" }}{{ $own := dict }}{{ $_ := set $own "a" 1 }}{{ end }}`,
		"templates/defines.yaml":  `{{ define "named" }}{{ .Values.name }}{{ end }}`,
		"templates/summed.yaml":   configMap("summed") + `{{ .Values.sum | quote }}`,
		"templates/sets.yaml":     `{{ $box := .Values.box }}{{ if .Values.fill }}{{ $_ := merge $box (dict "a" 1) }}{{ end }}`,
		"templates/includes.yaml": `{{ include "outer" . }}`,
		"templates/other.yaml":    configMap("other") + `'{{ include "pure" . }}{{ merge (dict) .Values.box | len }}'`,
	}
	whole, random := rendererOf(t, chart, false), rand.New(rand.NewPCG(3, 4))
	alone := whole.Only(whole.Chart, "app/templates/a.yaml")
	if want := sets.New("app/templates/other.yaml"); !alone.blanked.Equal(want) {
		t.Errorf("left out %v, want %v", alone.blanked, want)
	}

	key := Key{ObjectKey: report.ObjectKey{Kind: "ConfigMap", Namespace: "shop", Name: "a"}}
	for range 50 {
		given := randomValues(random, "old", "name", "sum", "fill")
		got, err := alone.Render(t.Context(), given)
		must(t, err)
		want, err := whole.Render(t.Context(), given)
		must(t, err)
		if len(got.Rendering) >= len(want.Rendering) || !reflect.DeepEqual(got.Rendering[key].Fields(), want.Rendering[key].Fields()) {
			t.Fatalf("with %v: got the changes %v", given, AllChanges(want.Rendering, got.Rendering))
		}
	}
}

func TestAnOutputIsSplitInPiecesAsItIsWhole(t *testing.T) {
	parts := []string{
		"---\n", "---\n", "--- # note\n", "---\r\n", "\n", "# note\n",
		configMap("@") + "|+\n      kept\n\n", configMap("@") + "|\n      ---\n      text\n",
	}
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 200 {
		var output strings.Builder
		for i := range 8 {
			part := parts[random.IntN(len(parts))]
			if strings.Contains(part, "@") {
				part = "---\n" + strings.Replace(part, "@", string(rune('a'+i)), 1)
			}
			output.WriteString(part)
		}
		chart, asHelm4 := files{"templates/all.yaml": output.String()}, round%2 == 0
		r := rendererOf(t, chart, asHelm4)
		got, err := r.Render(t.Context(), nil)
		must(t, err)
		want, err := newJob(t, chart, nil, asHelm4).objects(r.Cluster, r.Release)
		must(t, err)
		if changes := AllChanges(NewRendering(want), got.Rendering); len(changes) > 0 {
			t.Fatalf("%q, as Helm 4 %t: got the changes %v", &output, asHelm4, changes)
		}
	}
}
