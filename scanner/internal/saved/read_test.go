package saved

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// The text holds what looks like the structure of a list, and makes the document too large to be parsed whole.
var item = `- apiVersion: v1
  data:
    text: |+
      items:
      - apiVersion: v1
      # no comment
      ---
      ` + strings.Repeat("x", smallDocumentBytes) + `

  kind: ConfigMap
  metadata: &shared
    name: %s
    namespace: a
`

func contents(t *testing.T, c *Cluster) map[string]string {
	t.Helper()
	all := map[string]string{}
	for at, o := range c.objects[source.ConfigMaps.Kind] {
		all[at.name] = fixture.Fields(t, string(o.json()))["data"].(map[string]any)["text"].(string)
	}
	return all
}

func TestAListIsReadTheSameInEveryLayout(t *testing.T) {
	items := fmt.Sprintf(item, "one") + fmt.Sprintf(item, "two")
	list := "apiVersion: v1\nitems:\n" + items + "kind: List\n"
	typed := "apiVersion: v1\nitems:\n" + strings.ReplaceAll(items, "  kind: ConfigMap\n", "") + "kind: ConfigMapList\n"
	var whole struct {
		Items []struct{ Data struct{ Text string } }
	}
	if err := yaml.Unmarshal([]byte(list), &whole); err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"one": whole.Items[0].Data.Text, "two": whole.Items[1].Data.Text}

	for name, text := range map[string]string{
		"kubectl":        list,
		"indented by yq": "apiVersion: v1\nitems:\n" + regexp.MustCompile(`(?m)^(.)`).ReplaceAllString(items, "  $1") + "kind: List\n",
		"items last":     "kind: List\napiVersion: v1\nitems: # all\n\n# first\n" + items,
		"CRLF":           strings.ReplaceAll(list, "\n", "\r\n"),
		"appended":       "apiVersion: v1\nitems:\n" + fmt.Sprintf(item, "one") + "kind: List\napiVersion: v1\nitems:\n" + fmt.Sprintf(item, "two") + "kind: List",
		"documents":      "--- # first\n" + list + "---\n---\n" + string(fixture.JSON(t, list)),
		"a typed list":   typed,
		"JSON":           string(fixture.JSON(t, list)),
		"typed JSON":     string(fixture.JSON(t, typed)),
		"flow style":     strings.Replace(string(fixture.JSON(t, list)), `"apiVersion":`, "apiVersion: ", 1),
		"aliases":        "apiVersion: v1\nitems:\n" + strings.Replace(fmt.Sprintf(item, "one"), "data:", "data: &data", 1) + "- {apiVersion: v1, kind: ConfigMap, data: *data, metadata: {<<: *shared, name: two}}\nkind: List\n",
	} {
		c, err := Read(t.Context(), name, strings.NewReader(text))
		if err != nil {
			t.Error(err)
		} else if got := contents(t, c); !maps.Equal(got, want) {
			t.Errorf("%s: got other texts, for %q", name, slices.Collect(maps.Keys(got)))
		}
	}
}

func TestALargeListThatIsBrokenIsRefusedWithoutBeingQuoted(t *testing.T) {
	list := "apiVersion: v1\nitems:\n" + fmt.Sprintf(item, "canary") + fmt.Sprintf(item, "two") + "kind: List\n"
	encoded := string(fixture.JSON(t, list))
	for text, want := range map[string]string{
		list[:len(list)/2]:       "cut short",
		encoded[:len(encoded)-3]: "not valid",
		strings.Replace(list, "name: canary", "name: [canary", 1):  "not valid",
		strings.Replace(encoded, `"canary"`, `canary`, 1):          "not valid",
		strings.Replace(list, "name: canary", "canary: 1", 1):      "no Kubernetes object",
		"{items: [" + strings.Repeat("canary,\n", maxPieceBytes/7): "more than 16 MiB",
	} {
		if _, err := Read(t.Context(), "dump", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
			t.Errorf("want an error about %q, got %v", want, err)
		}
	}
}

// endless is a list without end, and calls next for each item.
type endless struct {
	item string
	next func()
}

func (e endless) Read(into []byte) (int, error) {
	e.next()
	return copy(into, e.item), nil
}

func TestAListIsReadItemByItemUntilTheTimeIsUp(t *testing.T) {
	const object = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}`
	for head, item := range map[string]string{"items:\n": "- " + object + "\n", `{"items": [`: object + ",\n"} {
		ctx, cancel := context.WithCancel(t.Context())
		count := 0
		c, err := Read(ctx, "dump", io.MultiReader(strings.NewReader(head), endless{item, func() {
			count++
			if count == 5000 {
				cancel()
			}
		}}))
		cancel()
		if !errors.Is(err, context.Canceled) || len(c.objects) == 0 {
			t.Errorf("%s: got %d kinds before %v", head, len(c.objects), err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("apiVersion: v1\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: &a {name: c}}\n-\n  metadata: *a\nkind: SecretList\n---\n{}")
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := Read(t.Context(), "dump", strings.NewReader(text)); err == nil && len(c.objects) == 0 {
			t.Error("a dump without objects was taken")
		}
	})
}
