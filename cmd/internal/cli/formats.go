package cli

import (
	"io"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/html"
	"github.com/driftscan/driftscan/report/markdown"
	"github.com/driftscan/driftscan/report/openreports"
	"github.com/driftscan/driftscan/report/prometheus"
	"github.com/driftscan/driftscan/report/sarif"
	"github.com/driftscan/driftscan/report/text"
)

// reportFormat is one of the forms in which -o writes a report, and --send delivers it.
type reportFormat struct {
	name  string
	write func(io.Writer, *report.Report, *layoutFlags) error
	// readers says who may read a new file.
	readers audience

	// The rest is for --send.
	contentType string
	// omitsValues says that the format shows no field's value, and so can be sent even if the report is unmasked.
	omitsValues bool
	// sendByPut makes the request a PUT, and not a POST.
	sendByPut bool
	// isChat says that nothing is sent if the format has nothing to say, and that the receiver is told if the run fails.
	isChat bool
}

// reportFormats holds every format, in the order in which the help lists them. To add one, write a package under report
// and give it an entry here.
var reportFormats = []reportFormat{
	{
		name:        "text",
		contentType: "text/plain; charset=utf-8",
		write: func(w io.Writer, r *report.Report, layout *layoutFlags) error {
			return text.Write(w, r, layout.forText(w))
		},
	},
	{
		name:        "json",
		contentType: "application/json",
		write: func(w io.Writer, r *report.Report, _ *layoutFlags) error {
			return r.WriteJSON(w)
		},
	},
	{
		name:        "sarif",
		contentType: "application/sarif+json",
		write: func(w io.Writer, r *report.Report, layout *layoutFlags) error {
			return sarif.Write(w, layout.forSARIF(r))
		},
	},
	{
		name:        "html",
		contentType: "text/html; charset=utf-8",
		write: func(w io.Writer, r *report.Report, _ *layoutFlags) error {
			return html.Write(w, r)
		},
	},
	{
		name:        "markdown",
		contentType: "text/markdown; charset=utf-8",
		write: func(w io.Writer, r *report.Report, _ *layoutFlags) error {
			return markdown.Write(w, r)
		},
	},
	{
		name:        "prometheus",
		readers:     everyone,
		contentType: "text/plain; version=0.0.4",
		omitsValues: true,
		// After a POST, a Pushgateway would keep the metrics that this scan no longer has. See
		// https://github.com/prometheus/pushgateway/blob/0898b43838505cfe2561e27ca647167c9bc2d185/README.md#put-method.
		sendByPut: true,
		write: func(w io.Writer, r *report.Report, layout *layoutFlags) error {
			return prometheus.Write(w, r, layout.metricLabels...)
		},
	},
	{
		name:        "openreports",
		contentType: "application/yaml",
		write: func(w io.Writer, r *report.Report, _ *layoutFlags) error {
			return openreports.Write(w, r)
		},
	},
	{
		name:        "slack",
		contentType: "application/json",
		omitsValues: true,
		isChat:      true,
		write: func(w io.Writer, r *report.Report, layout *layoutFlags) error {
			return layout.chat.Write(w, r)
		},
	},
}

func reportFormatNames() []string {
	var names []string
	for _, format := range reportFormats {
		names = append(names, format.name)
	}
	return names
}

// reportFormatNamed returns the format of that name, or nil.
func reportFormatNamed(name string) *reportFormat {
	i := slices.IndexFunc(reportFormats, func(format reportFormat) bool { return format.name == name })
	if i < 0 {
		return nil
	}
	return &reportFormats[i]
}
