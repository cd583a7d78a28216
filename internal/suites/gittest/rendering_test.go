package gittest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// renderingPrelude defines more commands for a script. wrap makes ./wrap, which has the chart as its subchart. post writes a
// post-renderer that runs sed. extra adds a template of a ConfigMap with the given data. bump changes the chart's appVersion.
const renderingPrelude = `wrap() {
	mkdir -p wrap/charts wrap/templates; cp -r app wrap/charts
	echo '{apiVersion: v2, name: wrap, version: 1.0.0, dependencies: [{name: app, version: 1.0.0, condition: wanted}]}' >wrap/Chart.yaml
	printf 'wanted: true\nlevel: info\n' >wrap/values.yaml
	extra wrap 'level: {{ .Values.level }}'
}
post() { printf '#!/bin/sh\nexec sed "%s"\n' "$1" >post; chmod +x post; }
extra() { printf 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra}\ndata:\n  %s\n' "$2" >$1/templates/extra.yaml; }
bump() { sed -i 's/^appVersion:.*/appVersion: "9"/' app/Chart.yaml; }
hostPID='s/^      containers:/      hostPID: true\n&/'
`

// renderings holds the cases of testRenderings: the entry's chart, a script that deploys, and each finding's field and severity. A
// question mark follows one that has no effects.
var renderings = map[string]struct {
	chart, history string
	want           []string
}{
	"a post-renderer": {"./app", `post "$hostPID"; deploy --post-renderer ./post`, []string{"chart.manifest critical"}},
	"one that the entry declares": {
		"./app\n  postRenderer: ./post", `post "$hostPID"; deploy --post-renderer ./post`, nil,
	},
	"one that plants a password": {
		"./app", `post 's/name: MODE, value: fixed/name: MODE, value: canary-planted/'; deploy --post-renderer ./post`,
		[]string{"chart.manifest medium"},
	},
	"one beside a set and a comment": {
		"./app", `post "$hostPID"; deploy --post-renderer ./post --set replicaCount=2; sed -i '1i # a note' app/templates/deployment.yaml`,
		[]string{"chart.manifest critical", "values.replicaCount medium", `chart.files["templates/deployment.yaml"] low?`},
	},
	"one beside an appVersion that no template reads": {
		"./app", `sed -i 's/\.Chart\.AppVersion/"1"/' app/templates/*; post "$hostPID"; deploy --post-renderer ./post; bump`,
		[]string{"chart.manifest critical", "chart.appVersion low?"},
	},
	"one beside an appVersion that is the image's tag": {
		"./app", `post "$hostPID"; deploy --post-renderer ./post; bump`, []string{"chart.manifest critical", "chart.appVersion high"},
	},
	"an appVersion alone": {"./app", `deploy; bump`, []string{"chart.appVersion high"}},
	"an edited subchart": {
		"./wrap", `wrap; cp -r wrap hot; sed -i "$hostPID" hot/charts/app/templates/deployment.yaml; helm install web ./hot`,
		[]string{"chart.manifest critical"},
	},
	"a hook that was slipped into a subchart": {
		"./wrap", `wrap; cp -r wrap hot; extra hot/charts/app 'a: b'
			sed -i 's|name: extra|name: hook, annotations: {helm.sh/hook: pre-delete}|' hot/charts/app/templates/extra.yaml; helm install web ./hot`,
		[]string{"chart.manifest medium"},
	},
	"a lookup and a rollback by the other Helm": {
		"./app", `extra app 'a: "{{ .Release.Revision }} {{ .Release.IsInstall }}"
  b: {{ dig "data" "host" "none" (lookup "v1" "ConfigMap" .Release.Namespace "found") }}'
			k create configmap found --from-literal host=db; deploy; k delete configmap found; deploy; HELM=helm4; helm rollback web 1`,
		nil,
	},
	"a dependency that is not built": {
		"./wrap", `wrap; sed -i 's|condition:|repository: "file://../app", &|' wrap/Chart.yaml
			helm install web ./wrap --set app.debugging=true; rm -r wrap/charts`,
		[]string{"values.app.debugging critical"},
	},

	"a set, by the record": {"repo/app", `deploy --set debugging=true,unused=2`, []string{"values.debugging critical", "values.unused low?"}},
	"a set for a subchart": {
		"repo/wrap", `wrap; helm install web ./wrap --set app.replicaCount=2,global.a=1,level=warn`,
		[]string{"values.app.replicaCount high?", "values.global.a high?", "values.level medium"},
	},
	"a subchart that was switched off": {"repo/wrap", `wrap; helm install web ./wrap --set wanted=false`, []string{"values.wanted high?"}},
	"a helper of a subchart": {
		"repo/wrap", `wrap; echo '{{ define "a" }}b{{ end }}' >wrap/charts/app/templates/_a.tpl; extra wrap 'a: {{ include "a" . }}'
			helm install web ./wrap --set level=warn`,
		[]string{"values.level high?"},
	},
	"a set behind a lookup": {
		"repo/app", `extra app 'a: "{{ if lookup "v1" "Namespace" "" "default" }}{{ .Values.unused }}{{ end }}"'
			deploy --set unused=2,replicaCount=2`,
		[]string{"values.unused high?", "values.replicaCount medium"},
	},
	"a record that allocates without end": {
		"repo/app", `extra app 'a: "{{ if eq (int .Values.unused) 1 }}{{ until 9000000000 }}{{ end }}"'; deploy --set unused=2`,
		[]string{"values.unused high?"},
	},
}

// testRenderings checks what is learnt by rendering the entry's chart, or the one in Helm's record.
func testRenderings(t *testing.T, cluster *testcluster.Cluster) {
	for name, c := range renderings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepository(t, cluster, map[string]string{"helmfile.yaml": remoteHelmfile(c.chart)})
			r.shell(renderingPrelude + c.history)

			result := r.driftscan("", "scan", "--desired", "helmfile.yaml", "-o", "json")
			found := result.Report(t)
			var got []string
			for _, f := range found.Findings {
				line := fmt.Sprint(f.Field, " ", f.Severity)
				if len(f.Effects) == 0 {
					line += "?"
				}
				got = append(got, line)
			}
			expect.SameItems(t, "findings", got, c.want...)
			if !found.Complete {
				t.Errorf("the scan is incomplete: %+v", found.Errors)
			}
			wantNoSecret(t, result)
		})
	}
}

// testUncheckedChart checks that a chart which cannot be compared is an error, and that the values are compared all the same.
func testUncheckedChart(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, map[string]string{"broken/Chart.yaml": "{"})
	r.shell("deploy --set debugging=true")

	for _, chart := range []string{"app/nested", "./broken", "https://charts.test/app.tgz"} {
		r.write("helmfile.yaml", remoteHelmfile(chart))
		found := r.scan()
		if len(found.Errors) != 1 || found.Errors[0].Code != report.CodeNotChecked {
			t.Errorf("for %s, got the errors %+v", chart, found.Errors)
		}
		if len(found.Findings) != 1 || found.Findings[0].Severity != report.Critical {
			t.Errorf("for %s, got the findings %+v", chart, found.Findings)
		}
	}

	r.write("helmfile.yaml", remoteHelmfile("oci://registry.test/app@sha256:"+strings.Repeat("0", 64)))
	result := r.driftscan("", "scan", "--desired", "helmfile.yaml", "-o", "json")
	wantFindings(t, result.Report(t), "values-differ values.debugging critical false true helmfile.yaml:2")
	expect.Contains(t, result.Stdout, "only a digest")

	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	r.write("helmfile.yaml", remoteHelmfile("shop/app")+"repositories:\n- {name: shop, url: '"+server.URL+"'}\n")
	if found := r.scan("--download-charts"); len(found.Errors) != 1 || found.Errors[0].Code != report.CodeNotChecked {
		t.Errorf("for a failed download, got the errors %+v", found.Errors)
	}

	r.write("helmfile.yaml", remoteHelmfile("./app"))
	r.shell(renderingPrelude + `extra app 'a: "{{ with lookup "v1" "Service" .Release.Namespace "db" }}{{ (index .spec.ports 0).port }}{{ end }}"'
		k create service clusterip db --tcp 5432; helm uninstall web; helm install web ./app; k delete service db`)
	result = r.driftscan("", "scan", "--desired", "helmfile.yaml", "-o", "json")
	expect.Lacks(t, result.Stdout, `"field": "chart.manifest"`)
	expect.Contains(t, result.Stdout, "some fields that app/templates/extra.yaml renders")
}

// testAdoptByTheRecord checks that drift is adopted without the chart, and nothing for a subchart.
func testAdoptByTheRecord(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, map[string]string{"helmfile.yaml": remoteHelmfile("repo/wrap")})
	r.shell(renderingPrelude + `wrap; helm install web ./wrap
		k patch configmap extra -p '{"data": {"level": "warn"}}'; k scale deployment/web --replicas 4`)
	r.adopt("--desired", "helmfile.yaml")
	wantFile(t, r, "values.yaml", "level: warn\n")

	r.shell("helm upgrade web ./wrap --set level=warn,app.replicaCount=4")
	expect.Contains(t, r.adopt("--desired", "helmfile.yaml").Stderr, "may be critical (the chart is not local, and --download-charts is not given")
}

// testRecordReachesNothing checks that neither a record's templates nor its values can look an object up, and that its schema
// fetches nothing.
func testRecordReachesNothing(t *testing.T, cluster *testcluster.Cluster) {
	const probe = `{{ if and (lookup "v1" "Namespace" "" "default") (not .Release.IsInstall) }}{{ fail "found" }}{{ end }}`
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()

	r := newRepository(t, cluster, map[string]string{"probe": probe})
	// The probe stays quiet while Helm installs. A rollback then makes the same revision an upgrade.
	r.shell(renderingPrelude + `extra app 'a: "{{ tpl (.Values.text | default "") . }}"'; cp -r app hot; cp probe hot/templates/probe.yaml
		echo '{"$ref": "` + server.URL + `"}' >hot/values.schema.json
		helm install web ./hot --skip-schema-validation --set-file text=probe; helm rollback web 1; k scale deployment/web --replicas 4`)

	for _, chart := range []string{"./app", "repo/app"} {
		r.write("helmfile.yaml", remoteHelmfile(chart))
		for _, f := range r.scan().Findings {
			expect.Lacks(t, f.Message, "not known")
		}
		r.driftscan("", "adopt", "--desired", "helmfile.yaml")
	}
	if requests.Load() > 0 {
		t.Error("the schema's reference was fetched")
	}
}

// testRepositoryBeforeFolder checks that a folder which is named like a repository's chart is not taken for it, and that a
// dependency is downloaded too.
func testRepositoryBeforeFolder(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, nil)
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(r.dir, "served"))))
	defer server.Close()
	r.write("helmfile.yaml", remoteHelmfile("shop/app")+"repositories:\n- {name: shop, url: '"+server.URL+"'}\n")
	r.shell(renderingPrelude + `helm package app -d served; helm repo index served; deploy; wrap
		sed -i 's|condition:|repository: "` + server.URL + `", &|' wrap/Chart.yaml; sed -i "$hostPID" app/templates/deployment.yaml`)
	wantFindings(t, r.scan("--download-charts"))
	preview := r.driftscan("", "preview", "--desired", "helmfile.yaml")
	expect.Lacks(t, preview.Stdout+preview.Stderr, "hostPID", "cannot")

	r.write("helmfile.yaml", remoteHelmfile("./wrap"))
	r.shell(`helm uninstall web; helm install web ./wrap --set app.debugging=true; rm -r wrap/charts`)
	wantFindings(t, r.scan(), "values-differ values.app.debugging high false true helmfile.yaml:2")
	wantFindings(t, r.scan("--download-charts"), "values-differ values.app.debugging critical false true helmfile.yaml:2")
	preview = r.driftscan("", "preview", "--desired", "helmfile.yaml")
	expect.Contains(t, preview.Stdout, "privileged")
}
