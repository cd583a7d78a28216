package view

import (
	"fmt"
	"maps"
	"slices"

	"github.com/driftscan/driftscan/report"
)

// objectCount says how many objects the manifests hold, and how many more were compared.
func objectCount(r *report.Report) string {
	var definitions, hooks int
	for _, release := range r.Releases {
		if release.Coverage != nil {
			definitions += release.Coverage.CRDs
			hooks += release.Coverage.Hooks
		}
	}

	text := Count(r.Summary.Resources, "object")
	if definitions > 0 {
		text += fmt.Sprintf(", %d of crds folders", definitions)
	}
	if hooks > 0 {
		text += fmt.Sprintf(", %d of hooks", hooks)
	}
	return text
}

// skippedParts returns a sentence for each reason why parts of releases were not compared.
func skippedParts(r *report.Report) (sentences []string) {
	names := NewNames(r)
	byReason := map[string][]string{}
	for _, release := range r.Releases {
		if release.Coverage == nil {
			continue
		}
		for _, s := range release.Coverage.Skipped {
			byReason[s.Reason] = append(byReason[s.Reason], s.What+" in "+names.Release(release.Cluster, release.Ref()))
		}
	}

	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		sentences = append(sentences, fmt.Sprintf("Not compared, since %s: %s.", reason, fewOf(byReason[reason])))
	}
	return sentences
}
