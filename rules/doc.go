// Package rules reads driftscan's rule language: what to ignore, what is a default, which check and severity a finding
// gets, and what is secret. docs/reference/rules.md describes the language.
//
// [Load] and [Parse] return a [Set] for a scan, with the user's rules in front of the built-in ones. [Builtin] returns
// the built-in ones alone. [Suggest] drafts rules that ignore the findings of a report.
//
// The built-in rules are the YAML files beside this one. Each begins with a comment on how to add an entry.
//
//	checks.yaml        the checks, with their severities
//	routine.yaml       the routine changes that are ignored
//	excuses.yaml       the changes that are lowered to info
//	absent.yaml        the missing objects that are less severe than others
//	defaults-*.yaml    the values that the API server fills in
//	attachments.yaml   the kinds that can be attached to a release
//	managers.yaml      the field managers that are Helm, or a person's tool
//	secrets.yaml       the names and fields that are masked
//	harmless.yaml      the fields that --redact strict shows
//
// Reading a rule checks its form, and not that the kinds and fields that it names exist in any cluster. A Set does not
// notice that a file has changed, or that a rule has expired since it was loaded.
package rules
