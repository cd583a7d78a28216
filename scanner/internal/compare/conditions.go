package compare

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/object"
)

// holds decides the conditions that rules name with `when`.
func (c *comparison) holds(condition policy.Condition, v *verdict) bool {
	resource := c.object.Resource
	switch condition {
	case policy.Autoscaled:
		return c.isAutoscaled(v)
	case policy.Aggregated:
		return resource.Kind == "ClusterRole" && c.declared["aggregationRule"] != nil
	case policy.Placeholder:
		if resource.Kind == "Secret" && v.change.Type == report.TypeAdded {
			declared := slices.Collect(maps.Values(field.Get[map[string]any](c.declared, "data")))
			return !slices.ContainsFunc(declared, func(value any) bool { return !isBlank(value) })
		}
		return isBlank(v.change.Expected)
	case policy.Aggregating:
		return c.IsAggregating != nil && len(v.change.Path) == 3 && c.IsAggregating(resource, v.change.Path.Last().Key, v.change.Expected, v.change.Actual)
	case policy.SelfRemoving:
		return resource.Kind == "Job" && field.Get[any](c.declared, "spec", "ttlSecondsAfterFinished") != nil
	case policy.Kept:
		return strings.EqualFold(strings.TrimSpace(c.source.Annotation(object.ResourcePolicyAnnotation)), "keep")
	case policy.InProgress:
		return c.IsInProgress && v.change.Type == report.TypeRelease
	case policy.TokenSecret:
		return resource.Kind == "Secret" && c.declared["type"] == "kubernetes.io/service-account-token"
	case policy.Unowned:
		return v.evidence().cause == report.CauseAdmission && v.evidence().owner == nil
	default:
		return false
	}
}

// isBlank also knows the line break in base64 that charts put where a certificate is to come.
func isBlank(value any) bool {
	text, isText := value.(string)
	decoded, err := base64.StdEncoding.DecodeString(text)
	return value == nil || (isText && err == nil && strings.TrimSpace(string(decoded)) == "")
}

var autoscalerManagers = []string{"kube-controller-manager", "k3s", "rke2", "keda"}

// isAutoscaled knows the replicas of a custom resource, which can be any field, by their being written through scale.
func (c *comparison) isAutoscaled(v *verdict) bool {
	replicas, isNumber := v.change.Actual.(int64)
	isReplicas := replicasField.Match(v.change.Path)
	if !isReplicas && (!isNumber || c.differ.Shape.IsBuiltin()) {
		return false
	}
	owner := v.evidence().owner
	scaled := owner != nil && owner.Subresource == "scale"
	if c.IsAutoscaled != nil && (isReplicas || scaled) {
		if allowed, known := c.IsAutoscaled(c.object.Resource, replicas); known {
			return allowed
		}
	}
	return scaled && slices.Contains(autoscalerManagers, owner.Manager)
}
