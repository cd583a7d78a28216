package shape

import "github.com/driftscan/driftscan/internal/field"

// This file holds the conditions on an object that the table names with when.

// inSpec returns a field of an object's spec, or T's zero.
func inSpec[T any](object map[string]any, key string) T {
	return field.Get[T](object, "spec", key)
}

// lacks returns the condition that an object has no field under the given keys.
func lacks(keys ...string) func(object map[string]any) bool {
	return func(object map[string]any) bool { return field.Get[any](object, keys...) == nil }
}

func isMarkedImmutable(secretOrConfigMap map[string]any) bool {
	return field.Get[bool](secretOrConfigMap, "immutable")
}

func hasSchedulingGates(pod map[string]any) bool {
	return len(inSpec[[]any](pod, "schedulingGates")) > 0
}

func isSuspended(job map[string]any) bool {
	return inSpec[bool](job, "suspend")
}

func isBound(claim map[string]any) bool {
	return field.Get[string](claim, "status", "phase") == "Bound"
}

// hasVolume reports whether a claim is bound or names a volume. The name stands in for the status, which the object of a
// revert patch does not have.
func hasVolume(claim map[string]any) bool {
	return isBound(claim) || inSpec[string](claim, "volumeName") != ""
}

func isLoadBalancer(service map[string]any) bool {
	return inSpec[string](service, "type") == "LoadBalancer"
}

// hasHealthCheck reports whether a Service is of the sort that gets a healthCheckNodePort.
func hasHealthCheck(service map[string]any) bool {
	return isLoadBalancer(service) && inSpec[string](service, "externalTrafficPolicy") == "Local"
}

func hasStoredVersions(definition map[string]any) bool {
	return field.Get[any](definition, "status", "storedVersions") != nil
}
