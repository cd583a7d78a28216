// Package lookup finds a report's releases and scans by key, for the formats.
//
// It goes only by names. Whether a scan really read a release, so that an absent finding is gone, is decided by the
// package report, in coverage.go.
package lookup

import (
	"github.com/driftscan/driftscan/internal/releasekey"
	"github.com/driftscan/driftscan/report"
)

// Key identifies a release among all the clusters of a report.
type Key = releasekey.Key[report.ReleaseRef]

// ReleaseKey returns the key of a release.
func ReleaseKey(release report.Release) Key {
	return releasekey.Of(release.Cluster, release.Ref())
}

// FindingKey returns the key of a finding's release.
func FindingKey(f *report.Finding) Key {
	return releasekey.Of(f.Cluster, f.Release)
}

// Releases returns the scanned releases by key.
func Releases(r *report.Report) map[Key]report.Release {
	releases := make(map[Key]report.Release, len(r.Releases))
	for _, release := range r.Releases {
		releases[ReleaseKey(release)] = release
	}
	return releases
}

// Scan returns the first of a report's scans whose filters include a release, or the zero value if none does.
func Scan(r *report.Report, release Key) report.Cluster {
	for _, scan := range r.Clusters {
		if scan.Name == release.Cluster && scan.Scope.Includes(release.Ref) {
			return scan
		}
	}
	return report.Cluster{}
}
