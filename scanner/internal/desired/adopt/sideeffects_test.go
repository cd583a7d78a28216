package adopt

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
)

func TestChecksumIsADigestOnAPodWhoseConfigMapChanges(t *testing.T) {
	onPod := field.Keys("spec", "template", "metadata", "annotations", "checksum/config")
	onWorkload := field.Keys("metadata", "annotations", "checksum/config")
	oldDigest := strings.Repeat("a", 64)
	newDigest := strings.Repeat("b", 64)

	tests := []struct {
		name      string
		change    diff.Change
		otherKind string
		want      bool
	}{
		{"with a ConfigMap", diff.Change{Path: onPod, Expected: oldDigest, Actual: newDigest}, "ConfigMap", true},
		{"with a Secret", diff.Change{Path: onPod, Expected: oldDigest, Actual: newDigest}, "Secret", false},
		{"not on the pod", diff.Change{Path: onWorkload, Expected: oldDigest, Actual: newDigest}, "ConfigMap", false},
		{"newly added", diff.Change{Path: onPod, Actual: newDigest}, "ConfigMap", false},
		{"no longer a digest", diff.Change{Path: onPod, Expected: oldDigest, Actual: "none"}, "ConfigMap", false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			change := render.ObjectChange{Key: render.Key{ObjectKey: report.ObjectKey{Kind: "Deployment"}}, Change: test.change}
			all := []render.ObjectChange{change, {Key: render.Key{ObjectKey: report.ObjectKey{Kind: test.otherKind}}}}

			if got := isChecksum(change, all); got != test.want {
				t.Errorf("isChecksum = %v, want %v", got, test.want)
			}
		})
	}
}
