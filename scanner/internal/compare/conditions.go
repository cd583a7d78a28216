package compare

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// holds decides the conditions that rules name with `when`.
func (c *comparison) holds(condition policy.Condition, v *verdict) bool {
	resource := c.object.Resource
	switch condition {
	case policy.Aggregated:
		return c.isAggregated()
	case policy.AggregatedRules:
		return c.isAggregated() && c.HasAggregatedRules != nil && c.HasAggregatedRules(resource, c.declared, c.live)
	case policy.Ahead, policy.AllAbsent, policy.Copy, policy.Outdated, policy.Unverified:
		return slices.Contains(v.facts, condition)
	case policy.GrantsAdmin:
		return c.GrantsAdmin != nil && c.live["roleRef"] != nil && c.GrantsAdmin(resource, c.live)
	case policy.InProgress:
		return c.IsInProgress && v.change.Type == report.TypeRelease
	case policy.Kept:
		return strings.EqualFold(strings.TrimSpace(c.source.Annotation(object.ResourcePolicyAnnotation)), "keep")
	case policy.SelfRemoving:
		return resource.Kind == "Job" && field.Get[any](c.declared, "spec", "ttlSecondsAfterFinished") != nil
	case policy.TokenSecret:
		return resource.Kind == "Secret" && c.declared["type"] == "kubernetes.io/service-account-token"
	case policy.Placeholder:
		return c.isPlaceholder(v.change)
	default:
		return len(v.change.Path) > 0 && c.holdsForField(condition, v)
	}
}

func (c *comparison) holdsForField(condition policy.Condition, v *verdict) bool {
	change := v.change
	switch condition {
	case policy.Aggregating:
		return c.IsAggregating != nil && len(change.Path) == 3 &&
			c.IsAggregating(c.object.Resource, change.Path.Last().Key, change.Expected, change.Actual)
	case policy.Autoscaled:
		return c.isAutoscaled(v)
	case policy.BesideController:
		entries, _ := c.table().Of(change.Path.Parent(), c.live)
		return c.byOwner(entries).cause == report.CauseController
	case policy.CustomField:
		return c.isCustomField(change)
	case policy.DeclaredBlank:
		return c.isDeclaredBlank(change)
	case policy.InStatus:
		return c.isInStatus(change.Actual)
	case policy.NamedByAnnotation:
		return c.isNamedByAnnotation(change)
	case policy.NotStored:
		return v.unstored
	case policy.Tightens:
		return v.check != nil && v.check.Tightens(c.subject(v))
	case policy.Unowned:
		return v.evidence().unowned
	case policy.Respelled:
		return change.Type == report.TypeChanged && shape.IsRespelled(change.Expected, change.Actual) && c.isOfGoType(change)
	case policy.EmptyValue:
		return c.isOnly(change, nil, "")
	case policy.ZeroValue:
		return c.isOnly(change, nil, "", false, int64(0), 0.0)
	default:
		return false
	}
}

func (c *comparison) isAggregated() bool {
	return c.object.Resource.Kind == "ClusterRole" && c.declared["aggregationRule"] != nil
}

// isOfGoType reports whether a controller may have rewritten a field through a Go type that driftscan does not know.
// In metadata and in an embedded pod the type is known, and has been applied already.
func (c *comparison) isOfGoType(change diff.Change) bool {
	return !c.differ.Shape.At(change.Path).IsBuiltin() && c.wasSavedByController()
}

// isOnly reports whether a Go round trip explains a field that was added or removed, since it holds only such zeros.
func (c *comparison) isOnly(change diff.Change, zeros ...any) bool {
	if change.Type == report.TypeChanged || change.Path.Last().IsItem {
		return false
	}
	return holdsOnly(change.Value(), zeros) && c.isOfGoType(change)
}

// holdsOnly is false of a list with any item, since Go keeps those whatever they hold.
func holdsOnly(value any, zeros []any) bool {
	switch typed := value.(type) {
	case map[string]any:
		for _, inner := range typed {
			if !holdsOnly(inner, zeros) {
				return false
			}
		}
		return true
	case []any:
		return len(typed) == 0
	default:
		return slices.Contains(zeros, value)
	}
}

// podParts matches what a custom resource passes on to a pod, even where it embeds no whole one, and how it selects pods.
var podParts = field.MustParse(
	"**.{containers,initContainers,sidecars,volumes,volumeMounts,podSpec,podTemplate}",
	"**.{env,envFrom,envs,envVars,extraEnv*,extraVolume*,command,args}",
	"**.{selector,podSelector,namespaceSelector,workloadSelector}",
)

// isCustomField reports whether a change is to a custom resource's own field, with no part of a pod in it or around it.
// An item that was added to a declared list is no field: it changes that list.
func (c *comparison) isCustomField(change diff.Change) bool {
	path := change.Path
	if c.differ.Shape.IsBuiltin() || path[0].Key == "metadata" || c.differ.Shape.IsEmbeddedAt(path) {
		return false
	}
	if list, _ := path.Parent().Declared().Lookup(c.declared); path.Last().IsItem && list != nil {
		return false
	}

	hasPodPart := podParts.Cover(path)
	path.Walk(change.Value(), func(inner field.Path, _ any) { hasPodPart = hasPodPart || podParts.Match(inner) })
	return !hasPodPart
}

// isInStatus reports whether the live status shows a text, or each text of a list.
func (c *comparison) isInStatus(value any) bool {
	var live struct {
		Status any `json:"status"`
	}
	if json.Unmarshal(c.source.JSON, &live) != nil {
		return false
	}
	shown := map[string]bool{}
	field.Path{}.Walk(live.Status, func(_ field.Path, inner any) {
		if text, isText := inner.(string); isText {
			shown[text] = true
		}
	})

	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	return !slices.ContainsFunc(items, func(item any) bool {
		text, _ := item.(string)
		return text == "" || !shown[text]
	})
}

// autoscalerManagers is who scales on an autoscaler's behalf. It decides only where autoscalers cannot be listed.
var autoscalerManagers = []string{"kube-controller-manager", "k3s", "rke2", "kubelite", "keda"}

// isAutoscaled reports whether an autoscaler accounts for a number of replicas. In a custom resource they can be any
// field, and are known by their being written through scale.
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
