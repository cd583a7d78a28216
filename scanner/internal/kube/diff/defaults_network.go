package diff

import (
	"reflect"

	"github.com/driftscan/driftscan/internal/field"
)

// isDefaultTargetPort reports whether a Service's targetPort is its port.
func isDefaultTargetPort(_ *Defaults, u Undeclared) bool {
	return u.Value == sibling(u, "port")
}

// isAllocatedAddress reports whether the server could have given a Service this clusterIP, clusterIPs, ipFamilies or
// ipFamilyPolicy. See https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/registry/core/service/storage/alloc.go.
func isAllocatedAddress(_ *Defaults, u Undeclared) bool {
	isHeadless := u.Parent["clusterIP"] == "None"

	switch u.Path.Last().Key {
	case "clusterIP":
		return !isHeadless
	case "ipFamilyPolicy":
		getsBothFamilies := isHeadless && u.Parent["selector"] == nil
		return u.Value == "SingleStack" || (u.Value == "RequireDualStack" && getsBothFamilies)
	default:
		return true
	}
}

// isAllocatedNodePort reports whether a node port counts as allocated by the server. That is any that nobody else chose.
// A chosen one counts too if its port is undeclared or the Service's type differs, since that is the one edit to report.
func isAllocatedNodePort(r *Defaults, u Undeclared) bool {
	hasOtherType := field.Get[any](r.Declared, "spec", "type") != field.Get[any](r.Live, "spec", "type")
	return u.DeclaredParent == nil || hasOtherType || !r.IsChosen(u.Path)
}

// isDefaultPolicyTypes reports whether a NetworkPolicy's types are Ingress, and also Egress if it declares egress rules.
// See https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/networking/v1/defaults.go.
func isDefaultPolicyTypes(r *Defaults, u Undeclared) bool {
	types := []any{"Ingress"}
	if field.Get[any](r.Declared, "spec", "egress") != nil {
		types = append(types, "Egress")
	}
	return reflect.DeepEqual(u.Value, types)
}
