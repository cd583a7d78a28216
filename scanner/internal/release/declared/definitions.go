package declared

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// Definitions returns the objects in the crds folder of a revision's chart, and the files that cannot be read.
func Definitions(revision *helmstore.Revision, parser *object.ManifestParser) (objects []Object, skipped []report.Skipped) {
	for _, file := range revision.CRDs() {
		path := revision.Chart.Metadata.Name + "/" + file.Name
		parsed, err := parser.Parse(string(file.Data))
		if err != nil {
			reason := "the file cannot be read (" + err.Error() + ")"
			skipped = append(skipped, report.Skipped{Origin: report.OriginCRDs, What: path, Reason: reason})
			continue
		}

		for i := range parsed {
			parsed[i].Template = path
		}
		objects = append(objects, Objects(parsed, report.OriginCRDs, OwnerOf(revision))...)
	}
	return objects, skipped
}

// subchartDefinitions returns an entry for the coverage for each subchart, whose crds folder cannot be compared.
//
// A record holds nothing of a subchart, not even whether it has such a folder, because Chart.dependencies is unexported
// in https://github.com/helm/helm/blob/v3.22.1/pkg/chart/chart.go. A subchart that Chart.yaml does not list shows only in
// the paths of the templates, as in app/charts/db/templates/service.yaml.
func subchartDefinitions(revision *helmstore.Revision, objects []Object) []report.Skipped {
	var names []string
	for _, dependency := range revision.Chart.Metadata.Dependencies {
		names = append(names, dependency.Name)
	}
	for _, o := range objects {
		if steps := strings.SplitN(o.Template, "/", 4); len(steps) == 4 && steps[1] == "charts" {
			names = append(names, steps[2])
		}
	}
	slices.Sort(names)

	var skipped []report.Skipped
	for _, name := range slices.Compact(names) {
		skipped = append(skipped, report.Skipped{
			Origin: report.OriginCRDs,
			What:   "any crds folder of subchart " + name,
			Reason: "Helm does not store subcharts",
		})
	}
	return skipped
}
