package compare

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// TestAdmissionNeedsAWitness covers what no real server of today can show: fields that are newer than driftscan.
func TestAdmissionNeedsAWitness(t *testing.T) {
	const driver = "{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: d}, spec: {volumeLifecycleModes: [Ephemeral], %s}}"
	const entry = `entries: [{manager: helm, operation: %s, apiVersion: storage.k8s.io/v1, time: "2026-01-01T00:00:00Z", fieldsV1: {"f:spec": {"f:%s": {}}}}]`
	for name, c := range map[string]struct {
		live, operation, owned string
		hasWitness             bool
		ended                  string
		want                   string
	}{
		"a default of 1.37":                 {live: "preventPodSchedulingIfMissing: false", operation: "Update", owned: "preventPodSchedulingIfMissing"},
		"a newer default under Helm 3":      {live: "newer: {mode: Fast}", operation: "Update", owned: "newer", want: "admission info"},
		"a newer default under Helm 4":      {live: "newer: {mode: Fast}", operation: "Apply", owned: "other", want: "admission info"},
		"a newer field that Helm 4 sent":    {live: "newer: x", operation: "Apply", owned: "newer", hasWitness: true, want: "unknown medium"},
		"a known field that Helm 3 sent":    {live: "nodeAllocatableUpdatePeriodSeconds: 9", operation: "Update", owned: "nodeAllocatableUpdatePeriodSeconds", hasWitness: true, want: "unknown medium"},
		"a default rewritten":               {live: "attachRequired: false", operation: "Update", owned: "attachRequired", hasWitness: true, ended: "00:00:00Z", want: "admission info"},
		"a default rewritten, no witness":   {live: "attachRequired: false", operation: "Update", owned: "attachRequired", want: "unknown medium"},
		"nobody's, with a witness":          {live: "tokenRequests: [{audience: a}]", operation: "Apply", owned: "other", hasWitness: true, want: "admission info"},
		"nobody's, and not like a default":  {live: "tokenRequests: [{audience: a}]", operation: "Apply", owned: "other", want: "unknown medium"},
		"written after the operation ended": {live: "attachRequired: false", operation: "Update", owned: "attachRequired", hasWitness: true, ended: "00:00:00+01:00", want: "unknown medium"},
	} {
		r := newRelease(t, "")
		r.Witnesses = func(report.Resource, ...map[string]any) ([]string, bool) {
			if c.hasWitness {
				return []string{"MutatingAdmissionPolicy/p"}, true
			}
			return nil, true
		}
		r.EndedAt, _ = time.Parse(time.RFC3339, "2026-01-01T"+c.ended)

		live := fixture.Live(t, "shop", fmt.Sprintf(driver, c.live)).Object
		live["metadata"].(map[string]any)["managedFields"] = fixture.Fields(t, fmt.Sprintf(entry, c.operation, c.owned))["entries"]
		var got []string
		for _, f := range r.run(t, fixture.JSON(t, fmt.Sprintf(driver, "")), fixture.Encode(t, live)).Findings {
			got = append(got, fmt.Sprint(f.Cause, " ", f.Severity))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
