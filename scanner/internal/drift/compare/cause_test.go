package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// settings returns a ConfigMap with the given data.
func settings(data string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {other: x, " + data + "}}"
}

// owns returns an entry of managedFields for a key of the data.
func owns(manager, key string) string {
	return fmt.Sprintf(`{manager: %s, operation: Update, apiVersion: v1, fieldsV1: {"f:data": {"f:%s": {}}}}`, manager, key)
}

// revisionWith returns the look-up of one revision, whose ConfigMap has the given data. Without data there is no revision.
func revisionWith(t *testing.T, data string) RevisionLookup {
	if data == "" {
		return nil
	}
	return func(report.Resource) ([]*declared.Object, bool) {
		return []*declared.Object{declare(t, fixture.JSON(t, settings(data)))}, true
	}
}

// TestTheTableOfCauses follows the cases of attribute. The manifest has key: a.
func TestTheTableOfCauses(t *testing.T) {
	helmOwnsOther := []string{owns("helm", "other")}
	helmOwnsKey := []string{owns("helm", "key")}
	keyTakenBy := func(manager string) []string { return []string{owns("helm", "other"), owns(manager, "key")} }
	inProgress := declared.Release{IsInProgress: true}

	for name, c := range map[string]struct {
		// live is the live object's data, and newer and older are those of another revision.
		live, newer, older string
		owners             []string
		release            declared.Release
		// want is the cause and the severity.
		want string
	}{
		"a failed revision's value": {
			live: "key: b", newer: "key: b", owners: helmOwnsKey,
			want: "helm medium",
		},
		"an upgrade under way": {
			live: "key: b", newer: "key: b", owners: helmOwnsKey, release: inProgress,
			want: "helm info",
		},
		"an edit beside an upgrade": {
			live: "key: c", newer: "key: b", owners: keyTakenBy("kubectl-edit"), release: inProgress,
			want: "manual medium",
		},
		"a tool": {
			live: "key: b", owners: keyTakenBy("kubectl-edit"),
			want: "manual medium",
		},
		"a controller": {
			live: "key: b", owners: keyTakenBy("operator"),
			want: "controller medium",
		},
		"absent, and still Helm's": {
			owners: helmOwnsKey,
			want:   "admission info",
		},
		"a removal": {
			owners: helmOwnsOther,
			want:   "unknown medium",
		},
		"no entry of an applier": {
			live: "key: b",
			want: "unknown medium",
		},
		"left behind": {
			live: "key: b", older: "key: b", owners: helmOwnsKey,
			want: "helm medium",
		},
		"left behind before the upgrade under way": {
			live: "key: b", older: "key: b", newer: "key: a", owners: helmOwnsKey, release: inProgress,
			want: "helm medium",
		},
		"perhaps from a pruned revision": {
			live: "key: a, more: b", owners: []string{owns("helm", "more")}, release: declared.Release{IsPruned: true},
			want: "unknown medium",
		},
		"still Helm's": {
			live: "key: b", owners: helmOwnsKey,
			want: "admission info",
		},
		"unowned": {
			live: "key: a, more: b", owners: helmOwnsOther,
			want: "admission info",
		},
		"an author that the server forgot": {
			live: "key: b", owners: keyTakenBy("ancient-changes"),
			want: "unknown medium",
		},
	} {
		r := newRelease(t, "")
		c.release.Entry = r.release.Entry
		r.release = &c.release
		r.lookups.InNewerRevisions = revisionWith(t, c.newer)
		r.lookups.InOlderRevisions = revisionWith(t, c.older)

		found := r.run(t, fixture.JSON(t, settings("key: a")), managedBy(t, settings(c.live), c.owners...)).Findings
		if len(found) != 1 || fmt.Sprint(found[0].Cause, " ", found[0].Severity) != c.want {
			t.Errorf("%s: want %s, got %+v", name, c.want, found)
		}
	}
}

// TestTheExampleOfThePackageComment keeps that example true.
func TestTheExampleOfThePackageComment(t *testing.T) {
	scaled := strings.Replace(fixture.Deployment, "replicas: 3", "replicas: 9", 1)
	live := managedBy(t, scaled, `{manager: kubectl, subresource: scale, fieldsV1: {"f:spec": {"f:replicas": {}}}}`)

	result := newRelease(t, "").run(t, fixture.JSON(t, fixture.Deployment), live)
	wantFindings(t, result.Findings, "changed spec.replicas medium")
	if f := result.Findings[0]; f.Check != "replicas-changed" || f.Cause != report.CauseManual {
		t.Errorf("got the check %s and the cause %s", f.Check, f.Cause)
	}
}
