package object

import (
	"fmt"
	"strings"
	"testing"
)

const SampleManifest = `---
# Source: app/templates/list.yaml
kind: List
apiVersion: v1
items:
- {apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a}}]}
- {apiVersion: v1, kind: Secret, metadata: {name: b, namespace: other}}
---
# nothing but a comment
---
{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "c"}}
`

func TestListsAreTakenApartAndTemplatesKept(t *testing.T) {
	objects, err := ParseManifest(SampleManifest)
	var got []string
	for _, o := range objects {
		got = append(got, fmt.Sprint(o.Kind.Kind, " ", o.Namespace, "/", o.Name, " ", o.Template))
	}

	want := `["ConfigMap /a app/templates/list.yaml" "Secret other/b app/templates/list.yaml" "Deployment /c "]`
	if err != nil || fmt.Sprintf("%q", got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAHostileManifestIsRefusedWithoutBeingQuoted(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: canary}\n"
	aliases := "a: &a " + strings.Repeat("canary", 100_000) + "\nb: [" + strings.Repeat("*a,", 1000) + "]\n"
	for want, text := range map[string]string{
		"not valid YAML":          head + "data: {canary: [\n",
		"no Kubernetes object":    "canary: 1\n",
		"aliases that expand":     head + aliases,
		"larger than 4 MiB":       head + "# " + strings.Repeat("x", MaxDocumentBytes),
		"larger than 32 MiB":      strings.Repeat(" ", MaxManifestBytes+1),
		"more than 600000 values": head + "data: [" + strings.Repeat("1,", MaxDocumentValues) + "]",
		"nests lists":             strings.Repeat("{items: [", 20) + strings.Repeat("]}", 20),
		"more than 20000":         strings.Repeat("#\n---\n", MaxObjects+1),
	} {
		if _, err := ParseManifest(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
			t.Errorf("want an error about %q, got %v", want, err)
		}
	}
}
