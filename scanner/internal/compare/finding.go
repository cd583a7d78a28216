package compare

import (
	"fmt"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/present"
)

func (c *comparison) finish() Result {
	var reported, ignored, accepted []verdict
	for _, v := range c.verdicts {
		c.result.HasFilledKeys = c.result.HasFilledKeys || v.isFilledKey()
		if v.waiver == nil {
			reported = append(reported, v)
			continue
		}
		ignored = append(ignored, v)
		if !v.routine {
			accepted = append(accepted, v)
			c.result.Accepted = append(c.result.Accepted, c.identify(&v).ID)
		}
	}
	// A baseline from before the rule holds many accepted changes as one.
	accepted = c.fold(accepted)
	for _, v := range accepted {
		if v.folded > 0 {
			c.result.Accepted = append(c.result.Accepted, c.identify(&v).ID)
		}
	}

	for _, v := range c.fold(reported) {
		f := c.finding(&v)
		c.result.Findings = append(c.result.Findings, f)
		if c.KeepsDrift && c.declared != nil {
			drift := Drift{ID: f.ID, Severity: f.Severity, Change: v.change, Declared: c.declaration, Resource: c.object.Resource, Live: c.source}
			c.result.Drift = append(c.result.Drift, drift)
		}
	}

	c.result.IgnoredCount = len(ignored)
	listed := accepted
	if c.ShowIgnored {
		listed = ignored
	}
	for _, v := range listed {
		c.result.Ignored = append(c.result.Ignored, c.finding(&v))
	}
	return c.result
}

// isFilledKey reports whether a verdict lets a controller's value stand under a declared key of a Secret or ConfigMap.
func (v *verdict) isFilledKey() bool {
	path := v.change.Path
	if v.change.Type != report.TypeChanged || len(path) != 2 || (path[0].Key != "data" && path[0].Key != "binaryData") {
		return false
	}
	isLetStand := v.routine || (v.waiver == nil && v.rank().excuse != nil)
	return isLetStand && v.evidence().cause != report.CauseAdmission
}

// identify returns a finding with only its place, and what else makes up its id.
func (c *comparison) identify(v *verdict) report.Finding {
	f := report.Finding{Type: v.change.Type, Cluster: c.object.Cluster, Release: c.object.Release}
	f.Field, f.Path, f.Redacted = present.Place(v.change, c.declared, c.live, &c.masker)
	if f.Type != report.TypeRelease {
		f.Resource = new(c.object.Resource)
	}
	f.ID = f.Identity()
	return f
}

var ops = map[report.Type]report.Op{report.TypeChanged: report.OpReplace, report.TypeAdded: report.OpAdd, report.TypeRemoved: report.OpRemove}

func (c *comparison) finding(v *verdict) report.Finding {
	c.result.Checks = append(c.result.Checks, v.check.Check)
	f := c.identify(v)
	f.Check = v.check.ID
	f.Severity = v.severity()
	f.Message = v.message
	f.IgnoredBy = v.waiver
	f.ExcusedBy = v.rank().excuse
	f.Cause = v.evidence().cause
	f.AttachedTo = v.attachedTo
	f.Digest = v.digest
	f.AdmittedBy = v.evidence().witnesses
	if owner := v.evidence().owner; owner != nil {
		f.ChangedBy = &report.Author{Manager: owner.Manager, Time: owner.Time.UTC()}
	}
	if len(v.change.Path) == 0 {
		return f
	}

	f.Op = ops[f.Type]
	f.Message = c.describe(v, f.Field)
	if len(f.AdmittedBy) > 0 {
		f.Message += " It passes through " + someOf(f.AdmittedBy) + "."
	}

	if v.isSummary {
		f.Expected = present.JSON(v.change.Expected)
		f.Actual = present.JSON(v.change.Actual)
		f.ChangedKeys = v.changedKeys
		return f
	}

	if v.difference != nil {
		f.Source = v.difference.Source
		f.Effects = v.difference.Effects
	}

	shown := c.show(v, c.DiffContext)
	f.Expected = shown.Expected
	f.Actual = shown.Actual
	f.Diff = shown.Diff
	f.ChangedKeys = shown.ChangedKeys
	f.Redacted = f.Redacted || shown.Redacted
	f.Truncated = shown.Truncated
	f.Digest = shown.Digest
	return f
}

// show returns the values of a verdict on a field, as a report has them.
func (c *comparison) show(v *verdict, context int) present.Values {
	if v.difference != nil {
		return v.difference.Shown
	}
	return present.Change(v.change, c.declared, c.live, &c.masker, context)
}

// someOf names the first of several, so that a message stays short.
func someOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
}

func (c *comparison) describe(v *verdict, at string) string {
	resource, release := c.object.Resource, c.Entry.Name
	switch {
	case v.isSummary:
		return v.message
	case v.difference != nil:
		return v.difference.Describe(at)
	case v.unstored && c.definitionWith(v.change) != "":
		return fmt.Sprintf("Release %s declares %s for %s, and the server does not store it: the definition in the cluster is older than "+
			"the one in the chart's crds folder, which Helm does not update.", release, at, resource)
	case v.folded > 0:
		return fmt.Sprintf("%s differs from release %s in %d places under %s.", resource, release, v.folded, at)
	case v.unstored:
		return fmt.Sprintf("Release %s declares %s for %s, a field that the server does not store.", release, at, resource)
	case v.change.Moved != nil:
		return fmt.Sprintf("%s has %s in another order than release %s declares.", resource, at, release)
	case v.change.Type == report.TypeAdded:
		return fmt.Sprintf("%s has %s, which release %s does not declare.", resource, at, release)
	case v.change.Type == report.TypeRemoved:
		return fmt.Sprintf("%s lacks %s, which release %s declares.", resource, at, release)
	default:
		return fmt.Sprintf("%s has another %s than release %s declares.", resource, at, release)
	}
}
