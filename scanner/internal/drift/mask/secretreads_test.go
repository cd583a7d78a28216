package mask

import (
	"fmt"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

func TestWhichValuesTheSecretsRead(t *testing.T) {
	const helpers = `{{ define "licence" }}{{ .Values.licence.text }}{{ include "licence" . }}{{ end }}
{{ define "other" }}{{ .Values.other }}{{ end }}`

	for template, want := range map[string]string{
		"kind: Secret\ndata: {a: {{ .Values.a.b | b64enc }}}":                 "[a.b]",
		"{{ if .Values.on }}\nkind: Secret\n{{ end }}":                        "[]",
		"kind: ConfigMap\ndata: {a: {{ .Values.a }}}":                         "[]",
		"kind: Secret\ndata: {a: {{ include \"licence\" . }}}":                "[licence.text]",
		"kind: Secret\ndata: {a: {{ index $.Values \"a-b\" \"c\" }}}":         "[a-b.c]",
		"{{- range .Values.all }}\n---\nkind: Secret\n{{ end }}":              "[all]",
		"kind: Pod\nimage: {{ .Values.image }}\n---\nkind: 'Secret'\ntype: a": "[]",
	} {
		var revision helmstore.Revision
		revision.Chart.Templates = []helmstore.File{{Data: []byte(helpers)}, {Data: []byte(template)}}
		if got := fmt.Sprint(ReadBySecrets(&revision)); got != want {
			t.Errorf("%q reads %s, want %s", template, got, want)
		}
	}
}

func TestASubchartWithASecretMayReadAnyOfItsValues(t *testing.T) {
	parsed, err := object.ParseManifest("---\n# Source: shop/charts/db/templates/s.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\n" +
		"---\n# Source: shop/charts/cache/templates/c.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n")
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(SubchartsWithSecrets(declared.Objects(parsed, "", object.Owner{}))); got != "[db]" {
		t.Errorf("got %s", got)
	}
}
