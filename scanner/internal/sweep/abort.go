package sweep

import (
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// Abort marks the report of one cluster as ended by an error.
func Abort(r *report.Report, cause error) {
	cluster := &r.Clusters[0]
	cluster.Aborted = true
	r.Errors = append(r.Errors, report.Error{
		Code:    source.CodeOf(cause),
		Cluster: cluster.Name,
		Message: source.Sentence(DescribeCancellation(cause)),
	})
}

// DescribeCancellation replaces the error of an ended context by one that tells a user what happened. It returns any
// other error as it is.
func DescribeCancellation(cause error) error {
	switch code := source.CodeOf(cause); code {
	case report.CodeTimeout:
		return source.Errorf(code, "the scan ran out of time; check that the server answers, or raise --timeout")
	case report.CodeInterrupted:
		return source.Errorf(code, "the scan was interrupted")
	default:
		return cause
	}
}
