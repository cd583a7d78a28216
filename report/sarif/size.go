package sarif

import (
	"bytes"
	"maps"
	"strings"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/driftscan/driftscan/report"
)

const (
	// maxResults is as many results as GitHub and GitLab keep of one run.
	// https://docs.github.com/en/code-security/code-scanning/troubleshooting-sarif-uploads/results-exceed-limit
	maxResults = 5000
	// maxBytes is the size of the largest file that GitLab takes.
	maxBytes = 10_000_000
)

// budget says how much of each run is written.
type budget struct {
	// results is the largest number of results.
	results int
	// minDetailedRank is the rank of the least severity whose results keep their details and commands.
	minDetailedRank int
}

// encodeWithinLimits builds and encodes a log with ever smaller budgets, until it fits maxBytes.
func encodeWithinLimits(build func(budget) (*gosarif.Report, error)) ([]byte, error) {
	b := budget{results: maxResults}
	for {
		log, err := build(b)
		if err != nil {
			return nil, err
		}

		// The log is not indented, which would double its size.
		var encoded bytes.Buffer
		if err := log.Write(&encoded); err != nil {
			return nil, err
		}
		encoded.WriteByte('\n')

		if encoded.Len() <= maxBytes || b.results == 0 {
			return encoded.Bytes(), nil
		}
		b = b.smaller(encoded.Len())
	}
}

// smaller returns the budget to try after one that gave a log of the given size. It gives up all details before any
// result, since a dashboard closes the alert of a result that is left out.
func (b budget) smaller(size int) budget {
	if b.minDetailedRank <= report.Critical.Rank() {
		b.minDetailedRank++
		return b
	}

	// The estimate aims a little low, so that one more round is usually enough.
	estimate := int(float64(b.results) * 0.95 * maxBytes / float64(size))
	b.results = max(0, min(b.results-1, estimate))
	return b
}

// withoutDetails returns the alert with only the first line of its message, and without its long properties.
func (a alert) withoutDetails() alert {
	firstLine, _, _ := strings.Cut(a.message, "\n")
	a.message = firstLine + "\n" + severityLine(a.severity) + "\nThe JSON report has the details."

	a.properties = maps.Clone(a.properties)
	delete(a.properties, fixProperty)
	delete(a.properties, rollbackProperty)
	delete(a.properties, releasesProperty)
	return a
}
