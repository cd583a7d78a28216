package values

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestChanges(t *testing.T) {
	var section strings.Builder
	for i := range maxKeysListed + 1 {
		fmt.Fprintf(&section, "k%d: 1, ", i)
	}
	for _, c := range []struct {
		before, after string
		computed      bool
		want          string
	}{
		{"{a: 1, b: {c: {}}}", "{a: 1.0, d: {}}", false, ""},
		{"resources: {limits: {cpu: 1000m}}", "resources: {limits: {cpu: 1}}", false, ""},
		{"timeout: 1000m", "timeout: 1", false, "changed timeout"},
		{"tag: 1", `tag: "1"`, false, "changed tag"},
		{"{a: null, b: []}", "{c: null}", false, "removed a; removed b; added c"},
		{"{a: null, b: []}", "{c: null}", true, ""},
		{"a: 1", "a: null", false, "changed a"},
		{"a: {b: 1}", "a: text", false, "changed a"},
		{"a: {b: 1}", "a: {}", false, "removed a.b"},
		{"status: {a: 1}", "status: {a: 2}", false, "changed status.a"},
		{"{}", "a: {b: {c.d: 1}}", false, `added a.b["c.d"]`},
		{"{}", "a: {" + section.String() + "}", false, "added a"},
		{"env: [{name: a}, {name: b, value: x}]", "env: [{name: new}, {name: a}, {name: b, value: z}]", false, "changed env[name=b].value; added env[name=new]"},
		{"args: [a, b]", "args: [b, a]", false, "changed args"},
	} {
		var before, after map[string]any
		if yaml.Unmarshal([]byte(c.before), &before) != nil || yaml.Unmarshal([]byte(c.after), &after) != nil {
			t.Fatalf("bad case %v", c)
		}
		var got []string
		for _, change := range (Differ{Computed: c.computed}).Compare(Plain(before), Plain(after)) {
			got = append(got, fmt.Sprint(change.Type, " ", change.Path))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
