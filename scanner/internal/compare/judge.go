package compare

import (
	"slices"
	"sync"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
)

// verdict is what the rules make of a change.
type verdict struct {
	change   diff.Change
	check    *policy.Rule
	evidence func() evidence
	severity func() report.Severity
	// waiver is set for a change that is ignored, and routine if a built-in rule does that.
	waiver   *report.Waiver
	routine  bool
	message  string
	unstored bool
	// folded counts the changes that this one stands for, if they were too many to list.
	folded int
}

// judge takes a change apart where rules ignore only some of it.
func (c *comparison) judge(change diff.Change, unstored bool) {
	c.verdicts = append(c.verdicts, c.verdictsOn(change, unstored)...)
}

func (c *comparison) verdictsOn(change diff.Change, unstored bool) []verdict {
	whole := c.weigh(change, unstored, func() evidence {
		if unstored {
			return evidence{cause: report.CauseHelm}
		}
		return c.explain(change)
	})
	if whole.waiver != nil || unstored || !c.mayBeIgnoredInPart(change) {
		return []verdict{whole}
	}
	var parts []verdict
	for _, part := range c.differFor(c.declared).Split(change) {
		parts = append(parts, c.verdictsOn(part, false)...)
	}
	if slices.ContainsFunc(parts, func(v verdict) bool { return v.waiver != nil }) {
		return parts
	}
	return []verdict{whole}
}

func (c *comparison) mayBeIgnoredInPart(change diff.Change) (may bool) {
	subject := policy.Subject{Object: &c.object, Type: change.Type}
	change.Path.Walk(change.Value(), func(path field.Path, _ any) {
		may = may || c.Rules.MayIgnoreAt(&subject, path) || c.optOut.covering(path) != nil
	})
	return may
}

func (c *comparison) weigh(change diff.Change, unstored bool, explain func() evidence) verdict {
	v := verdict{change: change, unstored: unstored, evidence: sync.OnceValue(explain)}
	subject := policy.Subject{
		Object: &c.object, Type: change.Type, Path: change.Path, Value: change.Value(),
		Evidence: func() (report.Cause, string) { return v.evidence().cause, v.evidence().manager() },
		Holds: func(condition policy.Condition) bool {
			return (condition == policy.NotStored && unstored) || c.holds(condition, &v)
		},
	}
	v.check = c.Rules.Check(subject)
	subject.Check = v.check.ID
	v.severity = sync.OnceValue(func() report.Severity {
		if rule := c.Rules.Reranking(&subject, c.Used); rule != nil {
			return rule.Severity
		}
		if c.isHarmless(&v) {
			return report.Info
		}
		return v.check.Severity
	})
	if rule := c.Rules.Ignoring(&subject, c.Used); rule != nil {
		v.waiver, v.routine = rule.Waiver(), rule.Builtin
	} else if waiver := c.optOut.covering(change.Path); waiver != nil && v.check.Severity != report.Critical && v.severity() != report.Critical {
		v.waiver = waiver
	}
	return v
}

var noteFields = field.MustParse("**.metadata.{labels,annotations}", "metadata.finalizers")

// isUnderWay reports whether Helm is at work on the release, and that explains the change.
func (c *comparison) isUnderWay(v *verdict) bool { return c.IsInProgress && v.evidence().unfinished }

// isHarmless reports whether the evidence lowers a change to info.
func (c *comparison) isHarmless(v *verdict) bool {
	switch cause := v.evidence().cause; {
	case cause == report.CauseHelm:
		return c.isUnderWay(v)
	case v.check.IsFirm():
		return false
	case cause == report.CauseController:
		return v.change.Type == report.TypeAdded && noteFields.Cover(v.change.Path)
	default:
		return cause == report.CauseAdmission
	}
}
