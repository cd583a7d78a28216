// Package releasekey defines the map key of a release, for the package report and all its formats.
//
// A namespace and a name are unique only within one cluster, and a report can hold many clusters. The key does not tell
// a release from an earlier one that had the same name.
package releasekey

// Key identifies a release among all the clusters of a report.
//
// Ref is always report.ReleaseRef. It is a type parameter only because the package report imports this one.
type Key[Ref comparable] struct {
	Cluster string
	Ref     Ref
}

// Of returns the key of a release in a cluster.
func Of[Ref comparable](cluster string, ref Ref) Key[Ref] {
	return Key[Ref]{Cluster: cluster, Ref: ref}
}
