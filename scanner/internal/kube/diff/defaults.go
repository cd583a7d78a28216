package diff

import (
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
)

// The files defaults*.go recognise the values that the API server fills into built-in kinds, so that they are not drift. The
// defaults of custom resources come from their schemas.
//
// Every default is a rule in rules/defaults-*.yaml, which names the kind and the field. A fixed default has its value there.
// One that follows from other fields, or is allocated, names a function in the map computed.
//
// Kubernetes' own defaulting functions are in k8s.io/kubernetes, which is not meant to be imported. Unless another link is
// given, a function here follows https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/v1/defaults.go.

// Defaults finds the defaults of one object.
type Defaults struct {
	Rules  *policy.Set
	Object *policy.Object
	// Declared and Live are the two sides of the diff, normalised.
	Declared, Live map[string]any
	// UID is the live object's, or "" if that is not known.
	UID string
	// IsChosen reports whether someone other than Helm wrote a field, which the server then did not allocate.
	IsChosen func(field.Path) bool
}

// IsDefault reports whether the server would have filled in this very value.
func (r *Defaults) IsDefault(u Undeclared) bool {
	return r.Rules.IsBuiltinDefault(r.Object, u.Path, u.Value, func(name string) bool { return computed[name](r, u) })
}

// computed holds the functions that rules name. Each is asked only about the fields that its rule matches, and reports
// whether the undeclared value is the default there.
var computed = map[string]func(*Defaults, Undeclared) bool{
	// defaults_pods.go
	"pull-policy":         isDefaultPullPolicy,
	"host-port":           isDefaultHostPort,
	"request-from-limit":  isRequestFromLimit,
	"eviction-toleration": isEvictionToleration,
	"app-armor":           isAppArmorFromAnnotation,
	"token-volume":        isTokenVolume,

	// defaults_workloads.go
	"template-label": isSelectorFromTemplate,
	"job-retries":    isDefaultJobRetries,
	"job-identity":   isJobIdentityLabel,

	// defaults_network.go
	"target-port":     isDefaultTargetPort,
	"service-address": isAllocatedAddress,
	"node-port":       isAllocatedNodePort,
	"policy-types":    isDefaultPolicyTypes,

	// defaults_cluster.go
	"own-name":      isOwnName,
	"limit-range":   isDefaultLimit,
	"data-source":   isMirroredDataSource,
	"kind-names":    isNameFromKind,
	"set-by-server": isSetByServer,
}

// sibling returns another field of the map that holds the undeclared value. It prefers the manifest's: the default was
// computed from that, and stays when the sibling is edited.
func sibling(u Undeclared, key string) any {
	if declared := u.DeclaredParent[key]; declared != nil {
		return declared
	}
	return u.Parent[key]
}

// liveAncestor returns the live value some steps up from the undeclared one. One step up is its parent.
func (r *Defaults) liveAncestor(u Undeclared, steps int) any {
	value, _ := u.Path[:max(0, len(u.Path)-steps)].Lookup(r.Live)
	return value
}
