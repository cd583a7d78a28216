package scanner

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// unlistedObjects returns the objects that a baseline found unlisted in a cluster, so that the scan looks for them again.
// It returns none if the scan has filters, and they are not the baseline's.
func unlistedObjects(baseline *report.Report, cluster report.Cluster) []report.Resource {
	hasFilters := !cluster.Scope.SameFilters(report.Scope{})
	hasSameFilters := slices.ContainsFunc(baseline.Clusters, func(before report.Cluster) bool {
		return before.Name == cluster.Name && before.Scope.SameFilters(cluster.Scope)
	})
	if hasFilters && !hasSameFilters {
		return nil
	}

	var objects []report.Resource
	for _, f := range baseline.Findings {
		if f.Type == report.TypeUnlisted && f.Cluster == cluster.Name && cluster.Scope.Includes(f.Release) {
			objects = append(objects, *f.Resource)
		}
	}
	return objects
}

// unsavedNamespaces returns a note for each namespace in which a baseline has findings, and which the saved files leave
// out. Without the notes, those findings would count as resolved.
func unsavedNamespaces(baseline *report.Report, cluster string, files *source.Saved) []report.Note {
	var notes []report.Note
	isSeen := map[[2]string]bool{}
	noteIfUnsaved := func(topic report.Topic, namespace, consequence string) {
		key := [2]string{string(topic), namespace}
		if !isSeen[key] && files.MayLack(namespace) {
			isSeen[key] = true
			message := fmt.Sprintf("The files hold nothing of namespace %s, so %s.", namespace, consequence)
			notes = append(notes, report.Note{Topic: topic, Namespace: namespace, Message: message})
		}
	}

	for _, f := range baseline.Findings {
		if f.Cluster != cluster {
			continue
		}
		for _, key := range f.ReleaseKeys() {
			noteIfUnsaved(report.TopicRecords, key.Release.Namespace, "its releases were not scanned")
		}
		if f.Type == report.TypeUnlisted && f.Resource.Namespace != "" {
			noteIfUnsaved(report.TopicUnlisted, f.Resource.Namespace, "it was not searched for unlisted objects")
		}
	}
	return notes
}
