package yamltext

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	yaml3 "go.yaml.in/yaml/v3"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// decode reads a document as Helm does, but with each whole number as an int64.
func decode(t *testing.T, document string) (table map[string]any) {
	t.Helper()
	if err := kyaml.Unmarshal([]byte(document), &table); err != nil {
		t.Fatalf("%v in\n%s", err, document)
	}
	return table
}

// rewrite returns a text whose last document has been changed to hold after.
func rewrite(t *testing.T, content string, after map[string]any) string {
	t.Helper()
	text, err := Parse(content)
	if err != nil {
		t.Fatalf("%v:\n%s", err, content)
	}

	last := max(0, len(text.Documents)-1)
	edited, err := udiff.Apply(content, text.Rewrite(last, decode(t, text.Document(last)), after))
	if err != nil {
		t.Fatalf("%v, for %v in:\n%s", err, after, content)
	}
	return edited
}

func TestAnEditLeavesAllElseAsItWas(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"a number":                   {"a: 1   # why\nb: 2\n", "a: 5   # why\nb: 2\n"},
		"a text that looks a number": {"tag: v1\n", "tag: \"2.20\"\n"},
		"a text that looks a switch": {"mode: auto\n", "mode: \"on\"\n"},
		"single quotes":              {"tag: '1.0' # pinned\n", "tag: '2.20' # pinned\n"},
		"double quotes":              {"tag: \"a \\\" b\"\n", "tag: \"c\"\n"},
		"after wide characters":      {"größe: {ä: ü, b: 1}\n", "größe: {ä: ü, b: 2}\n"},
		"a new key":                  {"a:\n    b: 1\n# about c\nc: 1\n", "a:\n    b: 1\n    d:\n        e: 1\n# about c\nc: 1\n"},
		"only comments":              {"# production\n", "# production\na: 1\n"},
		"nothing":                    {"", "a: 1\n"},
		"an empty document":          {"---\n# none\n", "---\n# none\na: 1\n"},
		"an empty map":               {"a: {}  # none yet\nb: 1\n", "a:  # none yet\n  c: 1\nb: 1\n"},
		"an empty file's map":        {"{}\n", "a: 1\nb: 2\n"},
		"an absent value":            {"a:\nb: 1\n", "a: 2\nb: 1\n"},
		"a removed key":              {"a: 1\nb:\n  c: 1\n# about d\nd: 1\n", "a: 1\n# about d\nd: 1\n"},
		"the only key":               {"# top\na: 1\n", "# top\n"},
		"an emptied list":            {"a:\n- x\nb: 1\n", "a: []\nb: 1\n"},
		"a new item":                 {"a:\n- k: 1 # one\nb: 1\n", "a:\n- k: 1 # one\n- k: 2\n  l: 3\nb: 1\n"},
		"a first item":               {"a:\n  - x\n", "a:\n  - w\n  - x\n"},
		"a removed item":             {"a:\n- x\n- z # z\n- w\n", "a:\n- x\n- w\n"},
		"an item's first key":        {"a:\n- k: 1\n  l: 2\n", "a:\n- l: 2\n"},
		"a list as the file has it":  {"a:\n- x\n", "a:\n- x\nb:\n- z\n"},
		"flow":                       {"a: {z: 1, b: [x, 'w']}\n", "a: {z: 1, b: [x, 'w', 'p,q'], c: 2}\n"},
		"flow, removed":              {"a: {z: 1, b: 2, c: 3, d: 4}\n", "a: {b: 2}\n"},
		"JSON":                       {"{\"a\": {\"b\": \"x\"}}", "{\"a\": {\"b\": \"z\", \"c\":\"d\"}}"},
		"a block of text":            {"a: | # conf\n  one\n  # two\nb: 1\n", "a: |\n  one\n  # three\nb: 1\n"},
		"an anchor":                  {"a: &n 1\n", "a: &n 2\n"},
		"an alias":                   {"a: &m {x: 1}\nb: *m\n", "a: &m {x: 1}\nb:\n  x: 2\n"},
		"a merge key":                {"a: &m {x: 1}\nb:\n  <<: *m\n", "a: &m {x: 1}\nb:\n  <<: *m\n  x: 2\n"},
		"CRLF":                       {"a: 1\r\nb:\r\n  c: 1\r\n", "a: 2\r\nb:\r\n  c: 1\r\n  d: |\r\n    x\r\n    z\r\n"},
		"no last line break":         {"a: 1", "a: 2\nb: 1"},
		"a later document":           {"a: 1\n---\na: 1\n", "a: 1\n---\na: 2\n"},
		"Helm's own booleans":        {"a: yes\nb: 1\n", "a: yes\nb: 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			documents := strings.Split(c.want, "\n---\n")
			if got := rewrite(t, c.text, decode(t, documents[len(documents)-1])); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

// randomValue returns a list, a map, or a scalar that is easy to write wrongly.
func randomValue(random *rand.Rand, depth int) any {
	scalars := []any{
		nil, true, int64(3), 1.5, "", "word", "2.20", "no",
		"a: b", "- x", "it's", "# no comment", "one\ntwo\n", " in\nside", "{x}", "é\x1b",
	}

	kind := random.IntN(4)
	switch {
	case kind == 0 && depth > 0:
		items := []any{}
		for range random.IntN(4) {
			items = append(items, randomValue(random, depth-1))
		}
		return items
	case kind == 1 && depth > 0:
		return randomTable(random, depth-1)
	default:
		return scalars[random.IntN(len(scalars))]
	}
}

func randomTable(random *rand.Rand, depth int) map[string]any {
	table := map[string]any{}
	for range random.IntN(5) {
		table[fmt.Sprint("k", random.IntN(4))] = randomValue(random, depth)
	}
	return table
}

func TestAnyValuesCanBeRewrittenToAnyOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 0))
	for round := range 3000 {
		node := toNode(randomTable(random, 3))
		for _, child := range node.Content {
			if len(child.Content) > 0 && random.IntN(3) == 0 {
				child.Style = yaml3.FlowStyle
			}
		}

		// The rounds take turns through the styles.
		written := style{indent: 2, indentsLists: round%3 == 0}
		if round%5 >= 3 {
			written.indent = 4
		}
		before := written.encode(node)
		if round%2 == 0 {
			before = strings.ReplaceAll(before, "\n", "\r\n")
		}

		want := randomTable(random, 3)
		want["last"] = true
		if edited := rewrite(t, before, want); !reflect.DeepEqual(decode(t, edited), want) {
			t.Fatalf("want %#v from\n%s\ngot\n%s", want, before, edited)
		}
	}
}

func TestNewKeysAvoidWithheldLines(t *testing.T) {
	for _, c := range []struct{ before, after string }{
		{"a: 1\nb: 2\n", "a: 1\nb: 2\nnew: 3\n"},
		{"a: 1\ndb:\n  key: secret\n", "a: 1\nnew: 3\ndb:\n  key: secret\n"},
		{"a: 1\ndb:\n  key: secret", "a: 1\nnew: 3\ndb:\n  key: secret"},
		{"a: 1\nkey: secret\n", "new: 3\na: 1\nkey: secret\n"},
		{"db:\n  a: 1\nkey: secret\n", "db:\n  new: 3\n  a: 1\nkey: secret\n"},
		{"key: secret\n", "key: secret\nnew: 3\n"},
		{"list:\n- a: 1\n  key: secret\n", "list:\n- a: 1\n  key: secret\n  new: 3\n"},
	} {
		text, err := Parse(c.before)
		if err != nil {
			t.Fatal(err)
		}
		isWithheld := func(offset int) bool {
			return strings.Contains(strings.Split(c.before, "\n")[strings.Count(c.before[:offset], "\n")], "secret")
		}
		got, err := udiff.Apply(c.before, text.Avoiding(isWithheld).Rewrite(0, decode(t, c.before), decode(t, c.after)))
		if err != nil || got != c.after {
			t.Errorf("got %q, %v; want %q", got, err, c.after)
		}
	}
}
