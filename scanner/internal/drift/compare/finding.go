package compare

import (
	"fmt"
	"time"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// finish turns the candidates into findings, and returns the result of the comparison.
func (c *comparison) finish() Result {
	var reported, ignored []candidate
	for _, cand := range c.candidates {
		if !c.result.HasFilledKeys && cand.isFilledKey() {
			c.result.HasFilledKeys = true
		}
		if c.result.MustStand == "" && c.mustStand(cand) {
			c.result.MustStand = c.object.Resource.Kind + " " + c.object.Resource.Name
		}
		if cand.isIgnored() {
			ignored = append(ignored, cand)
		} else {
			reported = append(reported, cand)
		}
	}
	accepted := c.addAccepted(ignored)

	for _, cand := range c.fold(reported) {
		c.addFinding(&cand)
	}

	c.result.IgnoredCount = len(ignored)
	listed := accepted
	if c.ShowIgnored {
		listed = ignored
	}
	for _, cand := range listed {
		c.result.Ignored = append(c.result.Ignored, c.findingFor(&cand))
	}
	return c.result
}

// addFinding puts the finding for a candidate into the result, with what lies behind it.
func (c *comparison) addFinding(cand *candidate) {
	f := c.findingFor(cand)
	c.result.Findings = append(c.result.Findings, f)

	if c.declared != nil {
		c.result.Drift = append(c.result.Drift, Drift{
			ID:       f.ID,
			Severity: f.Severity,
			Cause:    f.Cause,
			Change:   cand.change,
			Declared: c.declaration,
			Resource: c.object.Resource,
			Live:     c.fetched,
		})
	}
}

// addAccepted puts into the result the ids of the candidates that a user's rule or an opt-out ignores, and returns those
// candidates, folded.
func (c *comparison) addAccepted(ignored []candidate) []candidate {
	var accepted []candidate
	for _, cand := range ignored {
		if !cand.isIgnoredByBuiltin {
			accepted = append(accepted, cand)
			c.result.Accepted = append(c.result.Accepted, c.identityOf(&cand).ID)
		}
	}

	// A baseline from before the rule holds these changes folded, so the id of a folded finding is accepted too.
	accepted = c.fold(accepted)
	for _, cand := range accepted {
		if cand.folded != nil {
			c.result.Accepted = append(c.result.Accepted, c.identityOf(&cand).ID)
		}
	}
	return accepted
}

// isFilledKey reports whether a controller has replaced the value of a declared key in a Secret or ConfigMap, and a
// built-in ignore rule or an excuse lets that stand. A rollback would reset such a key.
func (cand candidate) isFilledKey() bool {
	if cand.change.Type != report.TypeChanged || !leadsToDataKey(cand.change.Path) {
		return false
	}
	isTolerated := cand.isIgnoredByBuiltin || (!cand.isIgnored() && cand.rating().excusedBy != nil)
	return isTolerated && cand.attribution().cause != report.CauseAdmission
}

// findingFor returns the whole finding for a candidate, and lists its check in the result.
func (c *comparison) findingFor(cand *candidate) report.Finding {
	c.result.Checks = append(c.result.Checks, cand.check.Check)

	f := c.identityOf(cand)
	f.Check = cand.check.ID
	f.Severity = cand.severity()
	f.ExcusedBy = cand.rating().excusedBy
	f.UnexcusedSeverity = cand.unexcusedSeverity()
	f.IgnoredBy = cand.ignoredBy
	f.Message = cand.message
	f.AttachedTo = cand.attachedTo
	f.Digest = cand.digest
	f.Window.NotBefore, _ = time.Parse(time.RFC3339, c.created) // without a live object, it is zero

	found := cand.attribution()
	f.Cause = found.cause
	f.AdmittedBy = found.admittedBy
	f.ChangedBy = found.author()

	if len(cand.change.Path) > 0 {
		c.describeField(&f, cand)
	}
	c.addChecksum(&f, cand)
	return f
}

// operations gives the JSON Patch operation that leads from the declared object to the live one.
var operations = map[report.Type]report.Op{
	report.TypeChanged: report.OpReplace,
	report.TypeAdded:   report.OpAdd,
	report.TypeRemoved: report.OpRemove,
}

// describeField completes a finding about a field with its message and its values.
func (c *comparison) describeField(f *report.Finding, cand *candidate) {
	f.Op = operations[f.Type]
	f.Message = c.messageFor(cand, f.Field)
	if len(f.AdmittedBy) > 0 {
		f.Message += " It passes through " + display.JoinFirst(f.AdmittedBy, 1) + "."
	}

	if cand.isSummary {
		f.Expected = object.JSON(cand.change.Expected)
		f.Actual = object.JSON(cand.change.Actual)
		f.ChangedKeys = cand.changedKeys
		return
	}

	if d := cand.difference; d != nil {
		f.Source, f.Effects = d.Source, d.Effects
		f.Moved, f.Revision, f.AlreadyLive, f.Reused = d.Moved, d.Revision, d.AlreadyLive, d.Reused
	}

	shown := c.shownValues(cand, c.Secrets, c.DiffContext)
	f.Expected = shown.Expected
	f.Actual = shown.Actual
	f.Diff = shown.Diff
	f.ChangedKeys = shown.ChangedKeys
	f.Redacted = f.Redacted || shown.Redacted
	f.Truncated = shown.Truncated
	f.Digest = shown.Digest
	f.ExpectedUnknown = c.mayBeDeclared(cand.change)
	if cand.isAlreadyLive {
		f.AlreadyLive = true
		f.Message += " Argo CD last found it in sync with a newer source, which it has not applied."
		if f.Severity == report.Info {
			f.Moved = report.SideDesired
		}
	}
}

// shownValues returns the values of a change to a field as a report has them: masked and bounded.
func (c *comparison) shownValues(cand *candidate, mode mask.Mode, diffContext int) mask.Shown {
	if cand.difference != nil {
		return cand.difference.Show(mode)
	}
	shown := mask.ShowChange(cand.change, c.declared, c.live, c.view().In(mode), diffContext)

	// Nothing is known to be declared there. A notice can lack either value.
	isNotice := cand.change.Type == report.TypeRelease
	if (isNotice && cand.change.Expected == nil) || c.isKnownByOwnership() {
		shown.Expected = nil
	}
	if isNotice && cand.change.Actual == nil {
		shown.Actual = nil
	}
	return shown
}

// messageFor returns the message of a finding about a field. at is that field, masked.
func (c *comparison) messageFor(cand *candidate, at string) string {
	resource := c.object.Resource
	release := c.object.Release.Name

	switch {
	case cand.message != "":
		return cand.message
	case cand.difference != nil:
		return cand.difference.Describe(at)
	case cand.isUnstored && c.definitionThatHas(cand.change) != "":
		return fmt.Sprintf("Release %s declares %s for %s, and the server does not store it: the definition in the cluster "+
			"is older than the one in the chart's crds folder, which Helm does not update.", release, at, resource)
	case cand.folded != nil:
		return fmt.Sprintf("%s differs from release %s in %d places under %s.", resource, release, len(cand.folded), at)
	case cand.isUnstored:
		return fmt.Sprintf("Release %s declares %s for %s, a field that the server does not store.", release, at, resource)
	case cand.change.Moved != nil:
		return fmt.Sprintf("%s has %s in another order than release %s declares.", resource, at, release)
	case cand.change.Type == report.TypeAdded && c.mayBeDeclared(cand.change):
		return fmt.Sprintf("%s has %s, which the last sync of release %s did not write.", resource, at, release)
	case cand.change.Type == report.TypeAdded:
		return fmt.Sprintf("%s has %s, which release %s does not declare.", resource, at, release)
	case cand.change.Type == report.TypeRemoved:
		return fmt.Sprintf("%s lacks %s, which release %s declares.", resource, at, release)
	default:
		return fmt.Sprintf("In %s, %s differs from what release %s declares.", resource, at, release)
	}
}
