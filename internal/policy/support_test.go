package policy_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
)

// load returns the rules of a user's file, followed by the built-in ones.
func load(t *testing.T, file string) *policy.Set {
	t.Helper()
	set, err := rules.Parse("site.yaml", []byte(file))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// decode returns a YAML text in the Go types that objects are decoded to. The empty text is nil.
func decode(t *testing.T, text string) any {
	t.Helper()
	var data json.RawMessage
	if err := yaml.Unmarshal([]byte(text), &data); err != nil {
		t.Fatal(err)
	}
	if len(data) == 0 {
		return nil
	}

	var value any
	if err := kjson.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func decodeMap(t *testing.T, text string) map[string]any {
	t.Helper()
	fields, _ := decode(t, text).(map[string]any)
	return fields
}

// pathOf returns the path for keys with dots between them. The step 0 is the first item of a list.
func pathOf(dotted string) field.Path {
	var path field.Path
	for key := range strings.FieldsFuncSeq(dotted, func(r rune) bool { return r == '.' }) {
		if key == "0" {
			path = append(path, field.Step{IsItem: true})
		} else {
			path = append(path, field.Step{Key: key})
		}
	}
	return path
}

const container = "spec.template.spec.containers.0"

// deployment returns the Deployment shop/web, of a release whose records are in another namespace.
func deployment() *policy.Object {
	return &policy.Object{
		Cluster:     "prod",
		Release:     report.ReleaseRef{Namespace: "flux-system", Name: "storefront"},
		Chart:       "shop-chart",
		Revision:    7,
		Resource:    report.Resource{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"},
		Labels:      map[string]any{"team": "checkout"},
		Annotations: map[string]any{"example.com/managed": "true"},
	}
}

// change describes a difference in the object of deployment. Its values are YAML.
type change struct {
	typ             report.Type
	path            string
	value, expected string
	cause           report.Cause
	manager         string
	holds           []policy.Condition
}

func (c change) subject(t *testing.T) *policy.Subject {
	t.Helper()
	object := deployment()
	if c.typ == report.TypeRelease {
		object.Resource = report.Resource{}
	}

	return &policy.Subject{
		Object:   object,
		Type:     c.typ,
		Path:     pathOf(c.path),
		Value:    decode(t, c.value),
		Expected: decode(t, c.expected),
		Evidence: func() (report.Cause, string) { return c.cause, c.manager },
		Holds:    func(condition policy.Condition) bool { return slices.Contains(c.holds, condition) },
	}
}

func added(path, value string) change {
	return change{typ: report.TypeAdded, path: path, value: value}
}

func removed(path, value string) change {
	return change{typ: report.TypeRemoved, path: path, value: value, expected: value}
}

func changed(path, from, to string) change {
	return change{typ: report.TypeChanged, path: path, value: to, expected: from}
}

func (c change) by(cause report.Cause, manager string) change {
	c.cause = cause
	c.manager = manager
	return c
}

func (c change) when(conditions ...policy.Condition) change {
	c.holds = conditions
	return c
}

// idOf returns a rule's id, or "" for no rule.
func idOf(r *policy.Rule) string {
	if r == nil {
		return ""
	}
	return r.ID
}
