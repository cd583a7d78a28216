package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// item returns a ConfigMap as an item of a list. Its text looks like the structure of a list, and makes the document too
// large to be parsed whole.
func item(name string) string {
	return fmt.Sprintf(`- apiVersion: v1
  data:
    text: |+
      items:
      - apiVersion: v1
      # no comment
      ---
      %s

  kind: ConfigMap
  metadata: &shared
    name: %s
    namespace: a
`, strings.Repeat("x", smallDocumentBytes), name)
}

// kubectlList returns some items as kubectl prints them.
func kubectlList(items string) string {
	return "apiVersion: v1\nitems:\n" + items + "kind: List\n"
}

// texts returns the text of each ConfigMap, by its name.
func texts(t *testing.T, c *Saved) map[string]string {
	t.Helper()
	all := map[string]string{}
	for key, o := range c.objects[ConfigMaps.Kind] {
		all[key.Name] = field.Get[string](fixture.Fields(t, string(o.json())), "data", "text")
	}
	return all
}

func TestAListIsReadTheSameInEveryLayout(t *testing.T) {
	items := item("one") + item("two")
	list := kubectlList(items)
	listJSON := string(fixture.JSON(t, list))
	typedList := "apiVersion: v1\nitems:\n" + strings.ReplaceAll(items, "  kind: ConfigMap\n", "") + "kind: ConfigMapList\n"
	aliasedItems := strings.Replace(item("one"), "data:", "data: &data", 1) +
		"- {apiVersion: v1, kind: ConfigMap, data: *data, metadata: {<<: *shared, name: two}}\n"

	var whole corev1.ConfigMapList
	if err := yaml.Unmarshal([]byte(list), &whole); err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"one": whole.Items[0].Data["text"], "two": whole.Items[1].Data["text"]}

	for name, text := range map[string]string{
		"kubectl":        list,
		"indented by yq": kubectlList(regexp.MustCompile(`(?m)^(.)`).ReplaceAllString(items, "  $1")),
		"items last":     "kind: List\napiVersion: v1\nitems: # all\n\n# first\n" + items,
		"CRLF":           strings.ReplaceAll(list, "\n", "\r\n"),
		"appended":       kubectlList(item("one")) + strings.TrimSuffix(kubectlList(item("two")), "\n"),
		"documents":      "--- # first\n" + list + "---\n---\n" + listJSON,
		"a typed list":   typedList,
		"JSON":           listJSON,
		"typed JSON":     string(fixture.JSON(t, typedList)),
		"flow style":     strings.Replace(listJSON, `"apiVersion":`, "apiVersion: ", 1),
		"aliases":        kubectlList(aliasedItems),
	} {
		t.Run(name, func(t *testing.T) {
			c, err := ReadSaved(t.Context(), name, strings.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			if got := texts(t, c); !maps.Equal(got, want) {
				t.Errorf("got other texts, for %q", slices.Collect(maps.Keys(got)))
			}
		})
	}
}

func TestAListOfManyBatchesIsReadAsItsWholeIs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var items strings.Builder
	for i := range 3*batchItems + 7 {
		// Names repeat, and the anchor is defined again and again, so the order of the items counts.
		text := []string{fmt.Sprint("&last v", i), "*last", fmt.Sprint("v", i)}[min(i, random.IntN(3))]
		fmt.Fprintf(&items, "- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: c%d}\n  data:\n    text: %s\n", random.IntN(300), text)
	}

	var whole corev1.ConfigMapList
	if err := yaml.Unmarshal([]byte(kubectlList(items.String())), &whole); err != nil {
		t.Fatal(err)
	}
	want := map[string]string{}
	for _, o := range whole.Items {
		want[o.Name] = o.Data["text"]
	}

	c, err := ReadSaved(t.Context(), "dump", strings.NewReader(kubectlList(items.String())))
	if err != nil || !maps.Equal(texts(t, c), want) {
		t.Errorf("got other texts, or %v", err)
	}
}

func TestALargeListThatIsBrokenIsRefusedWithoutBeingQuoted(t *testing.T) {
	list := kubectlList(item("canary") + item("two"))
	listJSON := string(fixture.JSON(t, list))

	for _, test := range []struct{ name, text, want string }{
		{"half of the YAML", list[:len(list)/2], "cut short"},
		{"JSON without its end", listJSON[:len(listJSON)-3], "not valid"},
		{"bad YAML", strings.Replace(list, "name: canary", "name: [canary", 1), "not valid"},
		{"bad JSON", strings.Replace(listJSON, `"canary"`, `canary`, 1), "not valid"},
		{"an item without a name", strings.Replace(list, "name: canary", "canary: 1", 1), "no Kubernetes object"},
		{"too much in flow style", "{items: [" + strings.Repeat("canary,\n", maxParseBytes/7), "more than 16 MiB"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := ReadSaved(t.Context(), "dump", strings.NewReader(test.text))
			if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "canary") {
				t.Errorf("want an error about %q that quotes nothing, got %v", test.want, err)
			}
		})
	}
}

// endlessItems repeats one item for ever, and calls onItem before each.
type endlessItems struct {
	item   string
	onItem func()
}

func (e endlessItems) Read(into []byte) (int, error) {
	e.onItem()
	return copy(into, e.item), nil
}

func TestAListIsReadItemByItemUntilTheTimeIsUp(t *testing.T) {
	const object = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}`

	for _, test := range []struct{ name, head, item string }{
		{"YAML", "items:\n", "- " + object + "\n"},
		{"JSON", `{"items": [`, object + ",\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()

			count := 0
			items := endlessItems{item: test.item, onItem: func() {
				count++
				if count == 5000 {
					cancel()
				}
			}}

			c, err := ReadSaved(ctx, "dump", io.MultiReader(strings.NewReader(test.head), items))
			if !errors.Is(err, context.Canceled) || len(c.objects) == 0 {
				t.Errorf("got %d kinds before %v", len(c.objects), err)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	f.Add("apiVersion: v1\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: &a {name: c}}\n" +
		"-\n  metadata: *a\nkind: SecretList\n---\n{}")

	f.Fuzz(func(t *testing.T, text string) {
		c, err := ReadSaved(t.Context(), "dump", strings.NewReader(text))
		if err == nil && len(c.objects) == 0 {
			t.Error("a dump without objects was taken")
		}
	})
}
