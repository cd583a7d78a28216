package compare

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// TestAdmissionNeedsAMutator covers what no real server of today can show: fields that are newer than driftscan.
func TestAdmissionNeedsAMutator(t *testing.T) {
	const driver = `{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: d},
		spec: {volumeLifecycleModes: [Ephemeral], %s}}`
	const helmsEntry = `{manager: helm, operation: %s, apiVersion: storage.k8s.io/v1, time: "2026-01-01T00:00:00Z",
		fieldsV1: {"f:spec": {"f:%s": {}}}}`
	timeOfEntry := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

	for name, c := range map[string]struct {
		// added is a field that only the live spec has.
		added string
		// operation and owned are those of Helm's entry.
		operation, owned       string
		hasMutator, isUnlisted bool
		endedAt                time.Time
		// want is the cause and the severity, or empty for no finding.
		want string
	}{
		"a default of 1.37": {
			added: "preventPodSchedulingIfMissing: false", operation: "Update", owned: "preventPodSchedulingIfMissing",
		},
		"a newer default under Helm 3": {
			added: "newer: {mode: Fast}", operation: "Update", owned: "newer",
			want: "admission info",
		},
		"a newer default under Helm 4": {
			added: "newer: {mode: Fast}", operation: "Apply", owned: "other",
			want: "admission info",
		},
		"a newer field that Helm 4 sent": {
			added: "newer: x", operation: "Apply", owned: "newer", hasMutator: true,
			want: "unknown medium",
		},
		"a known field that Helm 3 sent": {
			added:     "nodeAllocatableUpdatePeriodSeconds: 9",
			operation: "Update", owned: "nodeAllocatableUpdatePeriodSeconds", hasMutator: true,
			want: "unknown medium",
		},
		"a default rewritten": {
			added: "attachRequired: false", operation: "Update", owned: "attachRequired", hasMutator: true,
			endedAt: timeOfEntry,
			want:    "admission info",
		},
		"a default rewritten, without a mutator": {
			added: "attachRequired: false", operation: "Update", owned: "attachRequired",
			want: "unknown medium",
		},
		"unowned, with a mutator": {
			added: "tokenRequests: [{audience: a}]", operation: "Apply", owned: "other", hasMutator: true,
			want: "admission info",
		},
		"unowned, and not like a default": {
			added: "tokenRequests: [{audience: a}]", operation: "Apply", owned: "other",
			want: "unknown medium",
		},
		"a default rewritten, and mutators cannot be listed": {
			added: "attachRequired: false", operation: "Update", owned: "attachRequired", isUnlisted: true,
			want: "admission info",
		},
		"sent by Helm, and mutators cannot be listed": {
			added: "nodeAllocatableUpdatePeriodSeconds: 9", operation: "Apply", owned: "nodeAllocatableUpdatePeriodSeconds", isUnlisted: true,
			want: "unknown medium",
		},
		"written late, and mutators cannot be listed": {
			added: "attachRequired: false", operation: "Update", owned: "attachRequired", isUnlisted: true,
			endedAt: timeOfEntry.Add(-time.Hour),
			want:    "unknown medium",
		},
		"written after the operation ended": {
			added: "attachRequired: false", operation: "Update", owned: "attachRequired", hasMutator: true,
			endedAt: timeOfEntry.Add(-time.Hour),
			want:    "unknown medium",
		},
	} {
		r := newRelease(t, "")
		r.release.EndedAt = c.endedAt
		r.lookups.Mutators = func(report.Resource, ...map[string]any) ([]string, bool) {
			if c.hasMutator {
				return []string{"MutatingAdmissionPolicy/p"}, true
			}
			return nil, !c.isUnlisted
		}
		live := managedBy(t, fmt.Sprintf(driver, c.added), fmt.Sprintf(helmsEntry, c.operation, c.owned))

		var got []string
		for _, f := range r.run(t, fixture.JSON(t, fmt.Sprintf(driver, "")), live).Findings {
			got = append(got, fmt.Sprint(f.Cause, " ", f.Severity))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
