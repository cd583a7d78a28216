package server

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

const widgetModels = `
Widget:
  type: object
  x-kubernetes-group-version-kind: [{group: example.test, version: v1, kind: Widget}]
  properties:
    apiVersion: {type: string}
    kind: {type: string}
    spec:
      type: object
      properties:
        size: {type: integer}
        colour: {type: string}
        parts:
          type: array
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [name]
          items: {type: object, properties: {name: {type: string}, count: {type: integer}}}
`

func widgetTypes(t *testing.T) managedfields.TypeConverter {
	t.Helper()
	var models map[string]*spec.Schema
	if err := json.Unmarshal(fixture.JSON(t, widgetModels), &models); err != nil {
		t.Fatal(err)
	}

	types, err := managedfields.NewTypeConverter(models, false)
	if err != nil {
		t.Fatal(err)
	}
	return types
}

func widget(spec string) string {
	return "{apiVersion: example.test/v1, kind: Widget, spec: " + spec + "}"
}

// owns returns an entry of managedFields for some fields of the spec.
func owns(manager, operation, fields string) string {
	return fmt.Sprintf(`{manager: %s, operation: %s, fieldsV1: {"f:spec": {%s}}}`, manager, operation, fields)
}

func TestServerSide(t *testing.T) {
	const (
		size   = `"f:size": {}`
		colour = `"f:colour": {}`
	)

	for _, test := range []struct {
		name          string
		live, next    string
		managedFields []string
		migrate       bool
		want          string
		wantConflicts []string
	}{
		{
			name:          "Helm changes and removes what it owns",
			live:          `{size: 1, colour: red}`,
			managedFields: []string{owns("helm", "Apply", size+", "+colour)},
			next:          `{size: 2}`,
			want:          `{size: 2}`,
		},
		{
			name:          "a field that another manager owns too is not removed",
			live:          `{size: 1, colour: red}`,
			managedFields: []string{owns("helm", "Apply", size+", "+colour), owns("kubectl", "Apply", colour)},
			next:          `{size: 1}`,
			want:          `{size: 1, colour: red}`,
		},
		{
			name:          "conflicts are sorted by path, and the result is the forced one",
			live:          `{size: 5, colour: green}`,
			managedFields: []string{owns("autoscaler", "Update", size), owns("kubectl", "Update", colour)},
			next:          `{size: 1, colour: red}`,
			want:          `{size: 1, colour: red}`,
			wantConflicts: []string{"kubectl spec.colour /spec/colour", "autoscaler spec.size /spec/size"},
		},
		{
			name:          "the same value is no conflict",
			live:          `{size: 5}`,
			managedFields: []string{owns("kubectl", "Update", size)},
			next:          `{size: 5}`,
			want:          `{size: 5}`,
		},
		{
			name:          "a conflict in a list has the item's key and its live index",
			live:          `{parts: [{name: a}, {name: b, count: 5}]}`,
			managedFields: []string{owns("kubectl", "Update", `"f:parts": {'k:{"name":"b"}': {"f:count": {}}}`)},
			next:          `{parts: [{name: b, count: 1}]}`,
			want:          `{parts: [{name: a}, {name: b, count: 1}]}`,
			wantConflicts: []string{"kubectl spec.parts[name=b].count /spec/parts/1/count"},
		},
		{
			name:          "Helm conflicts with its own client-side writes",
			live:          `{size: 1, colour: red}`,
			managedFields: []string{owns("helm", "Update", size+", "+colour)},
			next:          `{size: 2}`,
			want:          `{size: 2, colour: red}`,
			wantConflicts: []string{"helm spec.size /spec/size"},
		},
		{
			name:          "a migration joins all of Helm's entries",
			live:          `{size: 1, colour: red}`,
			managedFields: []string{owns("helm", "Update", colour), owns("helm", "Update", size)},
			migrate:       true,
			next:          `{size: 2}`,
			want:          `{size: 2}`,
		},
		{
			name:          "without managedFields, all that exists is another manager's",
			live:          `{size: 1}`,
			next:          `{size: 2}`,
			want:          `{size: 2}`,
			wantConflicts: []string{"before-first-apply spec.size /spec/size"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			live := object.Object{
				Fields:        fixture.Fields(t, widget(test.live)),
				ManagedFields: fixture.JSON(t, "["+strings.Join(test.managedFields, ", ")+"]"),
			}

			got, conflicts, err := ApplyServerSide(widgetTypes(t), fixture.Fields(t, widget(test.next)), live, test.migrate)
			if err != nil {
				t.Fatal(err)
			}
			assertJSON(t, got, widget(test.want))

			var gotConflicts []string
			for _, conflict := range conflicts {
				described := fmt.Sprintf("%s %s %s", conflict.Manager, conflict.Path, conflict.Path.Pointer())
				gotConflicts = append(gotConflicts, described)
			}
			if !slices.Equal(gotConflicts, test.wantConflicts) {
				t.Errorf("got the conflicts %q, want %q", gotConflicts, test.wantConflicts)
			}
		})
	}
}

func TestUnreadableManagedFieldsAreAnError(t *testing.T) {
	fields := fixture.Fields(t, widget(`{size: 1}`))
	live := object.Object{Fields: fields, ManagedFields: []byte(`[{"manager": 5}]`)}

	if got, _, err := ApplyServerSide(widgetTypes(t), fields, live, false); err == nil {
		t.Errorf("got %s, want an error", got)
	}
}

func TestCheckAppliable(t *testing.T) {
	for spec, isAppliable := range map[string]bool{
		`{size: 1, parts: [{name: a}, {name: b}]}`: true,
		`{weight: 1}`:                     false,
		`{size: large}`:                   false,
		`{parts: [{name: a}, {name: a}]}`: false,
	} {
		err := CheckAppliable(widgetTypes(t), fixture.Fields(t, widget(spec)))
		if (err == nil) != isAppliable {
			t.Errorf("%s: got %v, want appliable to be %t", spec, err, isAppliable)
		}
	}
}
