package render

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

func TestObjectsAndHooksAreAsHelmStoresThem(t *testing.T) {
	chart := files{
		"templates/a.yaml":    "{apiVersion: v1, kind: Service, metadata: {name: a}}\n---\n" + configMap("b") + "b\n",
		"templates/hook.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: h, annotations: {helm.sh/hook: 'test,pre-install'}}}",
		"templates/NOTES.txt": "no: YAML: at all",
	}
	underBoth(t, func(t *testing.T, asHelm4 bool) {
		objects, hooks, err := newJob(t, chart, nil, asHelm4).Run(noCluster(t))
		must(t, err)

		var got []string
		for _, o := range objects {
			got = append(got, o.Kind.Kind+" "+o.Template)
		}
		for _, hook := range hooks {
			got = append(got, strings.Join(hook.Events, "+")+" "+hook.Path)
		}
		want := []string{
			"ConfigMap app/templates/a.yaml", "Service app/templates/a.yaml", "test+pre-install app/templates/hook.yaml",
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestOneLoadedChartIsPreparedForManyValues(t *testing.T) {
	folder := files{
		"Chart.yaml": chartFile("app",
			"dependencies: [{name: db, alias: store, version: 1.0.0, condition: store.enabled, import-values: [shared]}]"),
		"values.yaml":                  "store: {enabled: true}\n",
		"templates/all.yaml":           configMap("app") + `{{ .Values.imported | default "nothing" }}`,
		"charts/db/Chart.yaml":         chartFile("db", ""),
		"charts/db/values.yaml":        "exports: {shared: {imported: port}}\n",
		"charts/db/templates/all.yaml": configMap("db") + "{{ .Chart.Name }}",
	}.write(t)

	underBoth(t, func(t *testing.T, asHelm4 bool) {
		loaded, err := Open(folder, asHelm4)
		must(t, err)
		job := newJob(t, files{}, nil, asHelm4)

		for _, isEnabled := range []bool{true, false, true} {
			job.Given = values.Table{"store": values.Table{"enabled": isEnabled}}
			job.Chart, err = Prepare(loaded, job.Given, asHelm4)
			must(t, err)
			expectX(t, job, noCluster(t), map[bool]string{true: "store,port", false: "nothing"}[isEnabled])
		}

		fresh, err := Open(folder, asHelm4)
		must(t, err)
		if !reflect.DeepEqual(loaded, fresh) {
			t.Error("the loaded chart has changed")
		}
	})
}

func TestTheSchemaIsCheckedUnlessSkipped(t *testing.T) {
	chart := printing(".Values.count")
	chart["values.schema.json"] = `{"properties": {"count": {"type": "integer"}}}`

	underBoth(t, func(t *testing.T, asHelm4 bool) {
		job := newJob(t, chart, values.Table{"count": "many"}, asHelm4)
		_, _, err := job.Run(noCluster(t))
		expectError(t, err, "want integer")

		job.SkipSchemaValidation = true
		expectX(t, job, noCluster(t), "many")
	})
}

func TestTheKindsOfTheCRDsFolderAreCapabilitiesOfOneJob(t *testing.T) {
	chart := printing(`list (.Capabilities.APIVersions.Has "shop.test/v1/Cart") (.Capabilities.APIVersions.Has "shop.test/v0")`)
	chart["crds/cart.yaml"] = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: carts.shop.test},
  spec: {group: shop.test, scope: Namespaced, names: {kind: Cart}, versions: [{name: v0}, {name: v1, served: true}]}}`

	underBoth(t, func(t *testing.T, asHelm4 bool) {
		job, cluster := newJob(t, chart, nil, asHelm4), noCluster(t)
		definitions, err := Definitions(job.Chart)
		must(t, err)
		if len(definitions) != 1 || !definitions[0].Namespaced || definitions[0].Template != "app/crds/cart.yaml" {
			t.Fatalf("got %+v", definitions)
		}

		job.Definitions = definitions
		expectX(t, job, cluster, "[true false]")
		job.Definitions = nil
		expectX(t, job, cluster, "[false false]")
	})
}

func TestSecretsAreReportedBeforeAPostRendererSeesThem(t *testing.T) {
	chart := files{"templates/all.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {x: before}}"}
	programs := files{"replace": "#!/bin/sh\nsed \"s/before/$1/\"\n", "fail": "#!/bin/sh\ncat >&2\nexit 1\n"}.write(t)

	underBoth(t, func(t *testing.T, asHelm4 bool) {
		var reported []byte
		cluster := NewCluster(t.Context(), nil, nil).ForRelease(func(secret []byte) { reported = append(reported, secret...) })
		job := newJob(t, chart, nil, asHelm4)

		job.PostRenderer = filepath.Join(programs, "fail")
		_, _, err := job.Run(cluster)
		expectError(t, err, "the post-renderer failed")
		if !strings.Contains(string(reported), `"x":"before"`) {
			t.Errorf("reported: %s", reported)
		}

		job.PostRenderer, job.PostRendererArgs = filepath.Join(programs, "replace"), []string{"after"}
		expectX(t, job, cluster, "after")
	})
}
