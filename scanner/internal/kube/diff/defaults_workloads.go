package diff

import (
	"math"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
)

// isSelectorFromTemplate reports whether an entry of a ReplicationController's selector is a label of its pod template.
// The server copies those only if no selector is declared.
func isSelectorFromTemplate(r *Defaults, u Undeclared) bool {
	if u.DeclaredParent != nil {
		return false
	}
	return u.Value == field.Get[any](r.Declared, "spec", "template", "metadata", "labels", u.Path.Last().Key)
}

// isDefaultJobRetries reports whether a Job's backoffLimit or podReplacementPolicy is the default. See
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/batch/v1/defaults.go.
func isDefaultJobRetries(_ *Defaults, u Undeclared) bool {
	if u.Path.Last().Key == "backoffLimit" {
		if u.Parent["backoffLimitPerIndex"] != nil {
			return u.Value == int64(math.MaxInt32)
		}
		return u.Value == int64(6)
	}

	if u.Parent["podFailurePolicy"] != nil {
		return u.Value == "Failed"
	}
	return u.Value == "TerminatingOrFailed"
}

// isJobIdentityLabel reports whether a label in a Job's selector or template is one that holds the Job's uid or name.
// See generateSelector in https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/registry/batch/job/strategy.go.
func isJobIdentityLabel(r *Defaults, u Undeclared) bool {
	switch strings.TrimPrefix(u.Path.Last().Key, "batch.kubernetes.io/") {
	case "controller-uid":
		return r.UID == "" || u.Value == r.UID
	case "job-name":
		return isOwnName(r, u)
	default:
		return false
	}
}
