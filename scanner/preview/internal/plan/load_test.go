package plan

import (
	"fmt"
	"slices"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

func TestObjectsArePairedByNameAndHooksByTheirOrder(t *testing.T) {
	// Each declaration is told apart by its template.
	job := func(name string, events []string) *plannedObject {
		return &plannedObject{resource: report.Resource{APIVersion: "batch/v1", Kind: "Job", Name: name}, hookEvents: events}
	}
	inChart := func(name, template string, events ...string) *plannedObject {
		o := job(name, events)
		o.next = &declared.Object{Encoded: object.Encoded{Template: template}}
		return o
	}
	inRelease := func(name, template string, events ...string) *plannedObject {
		o := job(name, events)
		o.old = &declared.Object{Encoded: object.Encoded{Template: template}}
		return o
	}
	templateOf := func(declaration *declared.Object) string {
		if declaration == nil {
			return "none"
		}
		return declaration.Template
	}

	next := []*plannedObject{
		inChart("web", "first"),
		inChart("added", "new"),
		inChart("web", "second"),
		inChart("web", "new pre", "pre-upgrade"),
		inChart("web", "new post", "post-upgrade"),
	}
	old := []*plannedObject{
		inRelease("removed", "old"),
		inRelease("web", "old"),
		inRelease("web", "old pre", "pre-upgrade"),
	}
	want := []string{
		"web: old -> second",
		"added: none -> new",
		"web: old pre -> new pre",
		"web: none -> new post",
		"removed: old -> none",
	}

	var got []string
	for _, o := range pairObjects(next, old) {
		got = append(got, fmt.Sprintf("%s: %s -> %s", o.resource.Name, templateOf(o.old), templateOf(o.next)))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
