package view

import (
	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// Rescan returns the command that scans one release as the report did, and so shows its findings with their values and fixes.
// It is for the formats that hold neither. A word in capitals stands for a path that the report does not know.
func Rescan(r *report.Report, release report.ReleaseKey) string {
	scan := r.ScanOf(release)
	flags := []string{"--show-commands"}
	switch {
	case scan.Name != "" && scan.ServerVersion == "":
		flags = append(flags, "--from", "DUMP")
	case scan.Context != "":
		flags = append(flags, "--kube-context", scan.Context)
	}
	// The cluster's name is a part of each id.
	if scan.Context != release.Cluster {
		flags = append(flags, "--cluster-name", release.Cluster)
	}
	for _, file := range scan.Scope.Desired {
		if file == "-" {
			file = "FILE"
		}
		flags = append(flags, "--desired", file)
	}
	return display.ShellCommand([]string{"driftscan", "scan"}, []string{release.Release.String()}, flags...)
}
