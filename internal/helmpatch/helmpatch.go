// Package helmpatch says which kind of patch Helm sends for an object when it writes client-side.
//
// It imports nothing of Kubernetes, so that the report's formats can use it. It answers for the version of Helm that
// driftscan links. An older Helm knows fewer of the new kinds, and more of those that Kubernetes has removed.
package helmpatch

import "slices"

// IsThreeWay reports whether a client-side upgrade or rollback patches a kind with regard to the live object, and so
// puts an edited field back. Any other kind gets a JSON merge patch of what changed between the two manifests.
//
// Helm merges three ways the kinds that it has a Go type for, which includes a CustomResourceDefinition of v1. It sends a
// JSON merge patch for custom resources, APIServices, and a definition of v1beta1. Helm 4 does the same. Server-side
// apply, and an install with --take-ownership, regard the live object whatever the kind.
// See createPatch in https://github.com/helm/helm/blob/v3.22.1/pkg/kube/client.go, and kubernetesNativeScheme in
// https://github.com/helm/helm/blob/v3.22.1/pkg/kube/converter.go.
func IsThreeWay(apiVersion, kind string) bool {
	return slices.Contains(threeWayKinds[apiVersion], kind)
}
