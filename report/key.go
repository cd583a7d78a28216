package report

import (
	"cmp"
	"sort"
)

// ObjectKey identifies an object within a cluster, in any version of its API. It is for comparing objects and for maps;
// a report names an object by its [Resource].
type ObjectKey struct {
	// Group is empty for the core group, and Namespace for a cluster-scoped object.
	Group, Kind, Namespace, Name string
}

// Key returns the object's identity. Its group is the one that serves the kind today: some kinds left the group extensions,
// which the manifests of old releases still name.
func (r Resource) Key() ObjectKey {
	key := ObjectKey{Group: r.Group(), Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
	if key.Group == "extensions" {
		key.Group = cmp.Or(leftExtensionsFor[r.Kind], key.Group)
	}
	return key
}

// leftExtensionsFor holds the group that each kind has moved to.
var leftExtensionsFor = map[string]string{
	"Ingress": "networking.k8s.io", "NetworkPolicy": "networking.k8s.io", "Deployment": "apps", "DaemonSet": "apps", "ReplicaSet": "apps",
}

// ObjectKey returns the key of a finding's object. It is zero for a finding about a release.
func (f *Finding) ObjectKey() ObjectKey {
	return orZero(f.Resource).Key()
}

// ReleaseKey identifies a release among all the clusters of a report. It does not tell a release from an earlier one
// that had the same name.
type ReleaseKey struct {
	Cluster string
	Release ReleaseRef
}

// Key returns the release's identity.
func (r Release) Key() ReleaseKey {
	return ReleaseKey{Cluster: r.Cluster, Release: r.Ref()}
}

// ReleaseKey returns the key of a finding's release, or of the first of its [Finding.ReleaseKeys].
func (f *Finding) ReleaseKey() ReleaseKey {
	return ReleaseKey{Cluster: f.Cluster, Release: f.Release}
}

// ReleaseKey returns the key of a patch's release.
func (p Patch) ReleaseKey() ReleaseKey {
	return ReleaseKey{Cluster: p.Cluster, Release: p.Release}
}

// ReleaseKey returns the key of an event's release.
func (e Event) ReleaseKey() ReleaseKey {
	return ReleaseKey{Cluster: e.Cluster, Release: e.Release}
}

// ReleaseKey returns the key of the release that failed. For an error of a whole cluster, only its Cluster is set.
func (e Error) ReleaseKey() ReleaseKey {
	return ReleaseKey{Cluster: e.Cluster, Release: orZero(e.Release)}
}

// ReleasesByKey returns the scanned releases.
func (r *Report) ReleasesByKey() map[ReleaseKey]Release {
	releases := make(map[ReleaseKey]Release, len(r.Releases))
	for _, release := range r.Releases {
		releases[release.Key()] = release
	}
	return releases
}

// ScanOf returns the first scan whose filters include a release, or the zero value. That scan need not have read it.
func (r *Report) ScanOf(release ReleaseKey) Cluster {
	for _, scan := range r.scansOf(release.Cluster) {
		if scan.includes(release) {
			return scan
		}
	}
	return Cluster{}
}

// scansOf returns the scans of a cluster. It relies on the order of a settled report.
func (r *Report) scansOf(cluster string) []Cluster {
	start := sort.Search(len(r.Clusters), func(i int) bool { return r.Clusters[i].Name >= cluster })
	end := sort.Search(len(r.Clusters), func(i int) bool { return r.Clusters[i].Name > cluster })
	return r.Clusters[start:end]
}

// ReleaseObject is an object as one release has it. Several releases can declare the same object.
type ReleaseObject struct {
	release ReleaseKey
	object  ObjectKey
}

// ReleaseObject returns the patch's object.
func (p Patch) ReleaseObject() ReleaseObject {
	return ReleaseObject{release: p.ReleaseKey(), object: p.Resource.Key()}
}

// ReleaseObject returns the finding's object.
func (f *Finding) ReleaseObject() ReleaseObject {
	return ReleaseObject{release: f.ReleaseKey(), object: f.ObjectKey()}
}
