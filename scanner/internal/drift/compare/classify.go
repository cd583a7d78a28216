package compare

import (
	"bytes"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// candidate is a change on its way to becoming a finding. Its maker sets change, attribution, and what is special about
// it. classify adds the rest.
type candidate struct {
	// change has no path if the candidate is about a whole object or release.
	change diff.Change
	// attribution returns the cause. It can cost requests, so it is a function, and classify makes it run only once.
	attribution func() attribution

	// check names the kind of drift, and gives its usual severity.
	check *policy.Rule
	// rating returns the severity. It is lazy too, since it depends on the cause.
	rating func() rating
	// ignoredBy is set if a rule or an opt-out ignores the change, and isIgnoredByBuiltin if that is a built-in rule.
	ignoredBy          *report.Waiver
	isIgnoredByBuiltin bool

	// message is the finding's, for a summary and for a candidate without a path. messageFor words the others.
	message string
	// conditions holds the conditions of rules that the candidate's maker already knows to hold.
	conditions []policy.Condition
	// isUnstored says that the change is a declared field which the server's schema does not have.
	isUnstored bool
	// isAlreadyLive says that the deployer's source has the change too, and has yet to be applied.
	isAlreadyLive bool
	// isSummary says that the change's values only describe other changes, whose fields changedKeys names.
	isSummary   bool
	changedKeys []string
	// attachedTo is set for an attached object, and digest also for one that was taken over.
	attachedTo *report.Resource
	digest     string
	// difference is set for a difference from the desired state.
	difference *Difference
	// folded holds the candidates that this one stands for, if they were too many to list.
	folded []candidate
}

// members returns the candidates that were folded into this one, or else this one alone.
func (cand candidate) members() []candidate {
	if cand.folded == nil {
		return []candidate{cand}
	}
	return cand.folded
}

// add classifies a candidate and records it.
func (c *comparison) add(cand candidate) {
	c.candidates = append(c.candidates, c.classify(cand))
}

// addChange records the candidate for a change to a field, or those for its parts.
func (c *comparison) addChange(change diff.Change) {
	c.candidates = append(c.candidates, c.candidatesFor(change)...)
}

// addUnstored records the candidate for a declared field that the server's schema does not have.
func (c *comparison) addUnstored(change diff.Change) {
	c.add(candidate{change: change, isUnstored: true, attribution: causedByHelm})

	if name := c.definitionThatHas(change); name != "" {
		c.result.Needs = append(c.result.Needs, name)
	}
}

// candidatesFor returns the one candidate for a change. But if a map or list was added or removed, and its parts are not all
// to be treated alike, it returns a candidate for each part.
func (c *comparison) candidatesFor(change diff.Change) []candidate {
	whole := c.classify(candidate{
		change:      change,
		attribution: func() attribution { return c.attribute(change) },
	})
	_, isMap := change.Actual.(map[string]any)
	isNewSection := isMap && change.Type == report.TypeAdded && len(c.managedFields()) > 0
	if whole.isIgnored() || (!isNewSection && !c.mayBeIgnoredInPart(change)) {
		return []candidate{whole}
	}

	var parts []candidate
	for _, part := range c.differFor(c.declared).Split(change) {
		parts = append(parts, c.candidatesFor(part)...)
	}
	standsOut := func(part candidate) bool { return part.isIgnored() || (isNewSection && c.isJudgedApart(part, whole)) }
	if !slices.ContainsFunc(parts, standsOut) {
		return []candidate{whole}
	}

	// What is critical only as a whole must not be ignored piece by piece.
	if whole.check.Severity == report.Critical && whole.isCritical() && !slices.ContainsFunc(parts, candidate.isCritical) {
		return []candidate{whole}
	}
	return parts
}

// isJudgedApart reports whether a part of an added section needs a finding of its own. That is so if only one of the two is
// a controller's or admission's doing, since a fix must leave that alone. In a custom resource it is also so if only one of
// them is drift, or if two writers share the section: an operator's defaults would otherwise bury the other's edit.
func (c *comparison) isJudgedApart(part, whole candidate) bool {
	if part.attribution().cause.IsAutomatic() != whole.attribution().cause.IsAutomatic() {
		return true
	}
	hasOtherWriter := part.attribution().owner != nil && part.attribution().manager() != whole.attribution().manager()
	return !c.shape.IsBuiltin() && (hasOtherWriter || (part.severity() == report.Info) != (whole.severity() == report.Info))
}

func (cand candidate) isCritical() bool { return cand.severity() == report.Critical }

func (cand candidate) isIgnored() bool { return cand.ignoredBy != nil }

// mayBeIgnoredInPart reports whether an ignore rule or an opt-out names any field inside a change's value.
func (c *comparison) mayBeIgnoredInPart(change diff.Change) bool {
	subject := policy.Subject{Object: &c.object, Type: change.Type}
	found := false
	change.Path.Walk(change.Value(), func(path field.Path, _ any) {
		found = found || c.Rules.MayIgnoreAt(&subject, path) || c.waiverFor(change.Type, path) != nil
	})
	return found
}

// classify completes a candidate. It finds the check, unless the candidate has one, and whatever ignores the change.
func (c *comparison) classify(cand candidate) candidate {
	cand.attribution = sync.OnceValue(cand.attribution)
	cand.rating = sync.OnceValue(func() rating { return c.rate(&cand) })
	if cand.check == nil {
		cand.check = c.Rules.Check(c.subject(&cand))
	}

	subject := c.subject(&cand)
	if rule := c.Rules.Ignoring(&subject, cand.isCritical, c.Used); rule != nil {
		cand.ignoredBy = rule.Waiver()
		cand.isIgnoredByBuiltin = rule.Builtin
		return cand
	}

	if c.isDesired(cand.change) {
		cand.ignoredBy = &report.Waiver{Rule: report.RuleDesiredState, Reason: "The desired state has this change, and waits for a deploy"}
		return cand
	}

	// Charts come from third parties, so no opt-out hides what is critical.
	optOut := c.waiverFor(cand.change.Type, cand.change.Path)
	if inside, coversAll := c.waiverInside(cand.change); optOut == nil && coversAll {
		optOut = inside
	}
	if optOut != nil && cand.check.Severity != report.Critical && !cand.isCritical() {
		cand.ignoredBy = optOut
	}
	return cand
}

// isDesired reports whether a change is a part of some drift that the desired state has too.
func (c *comparison) isDesired(change diff.Change) bool {
	return slices.ContainsFunc(c.desired, func(d Drift) bool { return d.Resource == c.object.Resource && d.Change.Path.Contains(change.Path) })
}

// subject returns a candidate in the form that rules match. What is costly is a function, which only some rules call.
func (c *comparison) subject(cand *candidate) policy.Subject {
	subject := policy.Subject{
		Object:   &c.object,
		Type:     cand.change.Type,
		Path:     cand.change.Path,
		Value:    cand.change.Value(),
		Expected: cand.change.Expected,
		Siblings: c.siblings,
		Digests:  sync.OnceValue(func() []string { return c.digestsOf(cand) }),
		Holds:    func(condition policy.Condition) bool { return c.holds(condition, cand) },
		Evidence: func() (report.Cause, string) {
			found := cand.attribution()
			return found.cause, found.manager()
		},
	}
	if cand.check != nil {
		subject.Check = cand.check.ID
	}
	return subject
}

// siblingsThatNameIt returns the release's other custom resources that hold the object's name anywhere. One of them may
// ask a controller to write to the object.
func (c *comparison) siblingsThatNameIt() []policy.Sibling {
	quotedName := object.JSON(c.object.Resource.Name)

	var siblings []policy.Sibling
	for _, sibling := range c.declaration.Siblings {
		isItself := sibling.Kind == c.declaration.Kind && sibling.Name == c.declaration.Name
		if isItself || !bytes.Contains(sibling.JSON, quotedName) {
			continue
		}
		// One that cannot be decoded is reported when it is compared itself.
		if decoded, err := sibling.Decode(); err == nil {
			siblings = append(siblings, policy.Sibling{Resource: sibling.Resource(true), Fields: decoded.Fields})
		}
	}
	return siblings
}
