package sarif

import (
	"bytes"
	"strings"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/driftscan/driftscan/report"
)

const (
	// maxResults is as many results as GitHub and GitLab keep of one run.
	maxResults = 5000
	// maxBytes is the size of the largest file that GitLab takes.
	maxBytes = 10_000_000
)

// budget says how much of each run is written.
type budget struct {
	results int
	// Results below detailedFrom have only the first line of their message, and no command.
	detailedFrom int
}

// encode returns the largest log that fits a file. It gives up details before results, and of both the least severe
// first: a dashboard closes the alert of a result that is left out.
func encode(build func(budget) (*gosarif.Report, error)) ([]byte, error) {
	for b := (budget{results: maxResults}); ; {
		log, err := build(b)
		if err != nil {
			return nil, err
		}
		// It is not indented, which would double its size.
		var encoded bytes.Buffer
		if err := log.Write(&encoded); err != nil {
			return nil, err
		}
		encoded.WriteByte('\n')

		switch {
		case encoded.Len() <= maxBytes || b.results == 0:
			return encoded.Bytes(), nil
		case b.detailedFrom <= report.Critical.Rank():
			b.detailedFrom++
		default:
			b.results = min(b.results-1, int(float64(b.results)*0.95*maxBytes/float64(encoded.Len())))
			b.results = max(b.results, 0)
		}
	}
}

// brief returns an alert without its details.
func (a alert) brief() alert {
	a.message, _, _ = strings.Cut(a.message, "\n")
	a.message += "\n" + severityLine(a.severity) + "\nThe JSON report has the details."
	properties := gosarif.Properties{}
	for name, value := range a.properties {
		if name != "fix" && name != "rollback" {
			properties[name] = value
		}
	}
	a.properties = properties
	return a
}
