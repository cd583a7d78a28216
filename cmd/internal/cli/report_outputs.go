package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/sarif"
)

// writeReport writes a report to one output.
func writeReport(stdout io.Writer, o output, r *report.Report, layout *layoutFlags) error {
	format := reportFormatNamed(o.format)
	o.readers = format.readers
	if r.Unmasked && !format.omitsValues {
		o.readers = ownerOnly
	}

	if o.isFolder {
		return writeSARIFFolder(o, layout.forSARIF(r))
	}
	return o.write(stdout, func(w io.Writer) error { return format.write(w, r, layout) })
}

// writeSARIFFolder writes a file for each of the report's clusters, even after a failure.
func writeSARIFFolder(folder output, r *report.Report) error {
	var failures []error
	for cluster, write := range sarif.ByCluster(r) {
		file := folder
		file.path = filepath.Join(folder.path, clusterFileName(cluster)+".sarif")
		failures = append(failures, file.write(nil, write))
	}
	return errors.Join(failures...)
}

const maxFileNameBytes = 100

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9._-]+|^\.`)

// clusterFileName returns a cluster's name in a form that any file system can hold. If that changes the name, a hash of
// the real one is added, so that clusters such as Prod and prod get different files.
func clusterFileName(cluster string) string {
	safe := unsafeInFileName.ReplaceAllString(strings.ToLower(cluster), "_")
	safe = safe[:min(len(safe), maxFileNameBytes)]
	if safe == cluster {
		return safe
	}

	sum := sha256.Sum256([]byte(cluster))
	return fmt.Sprintf("%s-%x", safe, sum[:4])
}
