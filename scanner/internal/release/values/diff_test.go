package values

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// parse returns the Plain values of a YAML text.
func parse(t *testing.T, text string) Table {
	t.Helper()
	var table Table
	if err := yaml.Unmarshal([]byte(text), &table); err != nil {
		t.Fatalf("bad YAML %q: %v", text, err)
	}
	return Plain(table)
}

func TestCompare(t *testing.T) {
	var manyKeys strings.Builder
	for i := range maxKeysListed + 1 {
		fmt.Fprintf(&manyKeys, "k%d: 1, ", i)
	}
	largeMap := "a: {" + manyKeys.String() + "}"

	tests := []struct {
		name, before, after string
		computed            bool
		want                string
	}{
		{name: "types of numbers and empty maps", before: "{a: 1, b: {c: {}}}", after: "{a: 1.0, d: {}}"},
		{name: "the same quantity", before: "resources: {limits: {cpu: 1000m}}", after: "resources: {limits: {cpu: 1}}"},
		{name: "no quantity outside resources", before: "timeout: 1000m", after: "timeout: 1", want: "changed timeout"},
		{name: "a number becomes a string", before: "tag: 1", after: `tag: "1"`, want: "changed tag"},
		{name: "given nulls count", before: "{a: null, b: []}", after: "{c: null}", want: "removed a; removed b; added c"},
		{name: "computed nulls are absent", before: "{a: null, b: []}", after: "{c: null}", computed: true},
		{name: "a value becomes null", before: "a: 1", after: "a: null", want: "changed a"},
		{name: "a map becomes a string", before: "a: {b: 1}", after: "a: text", want: "changed a"},
		{name: "a map is emptied", before: "a: {b: 1}", after: "a: {}", want: "removed a.b"},
		{name: "status is an ordinary key", before: "status: {a: 1}", after: "status: {a: 2}", want: "changed status.a"},
		{name: "a small map is added", before: "{}", after: "a: {b: {c.d: 1}}", want: `added a.b["c.d"]`},
		{name: "a large map is added", before: "{}", after: largeMap, want: "added a"},
		{name: "a large map is removed", before: largeMap, after: "{}", want: "removed a"},
		{name: "the order of a plain list", before: "args: [a, b]", after: "args: [b, a]", want: "changed args"},
		{
			name:   "items are paired by name",
			before: "env: [{name: a}, {name: b, value: x}]",
			after:  "env: [{name: new}, {name: a}, {name: b, value: z}]",
			want:   "changed env[name=b].value; added env[name=new]",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			changes := Differ{Computed: test.computed}.Compare(parse(t, test.before), parse(t, test.after))

			var described []string
			for _, change := range changes {
				described = append(described, fmt.Sprint(change.Type, " ", change.Path))
			}
			if got := strings.Join(described, "; "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
