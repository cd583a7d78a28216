package render

import (
	"io"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// sdk is the steps in which Helm 3 and Helm 4 differ. Each is done by that version's own code. Both take and give Helm 3's
// types, so that the rest of driftscan knows one kind of chart.
type sdk interface {
	// open reads a chart from a folder or a file, and openArchive from the bytes of an archive.
	open(path string) (*chart.Chart, error)
	openArchive(archive io.Reader) (*chart.Chart, error)
	// parseValues parses a values file.
	parseValues(content []byte) (values.Table, error)
	// prepare is [Prepare].
	prepare(c *chart.Chart, given values.Table) (*chart.Chart, error)
	// checkSchema validates the job's values by the schemas of its chart and subcharts.
	checkSchema(j Job) error
	// render returns the output of each template, by its name. Without a config, `lookup` finds nothing.
	render(j Job, capabilities *chartutil.Capabilities, config *rest.Config) (map[string]string, error)
	// split cuts that output into documents, and sorts them as a record holds them.
	split(files map[string]string) ([]document, []helmstore.Hook, error)
}

// document is one YAML document of a template's output.
type document struct{ template, text string }

func sdkOf(asHelm4 bool) sdk {
	if asHelm4 {
		return helm4SDK{}
	}
	return helm3SDK{}
}

// storedHook returns a rendered hook as a record holds it.
func storedHook[Event ~string](template, text string, events []Event) helmstore.Hook {
	hook := helmstore.Hook{Path: template, Manifest: text}
	for _, event := range events {
		hook.Events = append(hook.Events, string(event))
	}
	return hook
}
