package compare

import "github.com/driftscan/driftscan/report"

// unexcusedSeverity returns the severity that a candidate gets if an audit log takes its excuse back, or "" if it has no
// excuse. A folded candidate gets that of its worst member.
func (cand candidate) unexcusedSeverity() (worst report.Severity) {
	if cand.rating().excusedBy == nil {
		return ""
	}
	for _, member := range cand.members() {
		if member.rating().excusedBy != nil && member.check.Severity.Rank() > worst.Rank() {
			worst = member.check.Severity
		}
	}
	return worst
}
