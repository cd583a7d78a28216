package immutable

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/driftscan/driftscan/internal/field"
)

// This file holds the conditions of the table's rules.

func refusedIf(isRefused bool) Verdict {
	if isRefused {
		return Refused
	}
	return Allowed
}

func spec[T any](object map[string]any, key string) T { return field.Get[T](object, "spec", key) }

func lacks(keys ...string) func(map[string]any) bool {
	return func(object map[string]any) bool { return field.Get[any](object, keys...) == nil }
}

func isFrozen(object map[string]any) bool { return field.Get[bool](object, "immutable") }

func isGated(pod map[string]any) bool { return len(spec[[]any](pod, "schedulingGates")) > 0 }

func isSuspended(job map[string]any) bool { return spec[bool](job, "suspend") }

func isBound(claim map[string]any) bool {
	return field.Get[string](claim, "status", "phase") == "Bound"
}

// hasVolume stands in for isBound where a revert asks, which sees no status.
func hasVolume(claim map[string]any) bool {
	return isBound(claim) || spec[string](claim, "volumeName") != ""
}

func isLoadBalancer(service map[string]any) bool {
	return spec[string](service, "type") == "LoadBalancer"
}

func hasHealthCheck(service map[string]any) bool {
	return isLoadBalancer(service) && spec[string](service, "externalTrafficPolicy") == "Local"
}

func hasStoredVersions(definition map[string]any) bool {
	return !lacks("status", "storedVersions")(definition)
}

func byVersion(Update) Verdict { return Uncertain }

// onceSet lets a field be given a value only while it has none.
func onceSet(u Update) Verdict { return refusedIf(u.From != nil) }

// onlyLower lets a number be set or lowered.
func onlyLower(u Update) Verdict {
	from, wasSet := u.From.(int64)
	to, isSet := u.To.(int64)
	return refusedIf(wasSet && (!isSet || to > from))
}

// onlyMoreItems lets a list gain items, and its items stay as they are.
func onlyMoreItems(u Update) Verdict {
	return refusedIf(u.From != nil || isInsideItem(u.Path))
}

// onlyFewerItems lets a list lose items.
func onlyFewerItems(u Update) Verdict {
	return refusedIf(u.To != nil || isInsideItem(u.Path))
}

func isInsideItem(path field.Path) bool {
	return slices.ContainsFunc(path.Parent(), func(step field.Step) bool { return step.IsItem })
}

// serviceAddress keeps a Service's first address and family. The server puts back one that is left out, an ExternalName
// has none, and a headless Service may change its families.
func serviceAddress(u Update) Verdict {
	key := u.Path[1].Key
	first := func(service map[string]any) any {
		if items := spec[[]any](service, key); len(items) > 0 {
			return items[0]
		}
		return spec[any](service, key)
	}
	from := first(u.Before)
	to := first(u.After)

	isExternal := spec[string](u.After, "type") == "ExternalName"
	isHeadless := key == "ipFamilies" && spec[string](u.Before, "clusterIP") == "None"
	return refusedIf(!isExternal && !isHeadless && from != nil && to != nil && fmt.Sprint(from) != fmt.Sprint(to))
}

func loadBalancerClass(u Update) Verdict { return refusedIf(isLoadBalancer(u.After)) }

func healthCheckPort(u Update) Verdict { return refusedIf(hasHealthCheck(u.After) && u.To != nil) }

// claimSize lets a bound claim grow. From 1.32, a request that is not met yet can also be lowered.
func claimSize(u Update) Verdict {
	from, errFrom := resource.ParseQuantity(fmt.Sprint(u.From))
	to, errTo := resource.ParseQuantity(fmt.Sprint(u.To))
	capacity, _ := resource.ParseQuantity(field.Get[string](u.Before, "status", "capacity", "storage")) // none is zero
	switch {
	case errFrom != nil || errTo != nil || !isBound(u.Before):
		return Refused
	case to.Cmp(from) >= 0:
		return Allowed
	case to.Cmp(capacity) > 0:
		return Uncertain
	default:
		return Refused
	}
}

// untilStarted lets the scheduling of a suspended Job change before its first start. From 1.36 it can afterwards too.
func untilStarted(u Update) Verdict {
	if lacks("status", "startTime")(u.Before) {
		return Allowed
	}
	return Uncertain
}

// completions lets an indexed Job change them together with its parallelism.
func completions(u Update) Verdict {
	parallelism := spec[int64](u.After, "parallelism")
	if u.To == nil {
		isDefaultAgain := lacks("spec", "parallelism")(u.After) && u.From == int64(1)
		return refusedIf(!isDefaultAgain)
	}
	return refusedIf(spec[string](u.Before, "completionMode") != "Indexed" || u.To != parallelism)
}

// storedVersions keeps in a definition each version at which objects may still be stored.
func storedVersions(u Update) Verdict {
	if !versionNames.Match(u.Path) || u.From == nil {
		return Allowed
	}
	isGone := func(stored any) bool {
		return !slices.ContainsFunc(spec[[]any](u.After, "versions"), func(version any) bool { return field.Get[any](version, "name") == stored })
	}
	return refusedIf(slices.ContainsFunc(field.Get[[]any](u.Before, "status", "storedVersions"), isGone))
}

var versionNames = field.MustParse("spec.versions[*]", "spec.versions[*].name")
