package compare

import (
	"cmp"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
)

// verdict is what the rules make of a change.
type verdict struct {
	change diff.Change
	check  *policy.Rule
	// evidence and rank can cost requests, so each is worked out when it is first asked for.
	evidence func() evidence
	rank     func() rank
	// waiver is set for a change that is ignored, and routine if a built-in rule does that.
	waiver   *report.Waiver
	routine  bool
	message  string
	unstored bool
	// facts holds the conditions that are known to hold from the start.
	facts []policy.Condition
	// isSummary says that the change only describes others, which changedKeys names.
	isSummary   bool
	changedKeys []string
	// These are set for an attached object.
	attachedTo *report.Resource
	digest     string
	// difference is set for a difference from the desired state.
	difference *Difference
	// folded counts the changes that this one stands for, if they were too many to list.
	folded int
}

// rank is a severity, with the rule that lowered it to info if one did.
type rank struct {
	severity report.Severity
	excuse   *report.Waiver
}

func (v verdict) severity() report.Severity { return v.rank().severity }

// judge records the verdict on a change, or those on its parts where rules ignore only some of it.
func (c *comparison) judge(change diff.Change, unstored bool) {
	c.verdicts = append(c.verdicts, c.verdictsOn(change, unstored)...)
}

func (c *comparison) verdictsOn(change diff.Change, unstored bool) []verdict {
	whole := c.weigh(verdict{change: change, unstored: unstored}, func() evidence {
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

// weigh completes a verdict: it finds the check, unless that is set, and the rule that ignores the change.
func (c *comparison) weigh(v verdict, explain func() evidence) verdict {
	v.evidence = sync.OnceValue(explain)
	v.rank = sync.OnceValue(func() rank { return c.rankOf(&v) })
	if v.check == nil {
		v.check = c.Rules.Check(c.subject(&v))
	}

	subject := c.subject(&v)
	if rule := c.Rules.Ignoring(&subject, c.Used); rule != nil {
		v.waiver = rule.Waiver()
		v.routine = rule.Builtin
		return v
	}
	// Charts come from third parties, so no opt-out hides what is critical.
	waiver := c.optOut.covering(v.change.Path)
	if waiver != nil && v.check.Severity != report.Critical && v.severity() != report.Critical {
		v.waiver = waiver
	}
	return v
}

// subject returns what rules can see of a change.
func (c *comparison) subject(v *verdict) policy.Subject {
	subject := policy.Subject{
		Object:   &c.object,
		Type:     v.change.Type,
		Path:     v.change.Path,
		Value:    v.change.Value(),
		Expected: v.change.Expected,
		Siblings: c.siblings,
		Evidence: func() (report.Cause, string) { return v.evidence().cause, v.evidence().manager() },
		Holds:    func(condition policy.Condition) bool { return c.holds(condition, v) },
	}
	if v.check != nil {
		subject.Check = v.check.ID
	}
	subject.Digest = func() string { return v.digest }
	if len(v.change.Path) > 0 {
		subject.Digest = sync.OnceValue(func() string {
			shown := c.show(v, 0)
			return cmp.Or(shown.Digest, digest.Of(shown.Expected, shown.Actual))
		})
	}
	return subject
}

// rankOf returns the severity of a change: by a severity rule, or else its check's, unless something lowers that.
func (c *comparison) rankOf(v *verdict) rank {
	subject := c.subject(v)
	if rule := c.Rules.Reranking(&subject, c.Used); rule != nil {
		return rank{severity: rule.Severity}
	}

	found := v.evidence()
	if c.isUnderWay(v) || (found.renderedTwice && v.check.Severity != report.Critical) {
		return rank{severity: report.Info}
	}
	if !found.isHelms() {
		if rule := c.Rules.Excusing(&subject, v.check, c.Used); rule != nil {
			return rank{severity: report.Info, excuse: rule.Waiver()}
		}
	}
	if v.difference != nil && v.check.Builtin {
		return rank{severity: cmp.Or(v.difference.Severity, v.check.Severity)}
	}
	return rank{severity: v.check.Severity}
}

// isUnderWay reports whether Helm is at work on the release, and that explains the change.
func (c *comparison) isUnderWay(v *verdict) bool { return c.IsInProgress && v.evidence().unfinished }
