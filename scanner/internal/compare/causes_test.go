package compare

import (
	"fmt"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// settings returns a ConfigMap with the given data.
func settings(data string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {other: x, " + data + "}}"
}

// owns returns an entry of managedFields for a key of the data.
func owns(manager, key string) string {
	return fmt.Sprintf(`{manager: %s, operation: Update, apiVersion: v1, fieldsV1: {"f:data": {"f:%s": {}}}},`, manager, key)
}

// TestTheTableOfCauses follows the table in docs/comparison.md. The manifest has key: a.
func TestTheTableOfCauses(t *testing.T) {
	helm := owns("helm", "other")
	helmOwnsKey := owns("helm", "key")
	for name, c := range map[string]struct {
		live, owners string
		// newer and older are the data of another revision.
		newer, older string
		release      declared.Release
		want         string
	}{
		"a failed revision's value":                {live: "key: b", owners: helmOwnsKey, newer: "key: b", want: "helm medium"},
		"an upgrade under way":                     {live: "key: b", owners: helmOwnsKey, newer: "key: b", release: declared.Release{IsInProgress: true}, want: "helm info"},
		"an edit beside an upgrade":                {live: "key: c", owners: helm + owns("kubectl-edit", "key"), newer: "key: b", release: declared.Release{IsInProgress: true}, want: "manual medium"},
		"a tool":                                   {live: "key: b", owners: helm + owns("kubectl-edit", "key"), want: "manual medium"},
		"a controller":                             {live: "key: b", owners: helm + owns("operator", "key"), want: "controller medium"},
		"absent, and still Helm's":                 {owners: helmOwnsKey, want: "admission info"},
		"a removal":                                {owners: helm, want: "unknown medium"},
		"no entry of an applier":                   {live: "key: b", want: "unknown medium"},
		"left behind":                              {live: "key: b", owners: helmOwnsKey, older: "key: b", want: "helm medium"},
		"left behind before the upgrade under way": {live: "key: b", owners: helmOwnsKey, older: "key: b", newer: "key: a", release: declared.Release{IsInProgress: true}, want: "helm medium"},
		"perhaps from a pruned revision":           {live: "key: a, more: b", owners: owns("helm", "more"), release: declared.Release{IsPruned: true}, want: "unknown medium"},
		"still Helm's":                             {live: "key: b", owners: helmOwnsKey, want: "admission info"},
		"nobody's":                                 {live: "key: a, more: b", owners: helm, want: "admission info"},
		"an author that the server forgot":         {live: "key: b", owners: helm + owns("ancient-changes", "key"), want: "unknown medium"},
	} {
		r := newRelease(t, "")
		c.release.Entry = r.Entry
		r.Release = &c.release
		r.NewerVersions = revisionWith(t, c.newer)
		r.OlderVersions = revisionWith(t, c.older)

		live := fixture.Live(t, "shop", settings(c.live)).Object
		live["metadata"].(map[string]any)["managedFields"] = fixture.Fields(t, "entries: ["+c.owners+"]")["entries"]
		found := r.run(t, fixture.JSON(t, settings("key: a")), fixture.Encode(t, live)).Findings
		if len(found) != 1 || fmt.Sprint(found[0].Cause, " ", found[0].Severity) != c.want {
			t.Errorf("%s: want %s, got %+v", name, c.want, found)
		}
	}
}

func revisionWith(t *testing.T, data string) func(report.Resource) ([]*declared.Object, bool) {
	if data == "" {
		return nil
	}
	return func(report.Resource) ([]*declared.Object, bool) {
		return []*declared.Object{declare(t, fixture.JSON(t, settings(data)))}, true
	}
}
