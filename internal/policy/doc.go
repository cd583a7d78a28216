// Package policy applies rules to what a scan finds. Package rules parses them from YAML into a [Set], and docs/reference/rules.md
// describes the language.
//
// # A finding's check and severity
//
// Package scanner/internal/compare describes each difference as a [Subject], and asks the Set:
//
//   - [Set.Check] classifies it. Every subject gets exactly one check, which has an id, a title and a severity. The
//     built-in checks are in rules/checks.yaml. What none matches gets [FallbackCheck], which is medium.
//   - [Set.Ignoring] finds an `ignore` rule, or a user's `defaults` rule, which makes it no finding at all.
//   - [Set.Reranking] finds a `severity` rule, and [Set.Excusing] an `excuse` rule.
//
// compare/severity.go decides which of these answers counts.
//
// # What else a Set answers
//
//   - Whether the API server filled in a value, in which case it is no difference at all: [Set.IsBuiltinDefault].
//   - Which objects outside a release are attached to it: [Set.Relations].
//   - What kind of writer a field manager is: [Set.IsApplier] and [Set.IsTool].
//   - What to mask: [Set.IsSecretField], [Set.IsSecretName] and [Set.IsHarmlessField].
//   - Whether an error is accepted: [Set.Acknowledgement].
//   - Which of the findings that a baseline adds to a report are ignored: [Set.IgnoreStale].
//
// The package reads no cluster and no file, and does not validate rules. It does not work out a difference's cause, or
// whether a [Condition] holds: it asks the Subject, and only once the cheaper parts of a rule have matched.
package policy
