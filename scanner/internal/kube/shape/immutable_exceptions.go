package shape

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/driftscan/driftscan/internal/field"
)

// This file holds the exceptions that the table names with unless. Each returns the verdict on an update of a fixed field.

func allowedIf(isAllowed bool) Verdict {
	if isAllowed {
		return Allowed
	}
	return Refused
}

// serverIsNewer is for an update that only some versions of Kubernetes allow.
func serverIsNewer(Update) Verdict {
	return Uncertain
}

// wasUnset lets a field be given a value while it has none.
func wasUnset(u Update) Verdict {
	return allowedIf(u.From == nil)
}

// isSetOrLowered lets a number be set for the first time, or lowered.
func isSetOrLowered(u Update) Verdict {
	from, wasSet := u.From.(int64)
	to, isSet := u.To.(int64)
	return allowedIf(!wasSet || (isSet && to <= from))
}

// addsItem lets a list gain items, while those that it has stay as they are.
func addsItem(u Update) Verdict {
	return allowedIf(u.From == nil && !isInsideItem(u.Path))
}

// removesItem lets a list lose items, while the others stay as they are.
func removesItem(u Update) Verdict {
	return allowedIf(u.To == nil && !isInsideItem(u.Path))
}

func isInsideItem(path field.Path) bool {
	return slices.ContainsFunc(path.Parent(), func(step field.Step) bool { return step.IsItem })
}

// keepsFirstAddress lets a Service's clusterIP, clusterIPs or ipFamilies change as long as the first value stays.
func keepsFirstAddress(u Update) Verdict {
	key := u.Path[1].Key

	// An ExternalName has no address, and a headless Service may change its families.
	if inSpec[string](u.After, "type") == "ExternalName" {
		return Allowed
	}
	if key == "ipFamilies" && inSpec[string](u.Before, "clusterIP") == "None" {
		return Allowed
	}

	// The server puts back a value that is left out.
	from := firstInSpec(u.Before, key)
	to := firstInSpec(u.After, key)
	return allowedIf(from == nil || to == nil || fmt.Sprint(from) == fmt.Sprint(to))
}

// firstInSpec returns a field of an object's spec, or its first item if it has any.
func firstInSpec(object map[string]any, key string) any {
	if items := inSpec[[]any](object, key); len(items) > 0 {
		return items[0]
	}
	return inSpec[any](object, key)
}

// endsLoadBalancer lets a field change while the Service changes to another type.
func endsLoadBalancer(u Update) Verdict {
	return allowedIf(!isLoadBalancer(u.After))
}

// endsHealthCheck lets a healthCheckNodePort be left out, or change while the Service stops needing one.
func endsHealthCheck(u Update) Verdict {
	return allowedIf(!hasHealthCheck(u.After) || u.To == nil)
}

// growsBoundClaim lets a bound claim ask for more storage. From 1.32, a request that is not met yet can also be lowered.
func growsBoundClaim(u Update) Verdict {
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

// hasNotStarted lets the scheduling of a suspended Job change before its first start. From 1.36 it can afterwards too.
func hasNotStarted(u Update) Verdict {
	if field.Get[any](u.Before, "status", "startTime") == nil {
		return Allowed
	}
	return Uncertain
}

// followsParallelism lets an indexed Job change its completions to the same number as its parallelism. Any Job may leave
// out a value of 1 along with its parallelism, since the server then defaults it to 1 again.
func followsParallelism(u Update) Verdict {
	if u.To == nil {
		return allowedIf(u.From == int64(1) && inSpec[any](u.After, "parallelism") == nil)
	}
	isIndexed := inSpec[string](u.Before, "completionMode") == "Indexed"
	return allowedIf(isIndexed && u.To == inSpec[int64](u.After, "parallelism"))
}

var versionNames = field.MustParse("spec.versions[*]", "spec.versions[*].name")

// keepsStoredVersions lets a definition's versions change, as long as each stays at which objects may still be stored.
func keepsStoredVersions(u Update) Verdict {
	removesOrRenames := versionNames.Match(u.Path) && u.From != nil
	if !removesOrRenames {
		return Allowed
	}

	versions := inSpec[[]any](u.After, "versions")
	for _, stored := range field.Get[[]any](u.Before, "status", "storedVersions") {
		isStored := func(version any) bool { return field.Get[any](version, "name") == stored }
		if !slices.ContainsFunc(versions, isStored) {
			return Refused
		}
	}
	return Allowed
}
