package view

import (
	"cmp"
	"slices"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// Rescan returns the command that scans one release as the report did, and so shows its findings with their values and fixes.
// It is for the formats that hold neither. A word in capitals stands for what the report does not know.
func Rescan(r *report.Report, key report.ReleaseKey) string {
	scan := r.ScanOf(key)
	// A stale finding can lie outside every scan's filters. Any scan of its cluster knows the way there.
	if i := slices.IndexFunc(r.Clusters, func(c report.Cluster) bool { return c.Name == key.Cluster }); scan.Name == "" && i >= 0 {
		scan = r.Clusters[i]
	}

	flags := []string{"--show-commands"}
	isSaved := scan.Name != "" && scan.ServerVersion == ""
	if isSaved {
		flags = append(flags, "--from", "DUMP")
	} else {
		// A scan from inside a cluster has no context, and the reader's current one may be that of another cluster.
		flags = append(flags, "--kube-context", cmp.Or(scan.Context, "CONTEXT"))
	}
	// The cluster's name is a part of each id.
	if scan.Context != key.Cluster {
		flags = append(flags, "--cluster-name", key.Cluster)
	}
	for _, file := range scan.Scope.Desired {
		if file == "-" {
			file = "FILE"
		}
		flags = append(flags, "--desired", file)
	}
	for _, target := range scan.Scope.Targets {
		flags = append(flags, "--target", target)
	}

	switch release := releaseOf(r, key); {
	case release == nil: // it is only wanted, or only its objects are left
		flags = append(flags, "--fail-on-empty=false")
	case release.Controller == nil || release.Controller.Hub == "":
	case release.Controller.HubSaved:
		flags = append(flags, "--argocd-from", "HUB")
	default:
		flags = append(flags, "--argocd-context", release.Controller.Hub)
	}
	return display.ShellCommand([]string{"driftscan", "scan"}, []string{key.Release.String()}, flags...)
}

// releaseOf returns the entry of a release, from this scan or an earlier one, or nil if the report has none.
func releaseOf(r *report.Report, key report.ReleaseKey) *report.Release {
	for _, list := range [][]report.Release{r.Releases, r.Unscanned} {
		for i := range list {
			if list[i].Name == key.Release.Name && list[i].Key() == key {
				return &list[i]
			}
		}
	}
	return nil
}
