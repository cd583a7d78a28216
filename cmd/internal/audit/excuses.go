package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// This file takes an excuse back where the log gives the change to a person. An excuse infers from the form of a change
// that a controller or admission made it, and the log is better evidence than that.

// reviewExcuse revokes the excuse of a finding that a person can have caused, even as one candidate among several.
//
// An excuse that was revoked earlier comes back only if isSettled says that this log replaces what was known before.
func (a *attribution) reviewExcuse(candidates map[actor]span, isSettled bool) {
	f := a.target
	if !hasExcuse(f) {
		return
	}

	var people []string
	for who := range candidates {
		if name := a.people[who]; name != "" {
			people = append(people, name)
		}
	}
	if f.RevokedExcuse != nil && !isSettled {
		people = append(people, f.RevokedExcuse.People...)
	}

	if len(people) == 0 {
		f.RestoreExcuse()
		return
	}
	f.RevokeExcuse(a.unexcusedSeverity(), slices.Compact(slices.Sorted(slices.Values(people))))
}

// unexcusedSeverity returns the severity that the finding has without its excuse. The reports of earlier releases do not
// give that, so there it is the check's by today's rules, or medium for a check that those lack.
func (a *attribution) unexcusedSeverity() report.Severity {
	f := a.finding
	if f.RevokedExcuse != nil {
		return f.Severity
	}

	var ofCheck report.Severity
	for _, rule := range a.rules.All() {
		if rule.Section == policy.SectionChecks && rule.ID == f.Check {
			ofCheck = cmp.Or(ofCheck, rule.Severity)
		}
	}
	return cmp.Or(f.UnexcusedSeverity, ofCheck, report.Medium)
}

// personBehind returns the person whose edit a write is, or "".
//
// A run of Helm is no edit, whoever starts it. Whoever impersonates a controller is taken for it, unless they use a tool
// such as kubectl under its own name.
func (a *attribution) personBehind(w *write) string {
	who := w.actor
	switch {
	case a.isDeploy(w):
		return ""
	case isPerson(who.user):
		return who.user
	case isPerson(who.impersonator) && a.rules.IsTool(w.manager):
		return who.impersonator
	default:
		return ""
	}
}

// Kubernetes keeps the prefix system: for ServiceAccounts, nodes and its own components, and EKS has one for its own.
// The exceptions are the administrator of OpenShift and k3s, and whoever did not log in.
var (
	machinePrefixes = []string{"system:", "eks:"}
	systemPeople    = []string{"system:admin", "system:anonymous"}
)

func isPerson(user string) bool {
	isMachine := slices.ContainsFunc(machinePrefixes, func(prefix string) bool { return strings.HasPrefix(user, prefix) })
	return user != "" && (!isMachine || slices.Contains(systemPeople, user))
}

// hasExcuse reports whether an excuse matches a finding, even if it has been revoked.
func hasExcuse(f *report.Finding) bool {
	return f.ExcusedBy != nil || f.RevokedExcuse != nil
}

// effectOnAdmittedField classifies a write to an object with a field that is put down to admission. A webhook can add that
// field to anybody's write, and a whole object repeats what a webhook added before. So only a patch that sets it counts.
func (a *attribution) effectOnAdmittedField(w *write) effect {
	effect := a.effectOnField(w)
	switch {
	case effect == undoesChange, effect == mayUndoChange, effect == makesChange && a.manager == "" && !w.isWholeObject():
		return effect
	case a.effectDespiteOwner(w) == possibleCause:
		return possibleCause
	default:
		return noEffect
	}
}
