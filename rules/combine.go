package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/policy"
)

// combine returns the set of the user's rules that have not expired, followed by the built-in ones that the user has not
// disabled. It finds the mistakes that show only once all files are read.
func combine(user ruleFile, now time.Time) (*Set, error) {
	builtin, err := withoutDisabled(builtinRules(), user.disabled)
	if err != nil {
		return nil, err
	}
	if err := refuseRepeatedIDs(slices.Concat(builtin, user.rules)); err != nil {
		return nil, err
	}
	if err := refuseUnknownChecks(user.rules); err != nil {
		return nil, err
	}

	current, warnings := withoutExpired(user.rules, now)
	all, refusals := withMaskingKept(slices.Concat(current, builtin), user.disabled)
	return policy.NewSet(all, slices.Concat(warnings, refusals)), nil
}

// withMaskingKept returns the rules with each built-in secrets rule that was disabled, and without any harmless rule for
// every text. It warns of both. They are no mistakes, since a file that an earlier release took must still open.
func withMaskingKept(all []*policy.Rule, disabled []disabledID) (kept []*policy.Rule, warnings []string) {
	const why = "; only --show-secrets switches masking off"

	for _, r := range all {
		if r.Section == policy.SectionHarmless && r.Match.NamesNothing() {
			warnings = append(warnings, r.Origin+": this rule names no field and no object, and does not apply"+why)
		} else {
			kept = append(kept, r)
		}
	}

	for _, r := range builtinRules() {
		i := slices.IndexFunc(disabled, func(entry disabledID) bool { return entry.id == r.ID })
		if i >= 0 && r.Section == policy.SectionSecrets {
			warnings = append(warnings, fmt.Sprintf("%s: the rule %s cannot be disabled%s", disabled[i].origin, r.ID, why))
			kept = append(kept, r)
		}
	}
	return kept, warnings
}

// withoutExpired returns the rules that are still in force, and a warning for each that has expired or is an unedited
// draft. A rule holds through its last day, in UTC.
func withoutExpired(rules []*policy.Rule, now time.Time) (current []*policy.Rule, warnings []string) {
	today := now.UTC().Format(time.DateOnly)
	for _, r := range rules {
		if r.Expires != "" && r.Expires < today {
			warning := fmt.Sprintf("%s: this rule expired on %s and no longer applies (%s)", r.Origin, r.Expires, r.Reason)
			warnings = append(warnings, warning)
			continue
		}

		current = append(current, r)
		if r.Reason == draftReason {
			warnings = append(warnings, r.Origin+": this rule is in force, and still has a draft's reason")
		}
	}

	// An entry that stands for several rules gets one warning.
	return current, slices.Compact(warnings)
}

// withoutDisabled returns a copy of the built-in rules without the disabled ones. An id that none has is a mistake.
func withoutDisabled(builtin []*policy.Rule, disabled []disabledID) ([]*policy.Rule, error) {
	isDisabled := map[string]bool{}
	for _, r := range builtin {
		isDisabled[r.ID] = false
	}

	var mistakes []error
	for _, entry := range disabled {
		if _, isKnown := isDisabled[entry.id]; !isKnown {
			advice := hint(entry.id, slices.Sorted(maps.Keys(isDisabled)))
			mistakes = append(mistakes, fmt.Errorf("%s: no built-in rule has the id %q; %s", entry.origin, entry.id, advice))
			continue
		}
		isDisabled[entry.id] = true
	}

	enabled := slices.DeleteFunc(slices.Clone(builtin), func(r *policy.Rule) bool { return isDisabled[r.ID] })
	return enabled, errors.Join(mistakes...)
}

// refuseRepeatedIDs returns an error for the first rule that has the id of an earlier one.
func refuseRepeatedIDs(all []*policy.Rule) error {
	fallback := policy.FallbackCheck()
	byID := map[string]*policy.Rule{fallback.ID: fallback}

	for _, r := range all {
		earlier := byID[r.ID]
		switch {
		case earlier == nil:
			byID[r.ID] = r
		case earlier.Origin == r.Origin:
			// Both come from one entry, such as a default with several values.
		case earlier.Builtin:
			return fmt.Errorf("%s: the id %q belongs to a built-in rule; choose another, or disable that rule", r.Origin, r.ID)
		default:
			return fmt.Errorf("%s: the id %q is taken by the rule at %s", r.Origin, r.ID, earlier.Origin)
		}
	}
	return nil
}

// refuseUnknownChecks returns an error for each glob under a rule's own `check` key that matches the id of no check.
// Checks that are disabled count too.
func refuseUnknownChecks(user []*policy.Rule) error {
	ids := []string{policy.FallbackCheck().ID}
	for _, r := range slices.Concat(builtinRules(), user) {
		if r.Section == policy.SectionChecks {
			ids = append(ids, r.ID)
		}
	}

	var mistakes []error
	for _, r := range user {
		for _, check := range r.Match.Check {
			if !slices.ContainsFunc(ids, check.Match) {
				advice := hint(check.Source, ids)
				mistakes = append(mistakes, fmt.Errorf("%s: no check has the id %q; %s", r.Origin, check.Source, advice))
			}
		}
	}
	return errors.Join(mistakes...)
}
