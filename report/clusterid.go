package report

import (
	"cmp"
	"maps"
	"slices"
)

// ClusterID tells apart two clusters that were scanned under one name. Either field is empty if the scan could not learn it.
type ClusterID struct {
	// UID is that of the namespace kube-system.
	UID string `json:"uid,omitempty"`
	// Authority is a hash of the certificate by which the server was trusted.
	Authority string `json:"authority,omitempty"`
}

// String returns the better of the two fields.
func (id ClusterID) String() string { return cmp.Or(id.UID, id.Authority) }

// contradicts reports whether two ids are known to be of different clusters. Where both have a UID, that decides: an
// authority can be renewed, and a proxy can have one for many clusters.
func (id ClusterID) contradicts(other ClusterID) bool {
	if id.UID != "" && other.UID != "" {
		return id.UID != other.UID
	}
	return id.Authority != "" && other.Authority != "" && id.Authority != other.Authority
}

// OtherClusters returns the names that stand for one cluster in the report, and for another in other. To apply such a
// report as a baseline would resolve all the findings of those clusters.
func (r *Report) OtherClusters(other *Report) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.ClusterIDs)), func(name string) bool {
		return !r.ClusterIDs[name].contradicts(other.ClusterIDs[name])
	})
}

// inheritClusterIDs adds what another report knows of the clusters, and this one does not. So a night on which a cluster
// was out of reach does not make a baseline forget it.
func (r *Report) inheritClusterIDs(other *Report) {
	for name, known := range other.ClusterIDs {
		if r.ClusterIDs == nil {
			r.ClusterIDs = map[string]ClusterID{}
		}
		if id := r.ClusterIDs[name]; !id.contradicts(known) {
			r.ClusterIDs[name] = ClusterID{UID: cmp.Or(id.UID, known.UID), Authority: cmp.Or(id.Authority, known.Authority)}
		}
	}
}
