// Package policy applies rules to what a scan finds. Package rules parses them from YAML into a [Set], and docs/rules.md
// describes the language.
//
// # How a finding gets its check and its severity
//
// Package scanner/internal/compare describes each difference as a [Subject], and asks the Set in this order:
//
//  1. [Set.Check] classifies it. Every subject gets exactly one check, which has an id, a title and a severity. The
//     built-in checks are in rules/checks.yaml. What none matches gets [FallbackCheck], which is medium.
//  2. [Set.Ignoring] looks for an `ignore` rule, or a user's `defaults` rule. If there is one, the difference is counted
//     as ignored and is no finding, whatever its severity.
//  3. [Set.Reranking] looks for a `severity` rule. If there is one, it has the last word, up or down.
//  4. [Set.Excusing] looks for an `excuse` rule. If there is one, the severity is info.
//  5. Otherwise the severity is the check's.
//
// For example, a changed image gets the check image-changed, which is high. It stays high even if a controller wrote
// it, unless a severity rule matches it, or an excuse rule that has a `check` key.
//
// compare adds what takes more than rules to know:
//
//   - After step 2, an opt-out annotation in the manifest ignores anything but a critical finding.
//   - After step 3, a difference is info if a Helm operation that is still running accounts for it, or if the manifest
//     declares the object twice, the other copy accounts for it, and the check is not critical.
//   - Step 4 is skipped for a value that Helm wrote.
//   - In step 5, a difference from the desired state takes the severity of the worst field that it moves, where that is
//     known and the check is a built-in one.
//
// # What else a Set answers
//
//   - Whether the API server filled in a value, in which case it is no difference at all: [Set.IsBuiltinDefault].
//   - Which objects outside a release are attached to it: [Set.Relations].
//   - What kind of writer a field manager is: [Set.IsApplier] and [Set.IsTool].
//   - What to mask: [Set.IsSecretField], [Set.IsSecretName] and [Set.IsHarmlessField].
//   - Whether an error is accepted: [Set.Acknowledgement].
//
// The package reads no cluster and no file, and does not validate rules. It does not work out a difference's cause, or
// whether a [Condition] holds: it asks the Subject, and only once the cheaper parts of a rule have matched.
package policy
