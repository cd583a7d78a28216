package object

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/field"
)

const livePod = `{
	"metadata": {"finalizers": ["a", "b"]},
	"spec": {"hostname": "h", "nodeName": "n", "containers": [{"name": "web", "image": "i", "args": ["x"]}, {"name": "proxy"}]}
}`

const entriesOfPod = `[
	{"manager": "helm", "operation": "Apply", "time": "2026-01-01T00:00:00Z", "fieldsV1": {
		"f:spec": {"f:hostname": {}, "f:containers": {"k:{\"name\":\"web\"}": {".": {}, "f:args": {}}}}}},
	{"manager": "kubectl-edit", "operation": "Update", "time": "2026-01-02T00:00:00Z", "fieldsV1": {
		"f:metadata": {"f:finalizers": {"v:\"b\"": {}}},
		"f:spec": {"f:hostname": {}, "f:containers": {"k:{\"name\":\"web\"}": {"f:image": {}}}}}},
	{"manager": "injector", "operation": "Update", "fieldsV1": {"f:spec": {"f:containers": {"k:{\"name\":\"proxy\"}": {}}}}},
	{"manager": "without-fields"},
	null
]`

func item(list field.Path, index int) field.Path {
	return list.With(field.Step{IsItem: true, Index: index})
}

func TestOf(t *testing.T) {
	var live map[string]any
	if err := json.Unmarshal([]byte(livePod), &live); err != nil {
		t.Fatal(err)
	}
	table, err := ParseManagedFields([]byte(entriesOfPod))
	if err != nil {
		t.Fatal(err)
	}

	containers := field.Keys("spec", "containers")
	finalizers := field.Keys("metadata", "finalizers")
	web := item(containers, 0)
	for name, c := range map[string]struct {
		path     field.Path
		managers string
		depth    int
	}{
		"a shared field, the latest owner first": {field.Keys("spec", "hostname"), "kubectl-edit helm", 2},
		"a field that nobody owns":               {field.Keys("spec", "nodeName"), "", 0},
		"a list, through its items":              {containers, "kubectl-edit helm injector", 2},
		"an item with keys":                      {item(containers, 1), "injector", 3},
		"a field of an item":                     {web.With(field.Step{Key: "image"}), "kubectl-edit", 4},
		"an item of an atomic list":              {item(web.With(field.Step{Key: "args"}), 0), "helm", 4},
		"an item of a set":                       {item(finalizers, 1), "kubectl-edit", 3},
		"another item of that set":               {item(finalizers, 0), "", 0},
	} {
		entries, depth := table.Of(c.path, live)

		var managers []string
		for _, e := range entries {
			managers = append(managers, e.Manager)
		}
		if got := strings.Join(managers, " "); got != c.managers || depth != c.depth {
			t.Errorf("%s: got %q at depth %d, want %q at depth %d", name, got, depth, c.managers, c.depth)
		}
	}
}

func TestOfAnItemAmongSeveralOfOneOwner(t *testing.T) {
	var live map[string]any
	if err := json.Unmarshal([]byte(livePod), &live); err != nil {
		t.Fatal(err)
	}
	table, err := ParseManagedFields([]byte(`[{"manager": "helm", "fieldsV1": {"f:spec": {"f:containers": {
		"k:{\"name\":\"proxy\"}": {"f:name": {}},
		"k:{\"name\":\"web\"}": {"f:name": {}}}}}}]`))
	if err != nil {
		t.Fatal(err)
	}

	for index := range 2 {
		entries, depth := table.Of(item(field.Keys("spec", "containers"), index), live)
		if len(entries) != 1 || depth != 3 {
			t.Errorf("container %d has %d owners at depth %d, want one at depth 3", index, len(entries), depth)
		}
	}
}

func TestUnreadableInputIsAnErrorAndAbsentInputIsNot(t *testing.T) {
	if table, err := ParseManagedFields(nil); len(table) != 0 || err != nil {
		t.Errorf("no input: got %v, %v", table, err)
	}
	if table, err := ParseManagedFields([]byte(`[{"manager": 1}]`)); len(table) != 0 || err == nil {
		t.Errorf("a manager that is a number: got %v, %v", table, err)
	}

	table, err := ParseManagedFields([]byte(`[{"fieldsV1": ["no set"]}]`))
	if err != nil {
		t.Fatal(err)
	}
	if set, err := table[0].Fields(); !set.Empty() || err == nil {
		t.Errorf("fields that are a list: got %v, %v", set, err)
	}
}

func TestLastWriter(t *testing.T) {
	var entries []metav1.ManagedFieldsEntry
	if err := json.Unmarshal([]byte(entriesOfPod), &entries); err != nil {
		t.Fatal(err)
	}

	for name, want := range map[string]string{
		"args":       "helm 2026-01-01",
		"containers": "kubectl-edit 2026-01-02", // the injector's entry has no time
		"host":       " 0001-01-01",
	} {
		manager, at := LastWriter(entries, name)
		if got := manager + " " + at.UTC().Format(time.DateOnly); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
