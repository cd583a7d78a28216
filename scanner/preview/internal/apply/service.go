package apply

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/object"
)

// KeepAllocations returns a written Service with the address and the node ports that it had and leaves out, for as long
// as its type has a use for them. The server does so in patchAllocatedValues:
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/registry/core/service/storage/storage.go
func KeepAllocations(live, written []byte) ([]byte, error) {
	before, errBefore := object.Decode(live)
	after, errAfter := object.Decode(written)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, err
	}
	old := object.Child(before.Fields, "spec")
	spec := object.Child(after.Fields, "spec")

	kind := field.Get[string](spec, "type")
	if kind != "ExternalName" {
		keep(old, spec, "clusterIP")
	}
	if kind == "LoadBalancer" && spec["externalTrafficPolicy"] == "Local" {
		keep(old, spec, "healthCheckNodePort")
	}
	if kind == "NodePort" || (kind == "LoadBalancer" && spec["allocateLoadBalancerNodePorts"] != false) {
		keepNodePorts(field.Get[[]any](old, "ports"), field.Get[[]any](spec, "ports"))
	}
	return json.Marshal(after.Fields)
}

// keepNodePorts gives a port the number that the one of its name had, unless another port has taken that.
func keepNodePorts(old, ports []any) {
	for _, item := range ports {
		port, isMap := item.(map[string]any)
		i := slices.IndexFunc(old, func(other any) bool { return field.Get[string](other, "name") == field.Get[string](item, "name") })
		if !isMap || i < 0 {
			continue
		}
		number := field.Get[int64](old[i], "nodePort")
		if !slices.ContainsFunc(ports, func(other any) bool { return field.Get[int64](other, "nodePort") == number }) {
			keep(field.Get[map[string]any](old[i]), port, "nodePort")
		}
	}
}

func keep(from, to map[string]any, key string) {
	if from[key] != nil && (to[key] == nil || to[key] == "" || to[key] == int64(0)) {
		to[key] = from[key]
	}
}
