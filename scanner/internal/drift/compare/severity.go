package compare

import (
	"cmp"

	"github.com/driftscan/driftscan/report"
)

// rating is a candidate's severity, with the excuse rule that lowered it to info if one did.
type rating struct {
	severity  report.Severity
	excusedBy *report.Waiver
}

func (cand candidate) severity() report.Severity { return cand.rating().severity }

// rate returns the severity of a candidate that has its check. The first of these that applies decides:
//
//  1. A severity rule matches: the rule's severity.
//  2. The change is part of an operation that Helm is still at: info.
//  3. The manifest has the object twice, the live value is the earlier copy's, and the check is not critical: info.
//  4. Helm did not write the value, and an excuse rule matches: info. policy.Set.Excusing has the limits of excuses.
//  5. A difference from the desired state brings a severity of its own, and the check is built in: that severity.
//  6. Otherwise: the check's severity.
func (c *comparison) rate(cand *candidate) rating {
	subject := c.subject(cand)
	if rule := c.Rules.Reranking(&subject, cand.check, c.Used); rule != nil {
		return rating{severity: rule.Severity}
	}

	found := cand.attribution()
	if c.isUnderWay(cand) {
		return rating{severity: report.Info}
	}
	if found.isEarlierCopy && cand.check.Severity != report.Critical {
		return rating{severity: report.Info}
	}

	if !found.isWrittenByHelm() {
		if rule := c.Rules.Excusing(&subject, cand.check, c.Used); rule != nil {
			return rating{severity: report.Info, excusedBy: rule.Waiver()}
		}
	}

	if cand.difference != nil && cand.check.Builtin {
		return rating{severity: cmp.Or(cand.difference.Severity, cand.check.Severity)}
	}
	return rating{severity: cand.check.Severity}
}

// isUnderWay reports whether Helm is at work on the release now, and that operation is the cause of the change.
func (c *comparison) isUnderWay(cand *candidate) bool {
	return c.release.IsInProgress && cand.attribution().isUnfinished
}
