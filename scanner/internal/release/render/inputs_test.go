package render

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	helmvalues "helm.sh/helm/v3/pkg/cli/values"

	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

func TestASchemaReadsNothingOutsideItsChart(t *testing.T) {
	const schema = `{"enum": ["canary"]}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		t.Error("the schema's URL was fetched")
		fmt.Fprint(w, schema)
	}))
	defer server.Close()
	local := filepath.Join(t.TempDir(), "local.json")
	if err := os.WriteFile(local, []byte(schema), 0o600); err != nil {
		t.Fatal(err)
	}

	underBoth(t, func(t *testing.T, asHelm4 bool) {
		for _, target := range []string{server.URL, "file://" + filepath.ToSlash(local)} {
			chart := files{"values.schema.json": fmt.Sprintf(`{"properties": {"a": {"$ref": %q}}}`, target)}
			_, _, err := newJob(t, chart, values.Table{"a": "b"}, asHelm4).Run(noCluster(t))
			if err == nil || !strings.Contains(err.Error(), "external schema") || strings.Contains(err.Error(), "canary") {
				t.Errorf("%s: got %v", target, err)
			}
		}
	})
}

func TestALargeValuesFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "values.yaml")
	if err := os.WriteFile(path, nil, 0o600); err != nil || os.Truncate(path, 17<<20) != nil {
		t.Fatal(err)
	}

	for _, options := range []helmvalues.Options{{ValueFiles: []string{path}}, {FileValues: []string{"a=" + path}}} {
		for _, asHelm4 := range []bool{false, true} {
			if _, err := ReadValues(options, asHelm4); err == nil || !strings.Contains(err.Error(), "larger than 16 MiB") {
				t.Errorf("%+v: got %v", options, err)
			}
		}
	}
}

func TestValuesAreMergedInHelmsOrder(t *testing.T) {
	t.Chdir(files{
		"first.yaml":  "file: first\nmap: {kept: 1, json: 1}\nlist: [1, 2]\n",
		"second.yaml": "file: second\nlist: [3]\n---\nlater: true\n",
		"text":        "from a file",
	}.write(t))
	options := helmvalues.Options{
		ValueFiles:    []string{"first.yaml", "second.yaml"},
		JSONValues:    []string{"map.json=[2]", "set=0"},
		Values:        []string{"set=1,string=1"},
		StringValues:  []string{"string=2,text=2"},
		FileValues:    []string{"text=text,literal=text"},
		LiteralValues: []string{"literal=a,b"},
	}

	const want = `{"file":"second",%s"list":[3],"literal":"a,b","map":{"json":[2],"kept":1},` +
		`"set":1,"string":"2","text":"from a file"}`
	expectValues(t, options, false, fmt.Sprintf(want, ""))
	expectValues(t, options, true, fmt.Sprintf(want, `"later":true,`))
}

func TestOnlyHelm4TakesAnObjectForSetJSON(t *testing.T) {
	options := helmvalues.Options{JSONValues: []string{"a.b=1", ` {"a": {"c": 2}}`}}
	expectValues(t, options, true, `{"a":{"b":1,"c":2}}`)

	_, err := ReadValues(options, false)
	expectError(t, err, "only Helm 4 takes a whole object")
}

func TestMalformedJSONIsNotQuoted(t *testing.T) {
	for _, flag := range []string{"a=canary", `{"a": canary}`} {
		_, err := ReadValues(helmvalues.Options{JSONValues: []string{flag}}, true)
		if err == nil || strings.Contains(err.Error(), "canary") {
			t.Errorf("%s: got %v", flag, err)
		}
	}
}

// TestAPluginOfEitherFormFetchesValues has both forms installed at once, which makes Helm 3's SDK offer neither.
func TestAPluginOfEitherFormFetchesValues(t *testing.T) {
	t.Setenv("HELM_PLUGINS", files{
		"old/plugin.yaml": "{name: old, version: 1.0.0, downloaders: [{protocols: [old], command: get three}]}",
		"old/get":         "#!/bin/sh\necho \"old: $1\"\n",
		"new/plugin.yaml": "{apiVersion: v1, name: new, runtimeConfig: {protocolCommands: [{protocols: [new], platformCommand: " +
			"[{os: plan9, command: absent}, {command: get, args: [four]}]}]}}",
		"new/get": "#!/bin/sh\necho \"new: $1\"\n",
	}.write(t))

	expectValues(t, helmvalues.Options{ValueFiles: []string{"old://a", "new://a"}}, true, `{"new":"four","old":"three"}`)
}

func TestAChartThatHelmWouldNotInstallIsNotLoaded(t *testing.T) {
	for more, want := range map[string]string{
		"type: library": "library charts are not installable",
		"dependencies: [{name: absent, version: 1.0.0}]": "helm dependency build",
	} {
		folder := files{"Chart.yaml": chartFile("app", more)}.write(t)
		underBoth(t, func(t *testing.T, asHelm4 bool) {
			_, err := Load(Source{Reference: folder}, asHelm4)
			expectError(t, err, want)
			_, err = Open(folder, asHelm4)
			must(t, err)
		})
	}
}

func expectValues(t *testing.T, options helmvalues.Options, asHelm4 bool, want string) {
	t.Helper()
	table, err := ReadValues(options, asHelm4)
	must(t, err)
	if got, _ := json.Marshal(table); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
