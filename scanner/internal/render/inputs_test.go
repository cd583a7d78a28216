package render

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	helmvalues "helm.sh/helm/v3/pkg/cli/values"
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

	for _, target := range []string{server.URL, "file://" + filepath.ToSlash(local)} {
		c := &chart.Chart{
			Metadata: &chart.Metadata{Name: "app"},
			Schema:   fmt.Appendf(nil, `{"properties": {"a": {"$ref": %q}}}`, target),
		}
		_, _, err := Job{Chart: c, Given: map[string]any{"a": "b"}}.Run(NewCluster(t.Context(), nil, nil))
		if err == nil || !strings.Contains(err.Error(), "external schema") || strings.Contains(err.Error(), "canary") {
			t.Errorf("%s: got %v", target, err)
		}
	}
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
